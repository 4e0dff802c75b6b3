"""Going back as well as on, in listings whose cursors only lead on."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Query, Request

REMEMBERED = 20  # pages to go back through; an address has to stay short
NO_FILTERS = ("page", "after", "done", "receipt")


@dataclass(frozen=True)
class Pager:
    """`trail` ends with this page's cursor. Those before it are of the pages before."""

    number: int
    trail: list[str]
    filters: list[tuple[str, str]]

    @property
    def cursor(self) -> str | None:
        return self.trail[-1] if self.trail else None

    def first(self) -> str:
        return f"?{urlencode(self.filters)}"

    def previous(self) -> str | None:
        if self.number == 2:
            return self.first()
        return self._address(self.number - 1, self.trail[:-1]) if len(self.trail) > 1 else None

    def next(self, cursor: str) -> str:
        return self._address(self.number + 1, [*self.trail, cursor][-REMEMBERED:])

    def _address(self, number: int, trail: list[str]) -> str:
        return f"?{urlencode([*self.filters, ('page', number), *(('after', c) for c in trail)])}"


async def _pager(
    request: Request,
    page: Annotated[int, Query(ge=1)] = 1,
    after: Annotated[tuple[str, ...], Query()] = (),
) -> Pager:
    given = request.query_params.multi_items()
    filters = [(name, value) for name, value in given if name not in NO_FILTERS]
    return Pager(page, list(after), filters)


ThePager = Annotated[Pager, Depends(_pager)]
