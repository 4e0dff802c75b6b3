"""The models that are served, whichever method made them. A higher margin is spammier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import Bag
from mailtailor.scoring.linear import Batch, Linear
from tpn2.adaptive import milder


@dataclass(frozen=True, eq=False)
class Thresholds:
    ham_below: float
    # A spam threshold of ham_margins[i] is expected to lose the share ham_losses[i] of the ham.
    ham_losses: NDArray[np.float64]  # rising
    ham_margins: NDArray[np.float64]  # falling

    def spam_above(self, max_ham_lost: float) -> float:
        return float(np.interp(np.log(max_ham_lost), np.log(self.ham_losses), self.ham_margins))


@dataclass(frozen=True, eq=False)
class LinearModel:
    linear: Linear
    thresholds: Thresholds
    is_base: bool = False

    def margins(self, bags: Sequence[Bag]) -> NDArray[np.float64]:
        return self.linear.margins(Batch.of(bags))

    def terms(self, bag: Bag) -> NDArray[np.float64]:
        """What each of the bag's features adds to its margin, and last what the intercept does."""
        return self.linear.terms(bag)


@dataclass(frozen=True, eq=False)
class AdaptedModel:
    """Two opinions that must both say spam: the personal one, and the corrected base model."""

    personal: Linear
    correction: Linear
    base: Linear  # shared with other users' models, and stored once
    leak: float
    support: float
    unsure_width: float
    thresholds: Thresholds
    is_base = False

    def margins(self, bags: Sequence[Bag]) -> NDArray[np.float64]:
        batch = Batch.of(bags)
        evidence = self.base.margins(batch) + self.correction.margins(batch)
        personal = self.personal.margins(batch)
        return milder(personal, evidence, self.leak, self.support) + self.unsure_width

    def terms(self, bag: Bag) -> NDArray[np.float64]:
        """Those of the opinion that decides."""
        personal = self.personal.terms(bag)
        evidence = self.base.terms(bag) + self.correction.terms(bag)
        if evidence.sum() < 0:
            evidence *= self.leak
        else:
            personal += self.support * evidence
        terms = min(personal, evidence, key=np.sum)
        terms[-1] += self.unsure_width
        return terms


Model = LinearModel | AdaptedModel
