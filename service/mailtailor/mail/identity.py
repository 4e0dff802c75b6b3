"""The id of a message. The recipe is in docs/features.md, and stored rows depend on it."""

import hashlib

from mailtailor.mail.headers import Fields, Heading
from mailtailor.mail.mime import Contents

# Transport rewrites white space, and mbox puts `>` before some lines.
_UNSTABLE = b" \t\r\n\v\f>"
_TEXT_BYTES = 1 << 20


def message_id(fields: Fields, heading: Heading, contents: Contents) -> str:
    pieces = [
        heading.sender.encode(),
        fields.get(b"date", b""),
        fields.get(b"message-id", b""),
        heading.subject.encode(),
        "".join([text.content for text in contents.texts]).encode(),
    ]
    for attachment in contents.attachments:
        pieces += attachment.media_type.encode(), attachment.filename.encode()
    stable = [piece.translate(None, _UNSTABLE)[:_TEXT_BYTES] for piece in pieces]
    return "m1-" + hashlib.sha256(b"\n".join(stable)).hexdigest()[:32]
