"""A limit on what runs at once, of which nobody can take the whole."""

from asyncio import Semaphore
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from anyio.lowlevel import RunVar

from mailtailor.store.keys import Key


class Shares:
    """A key has only its share of places in the common line, so the keys are served in turn.

    All the keys that are limited to one user have one share together.
    """

    def __init__(self, total: int, of_a_key: int, of_a_user: int | None = None) -> None:
        self._total, self._of_a_key, self._of_a_user = total, of_a_key, of_a_user or of_a_key
        self._lines: RunVar[WeakValueDictionary[Hashable, Semaphore]] = RunVar("lines")

    @asynccontextmanager
    async def place(self, key: Key) -> AsyncIterator[None]:
        owner, share = (key.user_id, self._of_a_user) if key.user_id else (key.id, self._of_a_key)
        async with self._line(owner, share), self._line(None, self._total):
            yield

    def _line(self, owner: Hashable, places: int) -> Semaphore:
        if self._lines.get(None) is None:  # for each event loop
            self._lines.set(WeakValueDictionary())
        return self._lines.get().setdefault(owner, Semaphore(places))
