"""What one uploaded message adds to its row: where it lay, its label, whom it was written to."""

from collections.abc import Collection
from datetime import datetime

from mailtailor.accounts.names import fold
from mailtailor.labels import digests, sources
from mailtailor.labels.incoming import Incoming
from mailtailor.labels.rules import LabelRules
from mailtailor.labels.sources import Labelling
from mailtailor.mail import correspondence
from mailtailor.mail.label import Seen
from mailtailor.store.documents import Row

# The columns that are built up over all uploads of a message, as they stand before the first.
UNSEEN: Row = {
    "label": None,
    "label_source": None,
    "labelled_at": None,
    "folder": None,
    "seen": 0,
    "forged": False,
    "cites": b"",
    "sent_id": b"",
    "recipients": b"",
}


def note_upload(
    row: Row, mail: Incoming, rules: LabelRules, names: Collection[str], moment: datetime
) -> None:
    """`names` are the user's. Copies of a message may differ in their headers, and all count."""
    here = rules.seen(mail)
    if Seen.IN_SENT in here and _was_received(mail, names):
        here = Seen.ELSEWHERE
    if Seen.IN_SENT in here and not correspondence.is_automatic(mail.head):
        recipients = map(digests.of_address, correspondence.recipients(mail.head))
        row["recipients"] = digests.pack([*digests.unpack(row["recipients"]), *recipients])
        row["sent_id"] = digests.of_text(own) if (own := correspondence.own_id(mail.head)) else b""
    row["seen"] |= here.value
    row["folder"] = rules.folder_of(mail.document) or row["folder"]
    row["forged"] |= mail.forged
    row["cites"] = row["cites"] or mail.cites

    old = Labelling(row["label"], row["label_source"])
    new = sources.after_upload(old, rules.stated(mail.document), Seen(row["seen"]))
    if new != old:
        row.update(label=new.label, label_source=new.source, labelled_at=moment)


def _was_received(mail: Incoming, names: Collection[str]) -> bool:
    """Another's mail gets into Sent too, as when a server files `alice+Sent@` there."""

    def is_users(address: str) -> bool:
        return (folded := fold(address)) in names or folded.rpartition("@")[0] in names

    if mail.forged and correspondence.delivered_to(mail.head):
        return True
    addressed = correspondence.recipients(mail.head) + correspondence.delivered_to(mail.head)
    return not is_users(mail.sender) and any(map(is_users, addressed))
