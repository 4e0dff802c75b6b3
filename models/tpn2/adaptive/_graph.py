"""Each message of a mailbox, linked to those most like it."""

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.csgraph import connected_components

from tpn2._base import Floats, Mask, Matrix
from tpn2.adaptive._examples import document_frequency
from tpn2.adaptive.parameters import Parameters

ROWS_AT_ONCE = 128  # bounds the dense table of cosines


class Graph:
    """Known spam takes part as anchors, or a stray spam would have only ham for neighbours.

    `cluster` numbers the groups of very similar messages. Rows must have unit length.
    """

    def __init__(self, X: Matrix, anchors: Matrix, p: Parameters) -> None:
        size, self._p = X.shape[0], p
        nearest = _nearest(X, vstack([X, anchors], format="csr"), p.neighbours)
        inner = nearest[:, :size]
        self.cluster = connected_components(inner > p.same_cluster, directed=False)[1]
        inner += inner.T
        to_anchors = nearest[:, size:].sum(axis=1)
        degree = np.maximum(inner.sum(axis=1) + to_anchors, 1e-9)
        self._steps = diags_array(1 / degree) @ inner
        self._from_anchors = p.anchor_score * to_anchors / degree

    def smooth(self, scores: Floats) -> Floats:
        """Each score, drawn towards those of its neighbours."""
        smoothed = scores
        for _ in range(10):
            around = self._steps @ smoothed + self._from_anchors
            smoothed = (1 - self._p.smoothing) * scores + self._p.smoothing * around
        return smoothed

    def spread(self, values: Floats, sources: Mask) -> Floats:
        """The mean value of the first source that a random walk meets, 0 if it meets none."""
        spread = values
        for _ in range(100):
            spread = np.where(sources, values, self._p.label_reach * (self._steps @ spread))
        return spread


def _nearest(X: Matrix, candidates: Matrix, neighbours: int) -> Matrix:
    """The cosines of each row's nearest candidates, of which X itself comes first."""
    count = min(neighbours, candidates.shape[0] - 1)
    candidates = candidates.astype(np.float32).tocsc()
    places, cosines = [], []
    for start in range(0, X.shape[0], ROWS_AT_ONCE):
        rows = X[start : start + ROWS_AT_ONCE]
        words = np.flatnonzero(document_frequency(rows))
        block = (candidates[:, words] @ rows[:, words].T.astype(np.float32).toarray()).T.copy()
        np.fill_diagonal(block[:, start:], -1)
        places.append(np.argpartition(block, -count)[:, -count:].copy())
        cosines.append(np.take_along_axis(block, places[-1], axis=1))
    starts = np.arange(X.shape[0] + 1) * count
    parts = np.concatenate(cosines, axis=None), np.concatenate(places, axis=None), starts
    return csr_array(parts, shape=(X.shape[0], candidates.shape[0]), dtype=float)
