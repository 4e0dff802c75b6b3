"""Where long work lets other work have its turn."""

from collections.abc import Callable
from contextvars import ContextVar

on_giving_way: ContextVar[Callable[[], None]] = ContextVar("on_giving_way", default=lambda: None)


def give_way() -> None:
    """In a bulk process this may pause, or never return. So it is not called during a write."""
    on_giving_way.get()()
