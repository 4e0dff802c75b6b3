"""A linear function of a message's features, of which every model is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mailtailor.features.document import Bag
from tpn2.adaptive import familiarity


class Batch(NamedTuple):
    """The features of several messages, end to end."""

    features: NDArray[np.int64]
    rows: NDArray[np.intp]  # the message of each
    size: int

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> Self:
        features = np.concatenate([np.empty(0, np.int64), *(bag.features for bag in bags)])
        return cls(
            features, np.arange(len(bags)).repeat([len(b.features) for b in bags]), len(bags)
        )

    def sums(self, values: NDArray[np.generic] | None) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self.rows, values, self.size))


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
            margins *= familiarity(batch.sums(scales > 0), batch.sums(None))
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
        places = self.features[:-1].searchsorted(features)
        known = self.features[places] == features
        scales = np.where(known, self.scales[places], np.float64(self.unknown_scale))
        return self.weights[places] * known, scales
