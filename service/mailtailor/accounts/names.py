"""The one rule by which every front end turns what it was given into a user's name."""

import re
import unicodedata

from mailtailor.errors import Invalid

LONGEST = 254

_TAG = re.compile(r"^([^+@]+)\+[^@]*")
_NOT_IN_AN_ADDRESS = re.compile(r"[\s,;<>]|@.*@")
_CORPUS_OR_SPACE = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


def fold(name: str) -> str:
    """`Alice+news@Example.org` is `alice@example.org`."""
    plain = unicodedata.normalize("NFC", name.strip().lower())
    return (_TAG.sub(r"\1", plain) if "+" in plain else plain).strip()


def is_possible(folded: str) -> bool:
    return (
        0 < len(folded) <= LONGEST
        and folded.isprintable()
        and "/" not in folded
        and folded not in (".", "..")
    )


def new_user_name(name: str) -> str:
    if not is_possible(folded := fold(name)):
        raise Invalid(f"A user's name has 1 to {LONGEST} printable characters, and no slash.")
    return folded


def require_matchable(folded: str) -> None:
    """Refuse what looks like a pattern or a list, since names are only ever compared whole."""
    local, at, domain = folded.partition("@")
    if "*" in folded or (at and (not local or not domain or _NOT_IN_AN_ADDRESS.search(folded))):
        raise Invalid(
            f"No recipient would ever match {folded!r}. Give one whole address; for all of a "
            "domain's addresses, see MAILTAILOR_USER_DOMAINS."
        )


def plain_name(name: str, of: str) -> str:
    if not _CORPUS_OR_SPACE.fullmatch(name):
        raise Invalid(
            f"The name of a {of} has 1 to 64 letters, digits, dots, dashes or underscores."
        )
    return name
