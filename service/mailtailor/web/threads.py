"""Where a request's work runs, so that nothing long holds up a single message."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from mailtailor.service import Service
from mailtailor.uploads import Upload

T = TypeVar("T")

BULK_THREADS = 3

_bulk_threads: RunVar[CapacityLimiter] = RunVar("bulk_threads")


async def in_bulk_thread(work: Callable[[], T]) -> T:
    """Long work takes turns on a few threads, which leaves the others to single messages."""
    if _bulk_threads.get(None) is None:
        _bulk_threads.set(CapacityLimiter(BULK_THREADS))
    return await to_thread.run_sync(work, limiter=_bulk_threads.get())


async def in_thread_for(upload: Upload, work: Callable[[], T]) -> T:
    return await (to_thread.run_sync(work) if upload.is_quick() else in_bulk_thread(work))


async def read_briefly(service: Service, work: Callable[[], T]) -> T:
    """For a millisecond's work that writes nothing. Handing it to a thread would double its cost.

    It gets one all the same where the database is a server, which may be slow to answer.
    """
    return work() if service.db.is_local else await to_thread.run_sync(work)
