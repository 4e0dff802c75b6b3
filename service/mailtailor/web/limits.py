"""Bodies are unzipped and counted as they arrive, so none can grow past its limit."""

import zlib
from collections import Counter

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mailtailor.web.headers import headers_of
from mailtailor.web.problems import HEADERS, problem_response

INFLATED_CHUNK = 2**20


class LimitBodies:
    """A route that takes more than `limit` calls `allow` before it reads.

    The bodies that one user's keys have under way wait on a disk that all users share, and so may
    have only `per_user` bytes together.
    """

    def __init__(self, app: ASGIApp, limit: int, per_user: int) -> None:
        self._app = app
        self._limit = limit
        self._shares = _Shares(per_user)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "http":
            await app(scope, receive, send)
            return
        allow(scope, self._limit)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:  # no database takes it
            app = problem_response(422, "The address holds a NUL character.")
        body = _Body(scope, receive, self._shares)
        try:
            await app(scope, body.receive, send)
        finally:
            body.close()


def allow(scope: Scope, size: int) -> None:
    # A dictionary of its own, since routers copy the scope.
    scope.setdefault("state", {})["body_limit"] = size


class _Shares:
    def __init__(self, most: int) -> None:
        self._most = most
        self._taken: Counter[int] = Counter()

    def take(self, user_id: int, size: int) -> None:
        if self._taken[user_id] + size > self._most:
            detail = f"One user's requests may hold {self._most:,} bytes at a time. Send fewer."
            raise HTTPException(429, detail, HEADERS[429])
        self._taken[user_id] += size

    def give_back(self, user_id: int, size: int) -> None:
        self._taken -= Counter({user_id: size})


class _Body:
    def __init__(self, scope: Scope, receive: Receive, shares: _Shares) -> None:
        headers = headers_of(scope)
        self._state, self._receive = scope["state"], receive
        self._declared = int(headers.get(b"content-length", 0))
        self._encoding = headers.get(b"content-encoding", b"identity").lower()
        self._inflater: zlib._Decompress | None = None
        self._packed = b""
        self._more = True
        self._size = 0
        self._shares = shares

    async def receive(self) -> Message:
        if not self._more and not self._packed:  # only a disconnect can follow
            return await self._receive()
        self._require_within_limit(self._declared)
        if self._encoding not in (b"identity", b"gzip"):
            raise HTTPException(415, "The only Content-Encoding that is read is gzip.")
        if not self._packed:
            message = await self._receive()
            if message["type"] != "http.request":
                return message
            self._packed, self._more = message.get("body", b""), message.get("more_body", False)
        chunk = self._inflate() if self._encoding == b"gzip" else self._take()
        self._require_within_limit(self._size + len(chunk))
        if user_id := self._user_id():
            self._shares.take(user_id, len(chunk))
        self._size += len(chunk)
        more = self._more or bool(self._packed)
        return {"type": "http.request", "body": chunk, "more_body": more}

    def close(self) -> None:
        if user_id := self._user_id():
            self._shares.give_back(user_id, self._size)

    def _user_id(self) -> int | None:
        return getattr(self._state.get("key"), "user_id", None)

    def _take(self) -> bytes:
        chunk, self._packed = self._packed, b""
        return chunk

    def _inflate(self) -> bytes:
        if not self._inflater or (self._inflater.eof and self._packed):  # gzip files may be joined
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
