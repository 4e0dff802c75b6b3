"""The hosts that links lead to, as a browser would find them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from mailtailor.mail.invisible import without_invisible

_LONGEST_SCHEME = len("https:")
_LONGEST_AUTHORITY = 1000
_AUTHORITY = rf"""([^\s/\\?#<>"']{{1,{_LONGEST_AUTHORITY}}}+)"""
_AFTER_SCHEME = re.compile("://" + _AUTHORITY)
_URL = re.compile(_AFTER_SCHEME.pattern + r"[!-9;=?-~]*+")  # up to a scheme in its query
# Mail programs also make links of `www.example.org` and `example.org/page`.
_WWW = re.compile(r"www(?<![a-z0-9@./-]www)(?:\.[a-z0-9%\xdf-\u04ff-]{1,63}+){2,9}")
_AFTER_WW = re.compile(r"\.(?<=ww\.|WW\.)")
_BEFORE_SLASH_REVERSED = re.compile(
    r"/([a-z]{2,24}+(?:\.[a-z0-9%-]{1,63}+){1,9}+)(?![\w@./\\=])", re.ASCII | re.IGNORECASE
)
_BARE_HOST = re.compile(r"(?:[\w%-]++\.)++(?:[a-zA-Z][a-zA-Z0-9-]++|[\u0400-\u04ff]++)")
_ADDRESS = re.compile(
    r"(?:(?:https?|ftp):[/\\]*+|[/\\]{2,}+)([^/\\?#]++)|([\w%.\u3002\uff0e-]++)(?::\d++)?(?![^/?#])",
    re.IGNORECASE,
)
_IGNORED_IN_ADDRESS = re.compile(r"[\x00-\x1f]")
_WIDE_DOT = re.compile(r"\u3002(?=[a-zA-Z0-9])")
_HOST = re.compile(r"\w[\w.-]{0,252}")
_FILE_NAME = re.compile(
    r".*\.(?:[sx]?html?|php\d?|aspx?|jsp|cgi|cfm|css|js|gif|jpe?g|png|svg|ico|pdf|txt|xml|mso)",
    re.IGNORECASE,
)


def hosts_in_text(text: str) -> set[str]:
    authorities, text = set(), without_invisible(text)
    if "/" in text:
        pieces = _URL.split(text)
        authorities.update(pieces[1::2])
        text = " ".join(pieces[::2])
        if "/" in text:  # a pattern is quick only if it starts with a rare character
            found = [host[::-1] for host in _BEFORE_SLASH_REVERSED.findall(text[::-1])]
            authorities.update(filter(_names_a_host, found))
    if _AFTER_WW.search(text):
        authorities.update(_WWW.findall(text.lower()))
    return set(map(_host, authorities)) - {""}


def hosts_of_addresses(links: Iterable[str], sources: Iterable[str]) -> set[str]:
    """Of addresses in HTML. Only a link may lack its scheme: such a source is a file's name."""
    hosts: set[str] = set()
    for addresses, may_be_bare in (links, True), (sources, False):
        for address in set(addresses):
            if not (address.isascii() and address.isprintable()):
                address = without_invisible(_IGNORED_IN_ADDRESS.sub("", address))
            hosts.add(_host_of_address(address, may_be_bare))
            if address.find("://", _LONGEST_SCHEME) >= 0:  # a redirection names its target
                hosts.update(map(_host, _AFTER_SCHEME.findall(address, _LONGEST_SCHEME)))
    return hosts - {""}


def _host_of_address(address: str, may_be_bare: bool) -> str:
    if not (found := _ADDRESS.match(address.strip())):
        return ""
    if found[1]:
        return _host(found[1].rpartition("@")[2][:_LONGEST_AUTHORITY])
    host = _host(found[2][:_LONGEST_AUTHORITY]) if may_be_bare else ""
    return host if _names_a_host(host) else ""


def _names_a_host(word: str) -> bool:
    is_address = word.count(".") == 3 and word.replace(".", "").isdigit()
    return is_address or bool(_BARE_HOST.fullmatch(word) and not _FILE_NAME.fullmatch(word))


@lru_cache(maxsize=1 << 14)
def _host(authority: str) -> str:
    written = unquote(authority.rpartition("@")[2])
    if not written.isascii():
        written = _WIDE_DOT.sub(".", unicodedata.normalize("NFKC", without_invisible(written)))
    host = _HOST.match(written)
    return host[0].lower() if host else ""
