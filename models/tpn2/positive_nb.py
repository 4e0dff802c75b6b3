"""Naive Bayes on numeric and nominal features, learnt from positive and unlabelled rows."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from tpn2._base import Floats, Mask, Matrix, Seed
from tpn2._densities import Mixture, Moments, Tally, columns, kernel_densities
from tpn2._positive_bayes import BasePositiveNB
from tpn2.multinomial import subtract_counts
from tpn2.priors import Prior

GRID_POINTS = 64
LEAST_VARIANCE = 1e-12  # for a feature that is constant throughout


class PositiveNB(BasePositiveNB):
    """Naive Bayes without negative examples, for numeric and nominal features.

    For each feature, with p(x|1) taken from the positives and p(x) from the unlabelled rows::

        p(x|0) = max(0, p(x) - pi p(x|1)) / Z

    where Z makes it a distribution again.

    Parameters
    ----------
    prior : float in (0, 1) or {"naive", "iterative", "search", "combined"}, default="iterative"
        pi, the share of positives among the unlabelled rows, or a way to estimate it.
    density : {"gaussian", "kernel"}, default="gaussian"
        A numeric feature is one Gaussian, or a Gaussian kernel on each training value.
    nominal_features : sequence of int, default=None
        The columns whose values are codes of categories. An unseen code changes no score.
    alpha : float, default=1.0
        Keeps p(x|0) above 0. It is the count added to each category, and for a numeric feature
        the number of rows drawn from p(x) that are added to the negatives.
    bandwidth : float, default=1.0
        Kernels over n rows are ``bandwidth / sqrt(n)`` wide, so standardise the features.
    var_smoothing : float, default=0.01
        The share of a feature's variance that is added to that of both its Gaussians.
    forgetting : float in [0, 1), default=0.0
        The share of all earlier rows' weight that each `partial_fit` discards.
    random_state : int, RandomState or None, default=None
        Seeds the folds on which a prior is searched.

    Attributes
    ----------
    prior_ : float
    intercept_ : ndarray of shape (1,)
        The log-odds of `prior_`.

    Examples
    --------
    >>> X = [[4.9], [5.1], [5.0], [0.9], [1.0], [1.1]]
    >>> PositiveNB(prior=0.25).fit(X, [1, 1, 0, 0, 0, 0]).predict(X).tolist()
    [1, 1, 1, 0, 0, 0]
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BasePositiveNB._parameter_constraints,
        "density": [StrOptions({"gaussian", "kernel"})],
        "nominal_features": ["array-like", None],
        "bandwidth": [Interval(Real, 0, None, closed="neither")],
        "var_smoothing": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        prior: Prior = "iterative",
        *,
        density: Literal["gaussian", "kernel"] = "gaussian",
        nominal_features: Sequence[int] | None = None,
        alpha: float = 1.0,
        bandwidth: float = 1.0,
        var_smoothing: float = 0.01,
        forgetting: float = 0.0,
        random_state: Seed = None,
    ) -> None:
        self.prior = prior
        self.density = density
        self.nominal_features = nominal_features
        self.alpha = alpha
        self.bandwidth = bandwidth
        self.var_smoothing = var_smoothing
        self.forgetting = forgetting
        self.random_state = random_state

    def _start(self) -> None:
        self._nominal = np.zeros(self.n_features_in_, dtype=bool)
        if self.nominal_features is not None:
            try:
                self._nominal[list(self.nominal_features)] = True
            except IndexError as error:
                raise ValueError(f"nominal_features must name columns of X: {error}") from None
        tallied = self._nominal | (self.density == "kernel")
        self._samples: list[tuple[Any, Any]] = [
            (Tally(), Tally()) if tally else (Moments(), Moments()) for tally in tallied
        ]

    def _count(self, X: Matrix, positive: Mask, weight: Floats) -> None:
        for values, (in_p, in_u) in zip(columns(X), self._samples, strict=True):
            in_p.add(values[positive], weight[positive], 1 - self.forgetting)
            in_u.add(values[~positive], weight[~positive], 1 - self.forgetting)

    def _subtract(self, prior: float) -> None:
        self._ratios: list[Callable[[Floats], Floats]] = []
        for nominal, (in_p, in_u) in zip(self._nominal, self._samples, strict=True):
            if not (in_p.total and in_u.total):
                self._ratios.append(np.zeros_like)  # no evidence until both kinds have come
            elif nominal:
                self._ratios.append(_NominalRatio(in_p, in_u, prior, self.alpha))
            else:
                floor = self.alpha / (self.alpha + (1 - prior) * in_u.total)
                self._ratios.append(_NumericRatio(*self._densities(in_p, in_u), prior, floor))

    def _densities(self, in_p: Any, in_u: Any) -> tuple[Mixture, Mixture]:
        if isinstance(in_p, Tally):
            positive, unlabelled = kernel_densities([in_p, in_u], self.bandwidth)
            return positive, unlabelled
        variance = (in_p.variance + in_u.variance) / 2 + (in_p.mean - in_u.mean) ** 2 / 4
        extra = self.var_smoothing * variance + LEAST_VARIANCE
        return in_p.gaussian(extra), in_u.gaussian(extra)

    def _log_ratio(self, X: Matrix) -> Floats:
        terms = (ratio(values) for ratio, values in zip(self._ratios, columns(X), strict=True))
        return sum(terms, np.zeros(X.shape[0]))


class _NominalRatio:
    """log p(x|1) - log p(x|0) of a nominal feature."""

    def __init__(self, in_p: Tally, in_u: Tally, prior: float, alpha: float) -> None:
        self.codes = np.union1d(in_p.values, in_u.values)
        counts = in_p.weights_of(self.codes), in_u.weights_of(self.codes)
        self.ratios = np.subtract(*subtract_counts(*counts, prior, alpha))

    def __call__(self, x: Floats) -> Floats:
        places = np.searchsorted(self.codes, x).clip(max=len(self.codes) - 1)
        return np.where(self.codes[places] == x, self.ratios[places], 0)


class _NumericRatio:
    """log p(x|1) - log p(x|0) of a numeric feature. A share `floor` of p(x|0) is p(x)."""

    def __init__(self, positive: Mixture, unlabelled: Mixture, prior: float, floor: float) -> None:
        self.positive, self.unlabelled, self.prior, self.floor = positive, unlabelled, prior, floor
        # Summing exact masses between grid points misses no peak, however narrow.
        edges = np.union1d(positive.grid(GRID_POINTS), unlabelled.grid(GRID_POINTS))
        remainder = unlabelled.cdf(edges) - prior * positive.cdf(edges)
        self.z = np.diff(remainder, prepend=0, append=1 - prior).clip(min=0).sum()

    def __call__(self, x: Floats) -> Floats:
        # Both classes are taken relative to p(x), which keeps the far tails finite.
        positive = self.positive.log_pdf(x) - self.unlabelled.log_pdf(x)
        remainder = -np.expm1(np.minimum(0, np.log(self.prior) + positive))
        return np.asarray(positive - np.log((1 - self.floor) * remainder / self.z + self.floor))
