"""The hosts that links lead to, as a browser would find them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from mailtailor.mail.invisible import INVISIBLE

_AUTHORITY = r"""([^\s/\\?#<>"']{1,1000}+)"""
_AFTER_SCHEME = re.compile("://" + _AUTHORITY)
# Mail programs make links of `www.example.org` and `example.org/page`. Dots are quick to find.
_TELLING_DOT = re.compile(r"\.(?:(?<=[wW]{3}\.)\w|[a-zA-Z]{2,24}+/)")
_WORD_START = re.compile(r"""[\s<>()\[\]"'*,;:!|\u3000-\u9fff\uff00-\uff20]""")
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
_LONGEST_HOST = 253


def hosts_in_text(text: str) -> set[str]:
    if not text.isascii():
        text = INVISIBLE.sub("", text)
    pieces = _AFTER_SCHEME.split(text)
    return _hosts({*pieces[1::2], *_bare_hosts("/".join(pieces[::2]))})


def hosts_of_addresses(links: Iterable[str], sources: Iterable[str]) -> set[str]:
    """Of addresses in HTML. Only a link may lack its scheme: such a source is a file's name."""
    authorities = set()
    for addresses, may_be_bare in (links, True), (sources, False):
        for address in set(addresses):
            if not (address.isascii() and address.isprintable()):
                address = INVISIBLE.sub("", _IGNORED_IN_ADDRESS.sub("", address))
            if found := _ADDRESS.match(address.strip()):
                if found[1]:
                    authorities.add(found[1].rpartition("@")[2][:1000])
                elif may_be_bare and _names_a_host(_host(found[2][:1000])):
                    authorities.add(found[2][:1000])
            if not found or address.count("://") > 1:  # a redirection names its target
                authorities.update(_AFTER_SCHEME.findall(address))
    return _hosts(authorities)


def _bare_hosts(text: str) -> Iterator[str]:
    position = 0
    while dot := _TELLING_DOT.search(text, position):
        before = text[max(position, dot.start() - _LONGEST_HOST) : dot.start()]
        start = dot.start() - len(_WORD_START.split(before[::-1], maxsplit=1)[0])
        host = _BARE_HOST.match(text, start, start + _LONGEST_HOST)
        if host and host.end() >= dot.end() - 1 and (start > position or not position):
            if not _FILE_NAME.fullmatch(host[0]):
                yield host[0]
            position = max(host.end(), dot.end())
        else:  # in a path or a mail address
            position = dot.end()


def _names_a_host(word: str) -> bool:
    is_address = word.count(".") == 3 and word.replace(".", "").isdigit()
    return is_address or bool(_BARE_HOST.fullmatch(word) and not _FILE_NAME.fullmatch(word))


def _hosts(authorities: set[str]) -> set[str]:
    return set(filter(None, map(_host, authorities)))


@lru_cache(maxsize=4096)
def _host(authority: str) -> str:
    written = unquote(authority.rpartition("@")[2])
    if not written.isascii():
        written = _WIDE_DOT.sub(".", unicodedata.normalize("NFKC", INVISIBLE.sub("", written)))
    host = _HOST.match(written)
    return host[0].lower() if host else ""
