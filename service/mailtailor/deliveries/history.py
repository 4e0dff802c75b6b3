"""Looking up what was decided about a message when it arrived."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from mailtailor import paging
from mailtailor.paging import CountedPage, PlausibleDate
from mailtailor.service import Service
from mailtailor.store import deliveries
from mailtailor.store.deliveries import Delivery, Selection
from mailtailor.store.users import User

_POSITION: TypeAdapter[Any] = TypeAdapter(
    tuple[PlausibleDate, Annotated[int, Field(ge=0, lt=2**63)]]
)


def list_deliveries(
    service: Service,
    user: User | None,
    selection: Selection,
    limit: int,
    cursor: str | None = None,
    *,
    count: bool = False,
) -> CountedPage[Delivery]:
    """Newest first. With no user, those of the whole site."""
    after, user_id = paging.position(cursor, _POSITION), user.id if user else None
    with service.db.reading() as tx:
        found = deliveries.page(tx, user_id, selection, limit + 1, after)
        total = deliveries.count(tx, user_id, selection) if count else None
    page = paging.cut(found, limit, lambda pair: pair[1])
    return CountedPage([delivery for delivery, _ in page.items], page.next_cursor, total)
