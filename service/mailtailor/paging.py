"""Pages, and the opaque cursors that lead from one to the next."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, AwareDatetime, TypeAdapter
from pydantic_core import to_json

from mailtailor.errors import Invalid

T = TypeVar("T")


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("in UTC it is outside the years 1 to 9999") from None


# All that can be stored, and nothing else.
PlausibleDate = Annotated[AwareDatetime, AfterValidator(_in_utc)]


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None = None


@dataclass(frozen=True)
class CountedPage(Page[T]):
    """`total` counts the items of all pages, and is null unless `count` asks for it."""

    total: int | None = None


def cut(found: Sequence[T], limit: int, position: Callable[[T], object]) -> Page[T]:
    """`found` holds one more than the limit if there is a next page."""
    if len(found) <= limit:
        return Page(list(found))
    cursor = base64.urlsafe_b64encode(to_json(position(found[limit - 1]))).decode()
    return Page(list(found[:limit]), cursor)


def position(cursor: str | None, shape: TypeAdapter[Any], start: Any = None) -> Any:
    if not cursor:
        return start
    try:
        written = base64.urlsafe_b64decode(cursor)
        if b"\\u0000" not in written:  # PostgreSQL refuses NUL
            return shape.validate_json(written, strict=True)
    except ValueError:
        pass
    raise Invalid("The cursor doesn't come from this listing in this order.")


TEXT = TypeAdapter(str)
