"""What the owner of an IMAP account does to it, and sees in it."""

import email

# Names that mean nothing, so that only their special use can tell.
JUNK, SENT, TRASH = "Kehricht", "Abgeschickt", "Tonne"
SPECIAL_USE = {JUNK: "Junk", SENT: "Sent", TRASH: "Trash", "Skizzen": "Drafts"}


class MailProgram:
    def __init__(self, client):
        self.client = client

    def put(self, folder, *messages, flags=()):
        if not self.client.folder_exists(folder):
            self.client.create_folder(folder)
        for message in messages:
            self.client.append(folder, message, flags)

    def select(self, folder, subject):
        self.client.select_folder(folder)
        [uid] = self.client.search(["SUBJECT", subject, "UNDELETED"])
        return uid

    def move(self, subject, source, target):
        self.put(target)
        self.client.move(self.select(source, subject), target)

    def copy(self, subject, source, target):
        self.client.copy(self.select(source, subject), target)

    def flag_as_deleted(self, subject, folder):
        self.client.delete_messages(self.select(folder, subject))

    def flags(self, folder):
        """By subject."""
        self.client.select_folder(folder, readonly=True)
        found = self.client.fetch(self.client.search(), ["FLAGS", "BODY.PEEK[HEADER]"])
        return {
            email.message_from_bytes(parts[b"BODY[HEADER]"])["Subject"]: set(parts[b"FLAGS"])
            for parts in found.values()
        }

    def subjects(self, folder):
        return sorted(self.flags(folder))
