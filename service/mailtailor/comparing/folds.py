"""Which rows a plan trains and tests on, and which of them keep their label."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, StratifiedShuffleSplit
from sklearn.utils import resample

from mailtailor.comparing.plan import Plan, Validation
from mailtailor.errors import Invalid

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

FEWEST_OF_A_CLASS = 4


class Fold(NamedTuple):
    train: Rows
    test: Rows
    visible: Mask  # the rows of `train` that keep their label


def count_folds(plan: Plan, rows: int) -> int:
    counts = {Validation.HOLDOUT: 1, Validation.LEAVE_ONE_OUT: rows}
    return counts.get(plan.validation, plan.folds)


def split(plan: Plan, truth: Mask, labelled: float) -> Iterator[Fold]:
    """Folds in which the share `labelled` of each class, rounded up, keeps its label."""
    random = np.random.default_rng(plan.seed)
    for train, test in _splits(plan, truth):
        shown = []
        for label in (True, False):
            rows = np.unique(train[truth[train] == label])
            shown += random.permutation(rows)[: int(np.ceil(labelled * len(rows)))].tolist()
        if len(test):  # a bootstrap sample can draw every row
            yield Fold(train, test, np.isin(train, shown))


def check_classes(plan: Plan, truth: Mask, names: tuple[str, str]) -> None:
    fewest = FEWEST_OF_A_CLASS
    if plan.validation is Validation.K_FOLD:
        fewest = max(fewest, plan.folds)
    elif plan.validation is Validation.HOLDOUT:
        fewest = max(fewest, int(np.ceil(1 / min(plan.test_share, 1 - plan.test_share))))
    if min(truth.sum(), (~truth).sum()) < fewest:
        raise Invalid(
            f"This {plan.validation} validation needs at least {fewest} of each class, and "
            f"there are {truth.sum()} {names[0]} and {(~truth).sum()} {names[1]}."
        )


def _splits(plan: Plan, truth: Mask) -> Iterator[tuple[Rows, Rows]]:
    rows = np.arange(len(truth))
    match plan.validation:
        case Validation.HOLDOUT:
            once = StratifiedShuffleSplit(1, test_size=plan.test_share, random_state=plan.seed)
            yield from once.split(rows, truth)
        case Validation.K_FOLD:
            folds = StratifiedKFold(plan.folds, shuffle=True, random_state=plan.seed)
            yield from folds.split(rows, truth)
        case Validation.LEAVE_ONE_OUT:
            yield from LeaveOneOut().split(rows)
        case Validation.BOOTSTRAP:
            random = np.random.RandomState(plan.seed)
            for _ in range(plan.folds):
                drawn = resample(rows, stratify=truth, random_state=random)
                yield drawn, np.setdiff1d(rows, drawn)
