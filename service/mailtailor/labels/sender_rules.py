"""Allow and deny rules: what one may name, and which senders it covers."""

import codecs
import re
from collections.abc import Iterator

from mailtailor.accounts import names
from mailtailor.errors import Invalid
from mailtailor.mail.domains import registered_domain

_WHOLE_DOMAIN = re.compile(r"\A(?:\*?@)?(?:\*?\.)?")  # as other filters' lists write one
_LOCAL_PART = re.compile(r"[\w.!#$%&'+=^`{|}~-]{1,64}")
_DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z][a-z0-9-]{0,62}")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_NAMED = re.compile(r"[^<>@]*<([^<>]*)>")


def parse_sender(written: str) -> str:
    """An address or a domain as it is stored: in lower case, and its domain in ASCII."""
    bare = _WHOLE_DOMAIN.sub("", written.strip().lower()).removesuffix(".")
    local, at, domain = bare.rpartition("@")
    domain = _in_ascii(domain) if len(bare) <= names.LONGEST else ""
    sender = local + at + domain
    is_possible = _DOMAIN.fullmatch(domain) and (not at or _LOCAL_PART.fullmatch(local))
    if not is_possible or len(sender) > names.LONGEST:
        raise Invalid(f"{written[:80]!r} is neither an address nor a domain.")
    return sender


def parse_new_sender(written: str) -> str:
    """Stricter, while a stored rule outlives changes to the public suffix list."""
    sender = parse_sender(written)
    if "@" not in sender and not registered_domain(sender):
        raise Invalid(f"{sender!r} is a public suffix, which unrelated senders share.")
    return sender


def covering(sender: str) -> list[str]:
    """What a rule for this sender may name, the narrowest first."""
    local, at, domain = sender.rpartition("@")
    if not at:
        return []
    domain = _in_ascii(domain.removesuffix("."))
    found = [f"{local}@{domain}"]
    if "+" in local:
        found.append(names.fold(found[0]))
    while "." in domain:
        found.append(domain)
        domain = domain.partition(".")[2]
    return found


def entries_of(content: bytes) -> Iterator[tuple[int, str]]:
    """Each entry of a plain list with its line number. Windows saves such lists as UTF-16."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        if entry := _COMMENT.sub("", line).strip().rstrip(",;").strip('"'):
            named = _NAMED.fullmatch(entry)
            yield number, named[1] if named else entry


def _in_ascii(domain: str) -> str:
    """Empty for a look-alike that the codec would turn into another's domain."""
    if domain.isascii():
        return domain
    try:
        encoded = domain.encode("idna")
        return encoded.decode() if encoded.decode("idna") == domain else ""
    except UnicodeError:
        return ""
