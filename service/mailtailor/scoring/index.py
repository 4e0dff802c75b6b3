"""Finding features in a sorted list."""

import numpy as np
from numpy.typing import NDArray

SLOTS_OF_A_FEATURE = 6


class Index:
    """By binary search at first, and by a hash table once it has been asked enough to pay for one.

    A slot holds the place of the one feature that falls into it. Where several do, as for about
    one feature in seven, it says to search after all.
    """

    def __init__(self, features: NDArray[np.int64]) -> None:
        self._features, self._but_last = features, features[:-1]
        self._crowded = len(features)
        self._slots: NDArray[np.unsignedinteger] | None = None
        self._asked = 0

    def places(self, features: NDArray[np.int64]) -> NDArray[np.intp]:
        """Where each is, and some place for those that are missing."""
        if self._slots is None:
            self._asked += len(features)
            if self._asked > len(self._features) // 2:
                self._slots = self._table()
            return self._but_last.searchsorted(features)
        places = self._slots.take(features % len(self._slots)).astype(np.intp)
        (unsettled,) = (places == self._crowded).nonzero()
        places[unsettled] = self._but_last.searchsorted(features[unsettled])
        return places

    def _table(self) -> NDArray[np.unsignedinteger]:
        # An odd size, or a word would share its slot with the same word in another namespace.
        size = SLOTS_OF_A_FEATURE * len(self._features) + 1
        table = np.zeros(size, np.min_scalar_type(self._crowded))
        slots, places = self._features % size, np.arange(len(self._features))
        table[slots] = places
        table[slots[table[slots] != places]] = self._crowded
        return table
