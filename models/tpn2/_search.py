"""Choosing parameters from positive and unlabelled rows alone."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from tpn2._base import Floats, Mask, Matrix, Seed
from tpn2.metrics import pu_f_score

FOLDS = 3


def coarse_to_fine(
    score: Callable[..., float],
    ranges: Sequence[tuple[float, float]],
    *,
    points: int,
    refinements: int = 2,
) -> list[float]:
    """The arguments, one from each range, for which `score` is greatest.

    A grid of `points` a side comes first. Each refinement halves the step and tries the best
    point's neighbours along each axis. Of equal scores, the one nearest the middle wins.
    """
    low, high = np.array(ranges, dtype=np.float64).T
    step = 2**refinements
    last = (points - 1) * step
    scores: dict[tuple[int, ...], float] = {}

    def arguments(point: tuple[int, ...]) -> list[float]:
        return [float(value) for value in low + (high - low) * point / last]

    def best_after(candidates: list[tuple[int, ...]]) -> tuple[int, ...]:
        for point in candidates:
            if point not in scores and all(0 <= place <= last for place in point):
                scores[point] = score(*arguments(point))
        return max(scores, key=lambda at: (scores[at], -sum(abs(2 * i - last) for i in at)))

    axes = [range(0, last + 1, step) if start < end else [0] for start, end in ranges]
    best = best_after(list(product(*axes)))
    moves = np.eye(len(ranges), dtype=int)[low < high]
    while step := step // 2:
        best = best_after([tuple(best + step * move) for move in (*moves, *-moves)])
    return arguments(best)


class HeldOut:
    """Folds on which to compare learners by `pu_f_score`, the same for all of them."""

    def __init__(self, X: Matrix, positive: Mask, weight: Floats, random_state: Seed) -> None:
        rows = np.flatnonzero(weight)
        self.X, self.positive, self.weight = X[rows], positive[rows], weight[rows]
        folds = min(FOLDS, int(np.bincount(self.positive).min()))
        if folds > 1:
            splitter = StratifiedKFold(folds, shuffle=True, random_state=random_state)
            self.splits = list(splitter.split(self.X, self.positive))
        else:  # A lone positive or unlabelled row cannot be spared from training.
            self.splits = [(slice(None), slice(None))]

    def score(self, fit: Callable[[Matrix, Mask, Floats], Any]) -> float:
        called = np.zeros_like(self.positive)
        for train, test in self.splits:
            model = fit(self.X[train], self.positive[train], self.weight[train])
            called[test] = model.predict(self.X[test])
        return pu_f_score(self.positive, called, sample_weight=self.weight)
