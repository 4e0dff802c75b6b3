"""The two linear models that a mailbox teaches: what its ham is like, and what its spam is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tpn2._base import Floats, Mask
from tpn2.adaptive._examples import Examples, capped, document_frequency, idf
from tpn2.adaptive.base import fit_evidence
from tpn2.adaptive.linear import Linear, fit_linear
from tpn2.adaptive.parameters import Parameters

# Rows of known ham and of known spam; they bound the time.
PERSONAL_ROWS, CORRECTION_ROWS = (500, 4000), (8000, 4000)
FOLDS = 3
STREAM = 100  # a cluster this large goes on, and later mail won't meet a model that is new to it


@dataclass(frozen=True)
class PersonalProblem:
    """Everyone's spam against this user's ham. Whatever is unlike that ham looks like spam."""

    known: Examples
    mailbox: Examples
    rarity: Floats
    p: Parameters

    @classmethod
    def of(
        cls, known: Examples, mailbox: Examples, p: Parameters, random: np.random.RandomState
    ) -> Self:
        rarity = _rarity(known, mailbox, p) ** p.personal_idf_power
        known = known[known.sample_rows(*PERSONAL_ROWS, random)]
        known = known.times(p.known_ham_weight / known.class_weights()[0], 1)
        return cls(known, mailbox.times(p.own_ham_weight, 1), rarity, p)

    def fit(self) -> Linear:
        rows = self.known + self.mailbox
        scale = self.rarity * (np.abs(rows.log_count_ratio()) + self.p.ratio_floor)
        return fit_linear(rows.X, rows.signs, rows.weight, scale)

    def held_out_margins(self, cluster: NDArray[np.intp], random: np.random.RandomState) -> Floats:
        """Each message's margin under a model that saw nothing of its cluster."""
        folds = random.permutation(cluster.max() + 1)[cluster] % FOLDS
        stream = np.bincount(cluster)[cluster] > STREAM
        folds[stream] = random.randint(FOLDS, size=stream.sum())
        margins = np.zeros(len(folds))
        for fold in np.unique(folds):
            held = folds == fold
            model = replace(self, mailbox=self.mailbox[~held]).fit()
            margins[held] = model.margins(self.mailbox.X[held])
        return margins


def fit_correction(
    base: Linear,
    known: Examples,
    pooled: Mask,
    mailbox: Examples,
    scores: Floats,
    p: Parameters,
    random: np.random.RandomState,
) -> Linear:
    """What to add to the base model for this site's spam, leaving other mail as it is."""
    local = document_frequency(mailbox.X) + document_frequency(known.X[pooled]) > 0
    sample = known.sample_rows(*CORRECTION_ROWS, random)
    rows = known[sample] + mailbox.times(p.own_ham_weight, p.own_spam_weight)
    # A doubtful guess is lifted only a little, since it may be a notice of a new kind.
    lift = np.append(p.pool_lift * (pooled & known.spam)[sample], np.clip(scores, 0, 1))
    residuals = lift * (p.spam_target - base.margins(rows.X))
    # Or years of spam would outweigh the known ham, and the words of any notice would turn spammy.
    rows.weight[lift > 0] = capped(rows.weight[lift > 0], p.lifted_spam_cap)
    return fit_evidence(rows, residuals, local * _rarity(known, mailbox, p), p, intercept=False)


def _rarity(known: Examples, mailbox: Examples, p: Parameters) -> Floats:
    rare_enough = document_frequency(mailbox.X) < p.everywhere * len(mailbox.spam)
    return np.asarray(rare_enough * idf(known.X, mailbox.X))
