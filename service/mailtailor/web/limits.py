"""Bodies are unzipped and counted as they arrive, so none can grow past its limit."""

import zlib

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mailtailor.web.problems import problem_response

INFLATED_CHUNK = 2**20


class LimitBodies:
    """A route that takes more than `limit` calls `allow` before it reads."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app = app
        self._limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            allow(scope, self._limit)
            receive = _Body(scope, receive)
            if "\0" in scope["path"] or b"%00" in scope["query_string"]:  # no database takes it
                app = problem_response(422, "The address holds a NUL character.")
        await app(scope, receive, send)


def allow(scope: Scope, size: int) -> None:
    # A dictionary of its own, since routers copy the scope.
    scope.setdefault("state", {})["body_limit"] = size


class _Body:
    def __init__(self, scope: Scope, receive: Receive) -> None:
        headers = Headers(scope=scope)
        self._state, self._receive = scope["state"], receive
        self._declared = int(headers.get("content-length", 0))
        self._encoding = headers.get("content-encoding", "identity").lower()
        self._inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        self._packed = b""
        self._more = True
        self._size = 0

    async def __call__(self) -> Message:
        if not self._more and not self._packed:  # only a disconnect can follow
            return await self._receive()
        self._require_within_limit(self._declared)
        if self._encoding not in ("identity", "gzip"):
            raise HTTPException(415, "The only Content-Encoding that is read is gzip.")
        if not self._packed:
            message = await self._receive()
            if message["type"] != "http.request":
                return message
            self._packed, self._more = message.get("body", b""), message.get("more_body", False)
        chunk = self._inflate() if self._encoding == "gzip" else self._take()
        self._size += len(chunk)
        self._require_within_limit(self._size)
        more = self._more or bool(self._packed)
        return {"type": "http.request", "body": chunk, "more_body": more}

    def _take(self) -> bytes:
        chunk, self._packed = self._packed, b""
        return chunk

    def _inflate(self) -> bytes:
        if self._inflater.eof and self._packed:  # gzip files may be joined end to end
            self._inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            chunk = self._inflater.decompress(self._packed, INFLATED_CHUNK)
        except zlib.error as error:
            raise HTTPException(422, "The body is not gzip, as its header says.") from error
        self._packed = self._inflater.unconsumed_tail or self._inflater.unused_data
        if not (self._more or self._packed or self._inflater.eof):
            raise HTTPException(422, "The gzipped body is cut short.")
        return chunk

    def _require_within_limit(self, size: int) -> None:
        if size > (limit := self._state["body_limit"]):
            raise HTTPException(413, f"The body is larger than the limit of {limit:,} bytes.")
