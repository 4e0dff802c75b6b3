"""Which words and names of a message become features, and in which namespace."""

import re
from collections.abc import Iterator

from mailtailor.mail.document import Namespace
from mailtailor.mail.hashing import Terms
from mailtailor.mail.headers import Heading
from mailtailor.mail.markup import visible_text, without_code
from mailtailor.mail.mime import Attachment, Text
from mailtailor.mail.words import spell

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
    subject = spell(heading.subject)
    passages = [
        (Namespace.WORD, spell(text)),
        (Namespace.WORD, subject),
        (Namespace.SUBJECT, subject),
        (Namespace.SENDER_NAME, spell(heading.sender_name)),
    ]
    names = [
        (Namespace.SENDER, heading.sender),
        (Namespace.REPLY_DOMAIN, heading.reply_to.rpartition("@")[2]),
        (Namespace.LIST, heading.list_id),
    ]
    names += [(Namespace.SENDER_DOMAIN, d) for d in _domains({heading.sender.rpartition("@")[2]})]
    names += [(Namespace.LINK, domain) for domain in _domains(set(hosts))]
    names += [(Namespace.ATTACHMENT, kind) for kind in _kinds(attachments)]
    return Terms(passages, [named for named in names if named[1]])


def _domains(hosts: set[str]) -> set[str]:
    """Each host and its last two labels, which stay the same when a spammer varies the rest."""
    domains = set()
    for written in hosts:
        host = written.lower().rstrip(".").removeprefix("www.")
        domains.add(host)
        if not host[-1:].isdigit():  # the end of an IP address means nothing
            domains.add(".".join(host.split(".")[-2:]))
    return domains


def _kinds(attachments: list[Attachment]) -> Iterator[str]:
    for media_type, filename in attachments:
        yield media_type
        if extension := _EXTENSION.search(filename.lower()):
            yield extension[0]
