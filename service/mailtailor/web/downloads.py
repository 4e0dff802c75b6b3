"""A user's export as a download."""

from collections.abc import Iterator
from functools import partial
from io import SEEK_END
from tempfile import TemporaryFile

from starlette.requests import Request
from starlette.responses import StreamingResponse

from mailtailor.profiles import export
from mailtailor.store.users import User
from mailtailor.web.threads import in_bulk

MEDIA_TYPE = "application/x-ndjson"
CHUNK = 2**18


async def export_of(request: Request, user: User) -> StreamingResponse:
    """Written to disk first, so that a slow client doesn't hold a transaction open."""
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    await in_bulk(request, export.export_user, user, file)

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, CHUNK), b"")

    headers = {
        "Content-Disposition": 'attachment; filename="mailtailor-user.jsonl"',
        "Content-Length": str(file.seek(0, SEEK_END)),
    }
    return StreamingResponse(chunks(), media_type=MEDIA_TYPE, headers=headers)
