"""Google Takeout: one mbox for the whole account, with each message's labels in a header."""

import re
from email.errors import MessageError
from email.header import decode_header, make_header

from mailtailor.mail.containers.items import Item, RawMessage, Skipped, printable
from mailtailor.mail.folders import FolderLabels, is_trash

_SEPARATOR = re.compile(rb"From \d+@xxx [^\n]*\n(?:X-GM-THRID|X-Gmail-Labels):")
# Google's headers come before all that the sender and the servers on the way wrote.
_LABELS = re.compile(rb"(?:X-GM-THRID:[^\n]*\n)?X-Gmail-Labels:([^\n]*(?:\n[ \t][^\n]*)*)")
_LABEL = re.compile(r'\s*"([^"]*)"|([^,]+)')
_LONGEST_HEADER = 4096

_NOT_MAIL = {
    "chat": "a chat, not mail",
    "chats": "a chat, not mail",
    **dict.fromkeys(
        ["draft", "drafts", "entwürfe", "brouillons", "borradores", "bozze", "rascunhos"],
        "a draft, never sent",
    ),
}
_STATE = re.compile(r"Opened$|Unread$|Important$|Starred$|Category |IMAP_", re.IGNORECASE)


def is_entry(entry: bytes) -> bool:
    return _SEPARATOR.match(entry) is not None


def file_by_labels(data: bytes, source: str) -> Item:
    labels = _labels(data)
    for label in labels:
        if reason := _NOT_MAIL.get(label.casefold()):
            return Skipped(reason, source, on_purpose=True)
    places = [label for label in labels if not _STATE.match(label)]
    return RawMessage(data, printable(min(places, key=_rank)) if places else None, source)


def _labels(data: bytes) -> list[str]:
    header = _LABELS.match(data, 0, _LONGEST_HEADER)
    text = " ".join(header[1].decode(errors="replace").split()) if header else ""
    try:
        text = str(make_header(decode_header(text)))
    except (MessageError, LookupError, ValueError):
        return []
    return [label for parts in _LABEL.findall(text) if (label := "".join(parts).strip())]


def _rank(label: str) -> int:
    """A message has many labels and one folder: the label that says most about it."""
    if is_trash(label):
        return 0
    if meaning := FolderLabels().label(label):
        return 1 if meaning == "spam" else 2
    return 4 if label.casefold() in ("inbox", "archived") else 3
