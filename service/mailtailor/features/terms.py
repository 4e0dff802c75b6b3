"""Which words and names of a message become features, and in which namespace."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat

from mailtailor.features.document import Namespace
from mailtailor.features.hashing import Terms
from mailtailor.features.words import tokenize
from mailtailor.mail.domains import registered_domain
from mailtailor.mail.headers import Heading
from mailtailor.mail.markup import visible_text, without_code
from mailtailor.mail.mime import Attachment, Text

_LINK_HOST = re.compile(r"://(?:[^\s/@<>\"'?#]{1,100}+@)?(\w[\w.-]{0,252})")
_EXTENSION = re.compile(r"\.[a-z0-9]{1,8}\Z")


def read_body(texts: list[Text], max_bytes: int) -> tuple[str, list[str]]:
    """The text that a reader sees and the hosts that it links to, from the first `max_bytes`."""
    seen, hosts = [], []
    for content, is_html in texts:
        kept = content[:max_bytes].encode()[:max_bytes]
        max_bytes -= len(kept)
        source = kept.decode(errors="ignore")
        if is_html:
            source = without_code(source)
        hosts += _LINK_HOST.findall(source)
        seen.append(visible_text(source) if is_html else source)
    return "\n".join(seen), hosts


def terms_of(heading: Heading, text: str, hosts: list[str], attachments: list[Attachment]) -> Terms:
    subject = tokenize(heading.subject)
    passages = [
        (Namespace.WORD, tokenize(text)),
        (Namespace.WORD, subject),
        (Namespace.SUBJECT, subject),
        (Namespace.SENDER_NAME, tokenize(heading.sender_name)),
    ]
    names = []
    if sender := heading.sender:
        names.append((Namespace.SENDER, sender))
        names += zip(repeat(Namespace.SENDER_DOMAIN), _domains(sender.rpartition("@")[2]))
    if heading.reply_to:
        names.append((Namespace.REPLY_DOMAIN, heading.reply_to.rpartition("@")[2]))
    if heading.list_id:
        names.append((Namespace.LIST, heading.list_id))
    if hosts:
        names += zip(repeat(Namespace.LINK), set().union(*map(_domains, set(hosts))))
    if attachments:
        names += zip(repeat(Namespace.ATTACHMENT), _kinds(attachments))
    return Terms(passages, names)


@lru_cache(maxsize=4096)
def _domains(written: str) -> frozenset[str]:
    """A host and its registered domain, which stays the same when a spammer varies the rest."""
    host = written.lower().rstrip(".").removeprefix("www.")
    is_ip_address = host[-1:].isdigit()
    parent = host if is_ip_address else registered_domain(host) or host
    return frozenset({host, parent} - {""})


def _kinds(attachments: list[Attachment]) -> Iterator[str]:
    for media_type, filename in attachments:
        yield media_type
        if extension := _EXTENSION.search(filename.lower()):
            yield extension[0]
