"""A message's bytes to its id and features."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

from fast_mail_parser import ParseError

from mailtailor.features.document import FEATURE_VERSION, Document, Namespace
from mailtailor.features.hashing import Terms, bags_of, named_features
from mailtailor.features.terms import terms_of
from mailtailor.features.trimming import trimmed
from mailtailor.mail.body import read_body
from mailtailor.mail.framing import open_message
from mailtailor.mail.headers import Heading, read_heading, unwrapped
from mailtailor.mail.identity import message_id
from mailtailor.mail.mime import Contents
from mailtailor.mail.unreadable import Unreadable, UnreadableError
from mailtailor.turns import give_way

__all__ = [
    "FEATURE_VERSION",
    "ReadingLimits",
    "Unreadable",
    "load_tables",
    "read_messages",
    "text_of",
    "words_of",
]

_UNPARSED = "the message has a header that cannot be parsed"
_SHOWN_CHARACTERS = 200
_GROUP_BYTES = 1 << 18  # read together; larger arrays cost more in page faults and sorting
_LINE_BREAKS = re.compile(r"\n\s*\n")
# A domain's owner, a charset, and a word with a Cyrillic look-alike.
_NEEDS_ALL_TABLES = b"From: a@b.example\nContent-Type: text/plain; charset=koi8-r\n\nm\xc1il\n"
_PREFIXES = {
    Namespace.WORD: "",
    Namespace.SUBJECT: "subject:",
    Namespace.LINK: "link:",
    Namespace.SENDER: "from:",
    Namespace.SENDER_DOMAIN: "from-domain:",
    Namespace.SENDER_NAME: "from-name:",
    Namespace.REPLY_DOMAIN: "reply-domain:",
    Namespace.LIST: "list:",
    Namespace.ATTACHMENT: "attachment:",
    Namespace.HIDDEN: "hidden-text:",
}


@dataclass(frozen=True)
class ReadingLimits:
    mime_depth: int = 20  # a message nested more deeply is unreadable
    text_bytes: int = 1 << 19  # text beyond this gives no features
    features: int = 10_000  # a message with more keeps its first words


_DEFAULT_LIMITS = ReadingLimits()


@dataclass(slots=True)
class _Message:
    id: str
    heading: Heading
    text: str
    terms: Terms


def read_messages(
    raws: Sequence[bytes], limits: ReadingLimits = _DEFAULT_LIMITS
) -> list[Document | Unreadable]:
    """One result for each message, in order. No bytes make it raise."""
    results: list[Document | Unreadable] = []
    for group in _groups(raws):
        give_way()
        messages = _read(group, limits)
        bags = iter(bags_of([each.terms for each in messages if isinstance(each, _Message)]))
        results += [
            Document(
                each.id,
                trimmed(next(bags), each.terms, limits.features),
                FEATURE_VERSION,
                _shown(each.heading.sender or each.heading.sender_name),
                _shown(each.heading.subject),
                each.heading.date,
                sender_name=_shown(each.heading.sender and each.heading.sender_name).strip(),
            )
            if isinstance(each, _Message)
            else each
            for each in messages
        ]
    return results


def words_of(raw: bytes, limits: ReadingLimits = _DEFAULT_LIMITS) -> dict[int, str]:
    """Each feature of a message as a person would read it; none if it is unreadable."""
    (message,) = _read([raw], limits)
    if isinstance(message, Unreadable):
        return {}
    return {
        feature: _PREFIXES[namespace] + _shown(word)
        for feature, namespace, word in named_features(message.terms)
    }


def text_of(raw: bytes, limits: ReadingLimits = _DEFAULT_LIMITS) -> str:
    """The body text that was read; empty if the message is unreadable."""
    (message,) = _read([raw], limits)
    if isinstance(message, Unreadable):
        return ""
    return _LINE_BREAKS.sub("\n\n", message.text).strip()


def load_tables() -> None:
    """Ahead of the first message that needs them, which would wait a tenth of a second."""
    read_messages([_NEEDS_ALL_TABLES])


def _groups(raws: Sequence[bytes]) -> Iterator[list[bytes]]:
    group, size = [], 0
    for raw in raws:
        group.append(raw)
        size += len(raw)
        if size >= _GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _read(raws: list[bytes], limits: ReadingLimits) -> list[_Message | Unreadable]:
    try:
        return [*_read_all(raws, limits)]
    except (UnreadableError, ParseError) as error:
        if len(raws) > 1:
            return [message for raw in raws for message in _read([raw], limits)]
        is_ours = isinstance(error, UnreadableError)
        return [Unreadable(str(error) if is_ours else _UNPARSED)]


def _read_all(raws: list[bytes], limits: ReadingLimits) -> Iterator[_Message]:
    """Each step is taken for all the messages before the next, while its code is in the cache."""
    depth, size = repeat(limits.mime_depth), repeat(limits.text_bytes)
    roots = [*map(open_message, raws)]
    fields = [root.fields for root in roots]
    headings = [*map(read_heading, fields)]
    ids = [*map(message_id, roots, headings, depth)]
    contents = [*map(Contents, roots, depth)]
    headings = [*map(unwrapped, headings, fields, [each.original for each in contents])]
    bodies = [*map(read_body, [each.texts for each in contents], size)]
    terms = map(terms_of, headings, bodies, [each.attachments for each in contents])
    return map(_Message, ids, headings, [body.text for body in bodies], terms)


def _shown(text: str) -> str:
    """Short, and safe for a database, a log or a terminal."""
    text = text[:_SHOWN_CHARACTERS]
    return text if text.isprintable() else "".join(filter(str.isprintable, text))
