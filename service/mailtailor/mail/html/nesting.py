"""Which elements are open, when tags are left out or overlap. It follows HTML5, without a tree."""

from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from mailtailor.mail.html.elements import CONTAINERS, TABLE_PARTS, in_unknown_font, names
from mailtailor.mail.html.visibility import Look

MAX_DEPTH = 256

_LONGEST_NAME = 100
_FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
_HEADINGS = names("h1 h2 h3 h4 h5 h6")
_CELLS = names("caption td th")
_TABLE = names("table")
_TABLES = _CELLS | _TABLE
_BOXES = CONTAINERS | TABLE_PARTS
_ENDED_ACROSS_BOXES = (
    CONTAINERS
    | _FORMATTING
    | names("applet button dialog hgroup listing marquee object search select template")
)
_LISTS = _TABLES | names("dl menu ol ul")


class Scope(NamedTuple):
    """A tag ends the innermost of `ended`, unless another of `stops` lies further in."""

    ended: frozenset[str]
    stops: frozenset[str]


def _scope(ended: frozenset[str], barriers: frozenset[str]) -> Scope:
    return Scope(ended, ended | barriers | {""})


IMPLIED_ENDS = {  # by start tags
    **dict.fromkeys(CONTAINERS - _TABLE | {"hr"}, _scope(names("p"), _BOXES | {"body"})),
    **dict.fromkeys(("dd", "dt"), _scope(names("dd dt p"), _LISTS)),
    **dict.fromkeys(_CELLS, _scope(_CELLS, names("table tr"))),
    **dict.fromkeys(("tbody", "tfoot", "thead"), _scope(TABLE_PARTS, _TABLE)),
    "tr": _scope(_CELLS | {"tr"}, names("table tbody tfoot thead")),
    "li": _scope(names("li p"), _LISTS),
    "a": _scope(names("a"), _BOXES),
    "button": _scope(names("button"), _TABLES),
    "option": _scope(names("option"), _BOXES),
}


@lru_cache(maxsize=256)
def _scope_of_end_tag(tag: str) -> Scope:
    if tag in _HEADINGS:
        return _scope(_HEADINGS, _TABLES)
    if tag in TABLE_PARTS or tag == "table":
        return _scope(names(tag), _TABLE)
    return _scope(frozenset({tag}), _TABLES if tag in _ENDED_ACROSS_BOXES else _BOXES)


class OpenElements:
    """From the outermost, which stands for the page and is never closed."""

    def __init__(self, page: Look) -> None:
        self.tags = [""]
        self.looks = [page]

    def end_implied(self, scope: Scope) -> None:
        while not scope.ended.isdisjoint(self.tags) and (index := self._innermost(scope)):
            self._close_from(index)

    def end(self, tag: str) -> bool:
        """For an end tag that is not the innermost element's. Whether it ended anything."""
        if tag in ("body", "html") or (tag not in self.tags and tag not in _HEADINGS):
            return False
        if not (index := self._innermost(_scope_of_end_tag(tag[:_LONGEST_NAME]))):
            return False
        if tag in _FORMATTING and not _BOXES.isdisjoint(self.tags[index:]):
            self._end_around_blocks(index)
        else:
            self._close_from(index)
        return True

    def make_room(self) -> None:
        """Forget inline elements that changed nothing, and then the outermost of the others."""
        tags, looks = self.tags, self.looks
        inner = range(1, len(tags) - 1)
        kept = [i for i in inner if tags[i] in _BOXES or looks[i] is not looks[i - 1]]
        kept = [0, *kept[-MAX_DEPTH // 2 :], len(tags) - 1]
        tags[:], looks[:] = [tags[i] for i in kept], [looks[i] for i in kept]

    def _innermost(self, scope: Scope) -> int:
        """Its index, or 0."""
        is_stop = map(scope.stops.__contains__, reversed(self.tags))
        index = next(compress(count(len(self.tags) - 1, -1), is_stop))
        return index if self.tags[index] in scope.ended else 0

    def _close_from(self, index: int) -> None:
        tags, looks = self.tags, self.looks
        lingers = (
            looks[-1] is not looks[index]
            and tags[index] not in TABLE_PARTS
            and tags[index] != "table"
            and not _FORMATTING.isdisjoint(tags[index + 1 :])
        )
        del tags[index:], looks[index:]
        if lingers:  # a browser opens `<font>` again in what follows
            looks[-1] = in_unknown_font(looks[-1])

    def _end_around_blocks(self, index: int) -> None:
        """`<font><div></font>` ends the font and leaves the block open."""
        tags, looks = self.tags, self.looks
        outer, own = looks[index - 1 : index + 1]
        del tags[index], looks[index]
        if own is not outer:
            for i in range(index, len(looks)):
                looks[i] = outer if looks[i] is own else in_unknown_font(looks[i])
