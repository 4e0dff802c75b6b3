"""Four ways to estimate the share of positives among the unlabelled rows."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.base import clone

from tpn2._base import Floats, Mask, Matrix
from tpn2._search import HeldOut, coarse_to_fine

Prior: TypeAlias = float | Literal["naive", "iterative", "search", "combined"]

PRIOR_RANGE = (0.01, 0.99)
NO_POSITIVES = 1e-12  # a prior that subtracts nothing from U
MOST_MOVES = 20
COMBINED_REACH = 0.1


def naive(learner: Any, X: Matrix, positive: Mask, weight: Floats) -> float:
    """Take all of U as negative, and count how much of U is called positive even so."""
    return _share(_likely_positives(learner, X, positive, weight), positive, weight)


def iterative(learner: Any, X: Matrix, positive: Mask, weight: Floats) -> float:
    """Move what is called positive from U to P until nothing moves, and count what moved."""
    found = positive
    for _ in range(MOST_MOVES):
        grown = found | _likely_positives(learner, X, found, weight)
        if not weight[grown & ~found].any() or not weight[~grown].any():
            break
        found = grown
    return _share(grown, positive, weight)


def search(
    learner: Any,
    X: Matrix,
    positive: Mask,
    weight: Floats,
    within: tuple[float, float] = PRIOR_RANGE,
) -> float:
    """The prior whose classifier has the best `pu_f_score` on held-out rows."""
    held_out = HeldOut(X, positive, weight, learner.random_state)
    (best,) = coarse_to_fine(
        lambda prior: held_out.score(partial(_fit, learner, prior)), [within], points=5
    )
    return best


def combined(learner: Any, X: Matrix, positive: Mask, weight: Floats) -> float:
    """Search only around the iterative estimate."""
    centre = iterative(learner, X, positive, weight)
    within = clip_prior(centre - COMBINED_REACH), clip_prior(centre + COMBINED_REACH)
    return search(learner, X, positive, weight, within)


ESTIMATORS: dict[str, Callable[[Any, Matrix, Mask, Floats], float]] = {
    "naive": naive,
    "iterative": iterative,
    "search": search,
    "combined": combined,
}


def clip_prior(share: float) -> float:
    return float(np.clip(share, *PRIOR_RANGE))


def _fit(learner: Any, prior: float, X: Matrix, positive: Mask, weight: Floats) -> Any:
    return clone(learner).set_params(prior=prior).fit(X, positive, weight)


def _likely_positives(learner: Any, X: Matrix, positive: Mask, weight: Floats) -> Mask:
    """What ordinary naive Bayes calls positive, given P as one class and U as the other."""
    model = _fit(learner, NO_POSITIVES, X, positive, weight)
    odds = weight[positive].sum() / weight[~positive].sum()
    return np.asarray(model.decision_function(X) - model.intercept_ + np.log(odds) > 0)


def _share(called: Mask, positive: Mask, weight: Floats) -> float:
    return clip_prior(np.average(called[~positive], weights=weight[~positive]))
