"""The values used last, for keys whose values never change."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = Lock()

    def peek(self, key: Hashable) -> Any:
        """The value, or None if it would have to be loaded."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                known: T = self._entries[key]
                return known
        loaded = load()  # without the lock, so that one slow load holds up no other key
        with self._lock:
            self._entries[key] = loaded
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return loaded
