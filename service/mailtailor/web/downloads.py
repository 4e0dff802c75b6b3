"""A user's export as a download."""

import re
from collections.abc import Iterator
from functools import partial
from io import SEEK_END
from tempfile import TemporaryFile
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import StreamingResponse

from mailtailor.profiles import export
from mailtailor.store.users import User
from mailtailor.web.threads import in_bulk

MEDIA_TYPE = "application/x-ndjson"
CHUNK = 2**18
LONGEST_NAME = 56  # of up to 4 bytes each, where a file's name may have 255


async def export_of(request: Request, user: User) -> StreamingResponse:
    """Written to disk first, so that a slow client doesn't hold a transaction open."""
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    await in_bulk(request, export.export_user, user, file)

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, CHUNK), b"")

    headers = {
        "Content-Disposition": as_attachment(user.name, ".jsonl"),
        "Content-Length": str(file.seek(0, SEEK_END)),
    }
    return StreamingResponse(chunks(), media_type=MEDIA_TYPE, headers=headers)


def as_attachment(user_name: str, ending: str) -> str:
    """RFC 6266: the name in ASCII for curl, and whole for browsers."""
    name = "mailtailor-" + re.sub(r"[^\w.@-]", "_", user_name)[:LONGEST_NAME] + ending
    plain = re.sub(r"[^!-~]", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
