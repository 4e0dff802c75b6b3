"""Which words and names of a message become features, and in which namespace."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat

from mailtailor.features.document import Namespace
from mailtailor.features.hashing import Terms
from mailtailor.features.words import tokenize
from mailtailor.mail.body import Body
from mailtailor.mail.domains import registered_domain
from mailtailor.mail.headers import Heading
from mailtailor.mail.mime import Attachment

# Honest newsletters hide a line for the inbox's preview, which shows up to 150 characters or so.
PREVIEW_LETTERS = 150

_OF_TEXTS = Namespace.WORD, Namespace.WORD, Namespace.SUBJECT, Namespace.SENDER_NAME
_EXTENSION = re.compile(r"\.[a-z0-9]{1,8}\Z")
_NOT_LETTERS = re.compile(r"\W+")


def terms_of(heading: Heading, body: Body, attachments: list[Attachment]) -> Terms:
    subject = tokenize(heading.subject)
    texts = tokenize(body.text), subject, subject, tokenize(heading.sender_name)
    names = []
    if sender := heading.sender:
        names.append((Namespace.SENDER, sender))
        names += zip(repeat(Namespace.SENDER_DOMAIN), _domains(sender.rpartition("@")[2]))
    if heading.reply_to:
        names.append((Namespace.REPLY_DOMAIN, heading.reply_to.rpartition("@")[2]))
    if heading.list_id:
        names.append((Namespace.LIST, heading.list_id))
    if body.hosts:
        names += zip(repeat(Namespace.LINK), set().union(*map(_domains, body.hosts)))
    if attachments:
        names += zip(repeat(Namespace.ATTACHMENT), _kinds(attachments))
    if len(body.hidden_text) > PREVIEW_LETTERS:
        names += zip(repeat(Namespace.HIDDEN), _hidden_amounts(body))
    return Terms([*zip(_OF_TEXTS, texts, strict=True)], names)


@lru_cache(maxsize=1 << 14)
def _domains(written: str) -> frozenset[str]:
    """A host and its registered domain, which stays the same when a spammer varies the rest."""
    host = written.lower().rstrip(".").removeprefix("www.")
    is_ip_address = host[-1:].isdigit()
    parent = host if is_ip_address else registered_domain(host) or host
    return frozenset({host, parent} - {""})


def _hidden_amounts(body: Body) -> Iterator[str]:
    hidden = len(_NOT_LETTERS.sub("", body.hidden_text))
    if hidden > PREVIEW_LETTERS:
        yield "much"
        if hidden > len(_NOT_LETTERS.sub("", body.text)):
            yield "most"


def _kinds(attachments: list[Attachment]) -> Iterator[str]:
    for media_type, filename in attachments:
        yield media_type
        if extension := _EXTENSION.search(filename.lower()):
            yield extension[0]
