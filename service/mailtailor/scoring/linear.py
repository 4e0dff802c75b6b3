"""A linear function of a message's features, of which every model is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mailtailor.features.document import FEATURE_BITS, Bag
from mailtailor.features.hashing import runs
from mailtailor.scoring.index import Index
from tpn2.adaptive import familiarity

NUMBERS = ("intercept", "unknown_scale", "padding")  # of a `Linear`, in order

_ROW_BITS = 63 - FEATURE_BITS


class Batch(NamedTuple):
    """Which features several messages have. Each is looked up once, however many have it."""

    features: NDArray[np.int64]  # sorted and distinct
    counts: NDArray[np.intp] | None  # how many have each; none if there is only one message
    rows: NDArray[np.int64]  # the messages that have the first, then the second, and so on
    size: int

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> Self:
        if len(bags) == 1:
            return cls(bags[0].features, None, np.zeros(len(bags[0].features), np.int64), 1)
        keys = np.concatenate([np.empty(0, np.int64), *(bag.features for bag in bags)]) << _ROW_BITS
        keys |= np.arange(len(bags)).repeat([len(bag.features) for bag in bags])
        keys.sort()
        features, counts = runs(keys >> _ROW_BITS)
        return cls(features, counts, keys & ((1 << _ROW_BITS) - 1), len(bags))

    def sums(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """For each message, over its features."""
        spread = values if self.counts is None else values.repeat(self.counts)
        return np.asarray(np.bincount(self.rows, spread, self.size))


@dataclass(frozen=True, eq=False)
class Linear:
    """margin = weights . z / sqrt(z . z + padding) + intercept, where z = presence * scales.

    With `shrinks_unknown`, that margin shrinks towards 0 for a message of mostly unlisted features.
    Only models of format 1 do that.
    """

    features: NDArray[np.int64]  # sorted and distinct
    weights: NDArray[np.float32]
    scales: NDArray[np.float32]
    intercept: float
    unknown_scale: float = 0.0  # of a feature that is not listed; its weight is 0
    padding: float = 0.0
    shrinks_unknown: bool = False

    def margins(self, batch: Batch) -> NDArray[np.float64]:
        weights, scales = self.look_up(batch.features)
        lengths = np.sqrt(batch.sums(scales * scales) + self.padding)
        margins = batch.sums(weights * scales) / np.maximum(lengths, 1e-30) + self.intercept
        if self.shrinks_unknown:
            margins *= familiarity(batch.sums(scales > 0), batch.sums(np.ones(len(scales))))
        return margins

    def terms(self, bag: Bag) -> NDArray[np.float64]:
        """What each of the bag's features adds to its margin, and last what the intercept does."""
        weights, scales = self.look_up(bag.features)
        length = float(np.sqrt(scales @ scales + self.padding)) or 1
        terms = np.append(weights * scales / length, self.intercept)
        if self.shrinks_unknown:
            terms *= familiarity(np.count_nonzero(scales), len(scales))
        return terms

    def pruned(self, most: int, importance: ArrayLike = 1.0) -> Self:
        """With only the most telling features."""
        force = np.abs(self.weights * self.scales) * importance
        kept = np.sort(np.argsort(-force, kind="stable")[:most])
        kept = kept[(force[kept] > 0) | (self.scales[kept] != self.unknown_scale)]
        return replace(
            self, features=self.features[kept], weights=self.weights[kept], scales=self.scales[kept]
        )

    def look_up(
        self, features: NDArray[np.int64]
    ) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
        """The weight and the scale of each."""
        if not len(self.features):
            return np.zeros(len(features), np.float32), np.full(len(features), self.unknown_scale)
        places = self._index.places(features)
        known = self.features[places] == features
        scales = np.where(known, self.scales[places].astype(float), self.unknown_scale)
        return self.weights[places] * known, scales

    @cached_property
    def _index(self) -> Index:
        return Index(self.features)
