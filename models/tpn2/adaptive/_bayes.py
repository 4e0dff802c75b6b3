"""Naive Bayes that learns from a mailbox's guessed labels without confirming its own guesses."""

import numpy as np
from numpy.typing import NDArray

from tpn2._base import Floats, Matrix
from tpn2.adaptive._examples import Examples
from tpn2.adaptive.parameters import Parameters


class HeldOutBayes:
    """Judges each message by the known mail and by all clusters of the mailbox but its own."""

    def __init__(
        self, known: Examples, X: Matrix, cluster: NDArray[np.intp], weight: Floats, p: Parameters
    ) -> None:
        counts, reliability = known.word_counts(), known.class_reliability(p.few_known)
        self._own_share = 1 - reliability * (1 - np.array(p.own_share))
        self._half_at = reliability * p.own_half_at
        self._prior = p.prior_count / (counts.sum() + X.sum() + 1)
        self._X, self._weight = X, weight
        # These have one entry for each word of each message.
        self._known = counts[:, X.indices] / (counts.sum(axis=1, keepdims=True) + 1)
        self._row = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
        pairs = cluster[self._row].astype(np.int64) * X.shape[1] + X.indices
        self._cluster_word = np.unique(pairs, return_inverse=True)[1]

    def scores(self, as_ham: Floats, as_spam: Floats) -> Floats:
        """The mean log ratio of each message's words, given how far each counts as either class.

        Spam is set against whichever ham explains a message better, the user's or the known ham.
        Otherwise every kind of mail that is new to the mailbox would drift to spam.
        """
        spam, own_ham = self._chances(1, as_spam), self._chances(0, as_ham)
        known_ham = self._known[0] + self._prior
        return np.minimum(self._mean_log(spam / own_ham), self._mean_log(spam / known_ham))

    def _mean_log(self, ratios: Floats) -> Floats:
        sums = np.bincount(self._row, self._X.data * np.log(ratios), self._X.shape[0])
        return np.asarray(sums / np.maximum(self._X.sum(axis=1), 1e-9))

    def _chances(self, side: int, membership: Floats) -> Floats:
        weight = membership * self._weight
        counts = weight @ self._X
        in_cluster = np.bincount(self._cluster_word, weight[self._row] * self._X.data)
        elsewhere = np.maximum(counts[self._X.indices] - in_cluster[self._cluster_word], 0)
        share = self._own_share[side] * weight.sum() / (weight.sum() + self._half_at[side])
        own = elsewhere / (counts.sum() + 1e-9)
        return np.asarray(share * own + (1 - share) * self._known[side] + self._prior)
