"""Naive Bayes that learns from a mailbox's guessed labels without confirming its own guesses."""

import numpy as np
from numpy.typing import NDArray

from tpn2._base import Floats, Matrix
from tpn2.adaptive._examples import Examples

# For ham and for spam: the most that the mailbox's words count beside the known mail's, and the
# number of messages at which they count half of that. Ham is personal; spam is much alike. The
# imbalance also makes a doubtful cluster drift to ham, which is the cheaper mistake.
OWN_PART = np.array([0.98, 0.55])
HALF_AT = np.array([30, 150])
PRIOR_COUNT = 9  # a word must be seen about this often before it leans far to either side


class HeldOutBayes:
    """Judges each message by the known mail and by all families of the mailbox but its own."""

    def __init__(
        self, known: Examples, X: Matrix, family: NDArray[np.intp], weight: Floats
    ) -> None:
        counts = known.word_counts()
        say = known.say()
        self._own_part, self._half_at = 1 - say * (1 - OWN_PART), say * HALF_AT
        self._prior = PRIOR_COUNT / (counts.sum() + X.sum() + 1)
        self._X, self._weight = X, weight
        # These have one entry for each word of each message.
        self._known = counts[:, X.indices] / (counts.sum(axis=1, keepdims=True) + 1)
        self._row = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
        pairs = family[self._row].astype(np.int64) * X.shape[1] + X.indices
        self._family_word = np.unique(pairs, return_inverse=True)[1]

    def scores(self, as_ham: Floats, as_spam: Floats) -> Floats:
        """The mean log ratio of each message's words, given how far each counts as either class."""
        ratio = self._chances(1, as_spam) / self._chances(0, as_ham)
        sums = np.bincount(self._row, self._X.data * np.log(ratio), self._X.shape[0])
        return np.asarray(sums / np.maximum(self._X.sum(axis=1), 1e-9))

    def _chances(self, side: int, membership: Floats) -> Floats:
        weight = membership * self._weight
        counts = weight @ self._X
        in_family = np.bincount(self._family_word, weight[self._row] * self._X.data)
        elsewhere = np.maximum(counts[self._X.indices] - in_family[self._family_word], 0)
        part = self._own_part[side] * weight.sum() / (weight.sum() + self._half_at[side])
        own = elsewhere / (counts.sum() + 1e-9)
        return np.asarray(part * own + (1 - part) * self._known[side] + self._prior)
