"""Who owns a host name, by the copy of the public suffix list that its package ships."""

from functools import cache

from publicsuffixlist import PublicSuffixList


def registered_domain(host: str) -> str | None:
    """`shop.co.uk` for `mail.shop.co.uk`. None for a public suffix, which has many owners."""
    domain: str | None = _suffixes().privatesuffix(host)
    return domain


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
