"""The one kind of model that is stored and served, whichever method made it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mailtailor.features.document import Bag
from tpn2.adaptive import familiarity

FORMAT = 1
MOST_FEATURES = 45_000  # keeps a stored model under 500 KB


@dataclass(frozen=True, eq=False)
class LinearModel:
    """margin = weights . normalize(presence * scales) + intercept; higher is spammier.

    With `shrinks_unknown`, that margin shrinks towards 0 for a message of mostly unlisted features.
    """

    features: NDArray[np.int64]  # sorted and distinct
    weights: NDArray[np.float32]
    scales: NDArray[np.float32]
    unknown_scale: float  # of a feature that is not listed; its weight is 0
    intercept: float
    ham_below: float
    # A spam threshold of ham_margins[i] is expected to lose the share ham_losses[i] of the ham.
    ham_losses: NDArray[np.float64]  # rising
    ham_margins: NDArray[np.float64]  # falling
    shrinks_unknown: bool = False

    def margins(self, bags: Sequence[Bag]) -> NDArray[np.float64]:
        if not bags:
            return np.empty(0)
        weights, scales = self._look_up(np.concatenate([bag.features for bag in bags]))
        sizes = [len(bag.features) for bag in bags]
        rows = np.repeat(np.arange(len(bags)), sizes)
        sums = np.bincount(rows, weights * scales, len(bags))
        lengths = np.sqrt(np.bincount(rows, scales * scales, len(bags)))
        margins = sums / np.where(lengths > 0, lengths, 1) + self.intercept
        return margins * self._trust(np.bincount(rows, scales > 0, len(bags)), sizes)

    def terms(self, bag: Bag) -> tuple[NDArray[np.float64], float]:
        """What each of the bag's features adds to its margin, and what the intercept does."""
        weights, scales = self._look_up(bag.features)
        trust = float(self._trust(np.count_nonzero(scales), len(scales)))
        length = float(np.linalg.norm(scales)) or 1
        return trust * weights * scales / length, trust * float(self.intercept)

    def spam_above(self, max_ham_lost: float) -> float:
        return float(np.interp(np.log(max_ham_lost), np.log(self.ham_losses), self.ham_margins))

    def pruned(self) -> Self:
        """Without all but the most telling features."""
        force = np.abs(self.weights * self.scales)
        kept = np.sort(np.argsort(-force, kind="stable")[:MOST_FEATURES])
        kept = kept[(force[kept] > 0) | (self.scales[kept] != self.unknown_scale)]
        return replace(
            self, features=self.features[kept], weights=self.weights[kept], scales=self.scales[kept]
        )

    def to_bytes(self) -> bytes:
        arrays = {_stored_name(f.name): getattr(self, f.name) for f in fields(self)}
        arrays["features"] = np.diff(self.features, prepend=0)  # gaps compress better
        file = io.BytesIO()
        np.savez_compressed(file, format=FORMAT, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        with np.load(io.BytesIO(blob), allow_pickle=False) as stored:
            if stored["format"] != FORMAT:
                raise ValueError(f"model format {stored['format']} needs a newer mailtailor")
            arrays = {f.name: stored[_stored_name(f.name)][()] for f in fields(cls)}
        arrays["features"] = np.cumsum(arrays["features"])
        return cls(**arrays)

    def check(self) -> None:
        """Raise ValueError unless this can score. For a model that comes from outside."""
        words = self.features, self.weights, self.scales
        curve = self.ham_losses, self.ham_margins
        numbers = self.unknown_scale, self.intercept, self.ham_below, self.shrinks_unknown
        if not (
            all(np.isfinite(part).all() for part in (*words, *curve, *numbers))
            and all(part.shape == (len(self.features),) for part in words)
            and all(part.shape == (max(len(self.ham_losses), 1),) for part in curve)
            and not any(map(np.ndim, numbers))
            and (np.diff(self.features) > 0).all()
            and (self.ham_losses > 0).all()
        ):
            raise ValueError("the model's arrays don't fit together")

    def _trust(self, listed: ArrayLike, features: ArrayLike) -> NDArray[np.float64] | float:
        return familiarity(listed, features) if self.shrinks_unknown else 1.0

    def _look_up(
        self, features: NDArray[np.int64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        if not len(self.features):
            return np.zeros(len(features)), np.full(len(features), self.unknown_scale)
        places = np.searchsorted(self.features[:-1], features)
        known = self.features[places] == features
        weights = np.where(known, self.weights[places], 0)
        scales = np.where(known, self.scales[places], self.unknown_scale)
        return weights.astype(np.float64), scales.astype(np.float64)


def _stored_name(field: str) -> str:
    return "wary" if field == "shrinks_unknown" else field
