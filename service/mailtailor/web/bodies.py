"""Receiving uploads. A body arrives whole before any of it is used, and waits on disk if large."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from mailtailor.errors import Invalid
from mailtailor.mail.label import Label
from mailtailor.settings import Settings
from mailtailor.uploads import MESSAGE, File, Upload
from mailtailor.web.limits import allow

IN_MEMORY_BYTES = 2**20
MOST_FILES = 1000  # of one form; each may hold a file descriptor
FORM = "multipart/form-data"
# The fields of a form that hold mail, and the label that each gives.
MAIL_FIELDS: Mapping[str, Label | None] = {"files": None, "spam": "spam", "ham": "ham"}


def media_type(header: str | None) -> str:
    return (header or "").partition(";")[0].strip().lower()


@asynccontextmanager
async def spooled(request: Request, limit: int) -> AsyncIterator[IO[bytes]]:
    allow(request.scope, limit)
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        async for chunk in request.stream():
            file.write(chunk)
        is_on_disk = file.tell() > IN_MEMORY_BYTES
        file.seek(0)
        yield file
        if is_on_disk:  # freeing a large file takes long enough to hold up other requests
            await asyncio.to_thread(file.close)  # not anyio's threads, which writers may fill


@asynccontextmanager
async def received(
    request: Request, settings: Settings, space: str | None = None
) -> AsyncIterator[Upload]:
    kind = media_type(request.headers.get("content-type"))
    if kind == FORM:
        allow(request.scope, settings.max_upload_size)
        async with _form_of(request) as form:
            if "label" in form:
                raise Invalid("The label goes in the address, as in ?label=spam.")
            yield upload_of(form, space)
    else:
        limit = settings.max_message_size if kind == MESSAGE else settings.max_upload_size
        async with spooled(request, limit) as file:
            yield Upload([File(file, kind)], space)


@asynccontextmanager
async def _form_of(request: Request) -> AsyncIterator[FormData]:
    try:
        form = await request.form(max_files=MOST_FILES)
    except HTTPException as error:
        if error.detail.startswith("Too many files"):
            error.detail = (
                f"One upload takes {MOST_FILES:,} files at most. Put them in a zip archive and "
                "send that, or use `mailtailor import`."
            )
        raise
    try:
        yield form
    finally:
        await form.close()


def upload_of(form: FormData, space: str | None = None) -> Upload:
    files = []
    for field, part in form.multi_items():
        if field not in MAIL_FIELDS:
            if isinstance(part, UploadFile) and part.size:
                raise Invalid(f"Mail goes in the form's field 'files', not {field[:50]!r}.")
        elif not isinstance(part, UploadFile):
            if part:
                raise Invalid(f"The field {field!r} must hold files: with curl, -F {field}=@FILE.")
        elif part.filename or part.size:  # a browser sends an empty part when none was chosen
            kind = media_type(part.content_type)
            files.append(File(part.file, kind, part.filename or field, MAIL_FIELDS[field]))
    return Upload(files, space)
