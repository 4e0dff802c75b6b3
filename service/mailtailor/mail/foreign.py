"""Files that are sent in place of mail, and what to do about each."""

OVER_IMAP = "import the account over IMAP"

_DESCRIPTIONS = {
    b"\xd0\xcf\x11\xe0": "an Outlook .msg or other Office file, not Internet mail: "
    "save the message as .eml, or convert it with msgconvert",
    b"!BDN": "an Outlook .pst or .ost file: convert it to mbox with readpst, or " + OVER_IMAP,
    b"\xcf\xad\x12\xfe": "an Outlook Express .dbx file: convert it to .eml files with undbx",
    b"%PDF-": "a PDF, not mail: save the original message as .eml instead of printing it",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive: unpack it, or pack the mail as zip or tar",
    b"Rar!\x1a\x07": "a RAR archive: unpack it, or pack the mail as zip or tar",
    b"\x28\xb5\x2f\xfd": "compressed with zstd: unpack it or, if Dovecot stored it so, "
    + OVER_IMAP,
    b"\x04\x22\x4d\x18": "compressed with LZ4: unpack it, or use gzip, bzip2 or xz",
    b"Dovecot-LZ4\r": f"compressed by Dovecot with LZ4: {OVER_IMAP}",
    b"CRYPTED\x03\x07": f"encrypted by Dovecot's mail-crypt: {OVER_IMAP}",
    b"2 M1e C": f"in Dovecot's sdbox or mdbox format: {OVER_IMAP}",
    b'{"kind":"user",': "a user's export from mailtailor, not mail: "
    "restore it with `mailtailor users import NAME FILE`",
    b"\x89PNG": "a picture, not mail: save the original message as .eml",
    b"\xff\xd8\xff": "a picture, not mail: save the original message as .eml",
    b"\x1f\x8b": "gzip data: unpack it first",
    b"PK\x03\x04": "a zip archive: unpack it first",
    b"\xff\xfe": "UTF-16 text: save it as UTF-8",
    b"\xfe\xff": "UTF-16 text: save it as UTF-8",
}


def describe_foreign(head: bytes) -> str | None:
    """What a file that starts with `head` is, if it is known not to be a message."""
    return next((text for start, text in _DESCRIPTIONS.items() if head.startswith(start)), None)
