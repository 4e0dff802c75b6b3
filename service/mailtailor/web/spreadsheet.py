"""A user's scores as CSV that a spreadsheet can open safely."""

import csv
import io
from collections.abc import Iterable, Iterator

from starlette.responses import StreamingResponse

from mailtailor.mail.controls import without_controls
from mailtailor.scoring.mailbox import Query, list_messages
from mailtailor.service import Service
from mailtailor.store.users import User
from mailtailor.web.downloads import as_attachment

COLUMNS = (
    "id",
    "score",
    "verdict",
    "margin",
    "label",
    "sender",
    "subject",
    "date",
    "folder",
    "reason",
)
PAGE = 1000


def scores_as_csv(service: Service, user: User, query: Query) -> StreamingResponse:
    # Fetched now, so that a failure is an error response and not a broken file.
    first = list_messages(service, user, query, PAGE, need_scores=True)

    def chunks() -> Iterator[str]:
        yield _lines([COLUMNS])
        page = first
        while True:
            yield _lines([_cell(getattr(m, column)) for column in COLUMNS] for m in page.items)
            if not page.next_cursor:
                return
            page = list_messages(service, user, query, PAGE, page.next_cursor)

    headers = {"Content-Disposition": as_attachment(user.name, "-scores.csv")}
    return StreamingResponse(chunks(), media_type="text/csv", headers=headers)


def _cell(value: object) -> object:
    """Text that would start a formula gets an apostrophe."""
    if not isinstance(value, str):
        return value
    text = without_controls(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # All text is quoted, for spreadsheets that also split at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
