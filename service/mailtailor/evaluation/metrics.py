"""How well scores and verdicts agree with true labels. Spam is the positive class."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score, roc_curve

from mailtailor.errors import Invalid

RESAMPLES = 1000
MOST_ROC_POINTS = 400


@dataclass(frozen=True)
class RocPoint:
    """What happens if every score of at least `threshold` is called spam."""

    threshold: float
    ham_lost: float
    spam_caught: float


@dataclass(frozen=True)
class Confusion:
    """Only the verdict `spam` is positive. The unsure are also counted among the negatives."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    unsure_spam: int
    unsure_ham: int


@dataclass(frozen=True)
class Figures:
    """`precision` is null when nothing was called spam. On ham alone, so is all that needs spam."""

    auc: float | None
    gini: float | None
    precision: float | None
    recall: float | None
    specificity: float
    f1: float | None
    ham_lost: float
    caught_at_1pct: float | None
    caught_at_0_1pct: float | None


@dataclass(frozen=True)
class Quality(Figures):
    """`auc_interval` holds 95% of the AUCs of bootstrap resamples.

    `ham_lost_interval` is the exact binomial one at 95%.
    """

    auc_interval: tuple[float, float] | None
    ham_lost_interval: tuple[float, float]
    confusion: Confusion
    roc: list[RocPoint]


def measure(is_spam: ArrayLike, scores: ArrayLike, verdicts: Sequence[str]) -> Quality:
    truth, values = np.asarray(is_spam, bool), np.asarray(scores, float)
    spam, ham = int(truth.sum()), int((~truth).sum())
    if not spam or not ham:
        raise Invalid(f"An evaluation needs both classes, and this has {spam} spam and {ham} ham.")
    called, unsure = np.equal(verdicts, "spam"), np.equal(verdicts, "unsure")
    caught, lost = int(called[truth].sum()), int(called[~truth].sum())
    auc = float(roc_auc_score(truth, values))
    ham_lost, spam_caught, thresholds = roc_curve(truth, values, drop_intermediate=False)
    return Quality(
        auc=auc,
        gini=2 * auc - 1,
        precision=caught / (caught + lost) if caught + lost else None,
        recall=caught / spam,
        specificity=1 - lost / ham,
        f1=2 * caught / (spam + caught + lost),
        ham_lost=lost / ham,
        caught_at_1pct=float(spam_caught[ham_lost <= 0.01].max()),
        caught_at_0_1pct=float(spam_caught[ham_lost <= 0.001].max()),
        auc_interval=_auc_interval(values[truth], values[~truth]),
        ham_lost_interval=_share_interval(lost, ham),
        confusion=Confusion(
            caught,
            lost,
            spam - caught,
            ham - lost,
            *(int(unsure[c].sum()) for c in (truth, ~truth)),
        ),
        roc=_roc_points(thresholds, ham_lost, spam_caught),
    )


def measure_ham(verdicts: Sequence[str]) -> Quality:
    """Of wanted mail alone, which is all that most people can vouch for."""
    ham, lost = len(verdicts), verdicts.count("spam")
    return Quality(
        auc=None,
        gini=None,
        precision=None,
        recall=None,
        specificity=1 - lost / ham,
        f1=None,
        ham_lost=lost / ham,
        caught_at_1pct=None,
        caught_at_0_1pct=None,
        auc_interval=None,
        ham_lost_interval=_share_interval(lost, ham),
        confusion=Confusion(0, lost, 0, ham - lost, 0, verdicts.count("unsure")),
        roc=[],
    )


def mean_of(results: Sequence[Figures]) -> Figures:
    def mean(name: str) -> float | None:
        values = [value for result in results if (value := getattr(result, name)) is not None]
        return fmean(values) if values else None

    return Figures(**{field.name: mean(field.name) for field in fields(Figures)})  # type: ignore[arg-type]


def _share_interval(count: int, among: int) -> tuple[float, float]:
    low, high = binomtest(count, among).proportion_ci()
    return float(low), float(high)


def _auc_interval(spam: NDArray[np.float64], ham: NDArray[np.float64]) -> tuple[float, float]:
    """Each class is resampled by itself. Sorting once makes a resample cost only a sum."""
    spam, ham = np.sort(spam), np.sort(ham)
    below, not_above = np.searchsorted(ham, spam, "left"), np.searchsorted(ham, spam, "right")
    random = np.random.default_rng(0)
    aucs = []
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(
            random.integers(len(ham), size=len(ham)) + 1, minlength=len(ham) + 1
        )
        drawn_before = times_drawn.cumsum()
        picks = random.integers(len(spam), size=len(spam))
        beaten = (drawn_before[below[picks]] + drawn_before[not_above[picks]]) / 2
        aucs.append(beaten.mean() / len(ham))
    low, high = np.quantile(aucs, [0.025, 0.975]).tolist()
    return low, high


def _roc_points(
    thresholds: NDArray[np.float64], ham_lost: NDArray[np.float64], spam_caught: NDArray[np.float64]
) -> list[RocPoint]:
    thresholds[0] = np.nextafter(thresholds[1], np.inf)  # JSON has no infinity
    kept = np.arange(len(thresholds))
    if len(kept) > MOST_ROC_POINTS:
        # Even steps along the curve as it is drawn, with ham lost on a log scale.
        logs = np.log(np.maximum(ham_lost, ham_lost[ham_lost > 0][0] / 2))
        along = 1 - logs / logs[0] + spam_caught + kept / kept[-1]
        kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_ROC_POINTS)))
    return [
        RocPoint(*p) for p in np.column_stack([thresholds, ham_lost, spam_caught])[kept].tolist()
    ]
