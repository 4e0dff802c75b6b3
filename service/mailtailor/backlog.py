"""Writes that no answer waits for. One thread makes them, in batches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, Lock, Thread
from typing import Any, TypeVar

from mailtailor.errors import Problem
from mailtailor.logs import crash, warn

T = TypeVar("T")

GATHER_SECONDS = 0.5  # a transaction costs about as much for a hundred items as for one
MOST_BYTES = 64 * 2**20


@dataclass
class _Batch:
    items: dict[Callable[..., None], list[Any]] = field(default_factory=dict)
    size: int = 0
    is_wanted: Event = field(default_factory=Event)
    is_written: Event = field(default_factory=Event)


class Backlog:
    """Each `write` is called with the `context` and with all the items that were added for it."""

    def __init__(self, context: object, most_bytes: int = MOST_BYTES) -> None:
        self._context, self._most_bytes = context, most_bytes
        self._lock = Lock()
        self._gathering: _Batch | None = None
        self._latest = _Batch()
        self._latest.is_written.set()

    def add(self, write: Callable[[Any, list[T]], None], item: T, size: int) -> bool:
        """False if too much is waiting already. `size` is about the item's bytes in memory."""
        with self._lock:
            if (batch := self._gathering) is None:
                batch = _Batch()
                # A daemon, since it may be stuck on a database that hangs.
                Thread(target=self._write, args=[batch, self._latest], daemon=True).start()
                self._gathering = self._latest = batch
            if batch.size + size > self._most_bytes:
                return False
            batch.items.setdefault(write, []).append(item)
            batch.size += size
        return True

    def flush(self) -> Event:
        """Write without delay. The event is set once all that has been added is dealt with."""
        batch = self._latest
        batch.is_wanted.set()
        return batch.is_written

    def _write(self, batch: _Batch, previous: _Batch) -> None:
        batch.is_wanted.wait(GATHER_SECONDS)
        previous.is_written.wait()
        with self._lock:
            self._gathering = None
        while batch.items:
            write, items = batch.items.popitem()
            try:
                write(self._context, items)
            except Problem as problem:
                warn("backlog.dropped", count=len(items), detail=problem.detail)
            except Exception:
                crash("backlog.crashed", count=len(items))
        batch.is_written.set()
