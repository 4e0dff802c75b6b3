"""How a comparison is run: its folds, the labels left visible, and what is searched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import LeaveOneOut, StratifiedKFold, StratifiedShuffleSplit
from sklearn.utils import resample

from mailtailor.errors import Invalid

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]

FEWEST_OF_A_CLASS = 4


class Validation(StrEnum):
    HOLDOUT = "holdout"
    K_FOLD = "k-fold"
    LEAVE_ONE_OUT = "leave-one-out"
    BOOTSTRAP = "bootstrap"


class Selection(StrEnum):
    FILTER = "filter"
    WRAPPER = "wrapper"
    SVM_RFE = "svm-rfe"


class Kernel(StrEnum):
    LINEAR = "linear"
    POLY = "poly"
    RBF = "rbf"
    SIGMOID = "sigmoid"


class SvmSetting(NamedTuple):
    kernel: Kernel
    C: float

    def __str__(self) -> str:
        return f"{self.kernel}, C={self.C:g}"


class Fold(NamedTuple):
    train: Rows
    test: Rows
    visible: Mask  # the rows of `train` that keep their label


@dataclass(frozen=True)
class Plan:
    validation: Validation = Validation.HOLDOUT
    folds: int = 5  # also the number of bootstrap samples
    test_share: float = 0.3
    labelled: float | None = None
    selection: Selection | None = None
    keep: int | None = None
    kernels: Sequence[Kernel] = ()
    costs: Sequence[float] = ()
    params: Mapping[str, str] = field(default_factory=dict)
    max_ham_lost: float = 0.005
    max_minutes: float = 60
    seed: int = 0

    @property
    def svm_settings(self) -> list[SvmSetting]:
        """Empty if each method is to use its own SVM."""
        if not self.kernels and not self.costs:
            return []
        pairs = product(self.kernels or [Kernel.LINEAR], self.costs or [1.0])
        return [SvmSetting(*pair) for pair in dict.fromkeys(pairs)]

    def count_folds(self, rows: int) -> int:
        counts = {Validation.HOLDOUT: 1, Validation.LEAVE_ONE_OUT: rows}
        return counts.get(self.validation, self.folds)

    def split(self, truth: Mask, labelled: float) -> Iterator[Fold]:
        """Folds in which the share `labelled` of each class, rounded up, keeps its label."""
        random = np.random.default_rng(self.seed)
        for train, test in self._splits(truth):
            shown = []
            for label in (True, False):
                rows = np.unique(train[truth[train] == label])
                shown += random.permutation(rows)[: int(np.ceil(labelled * len(rows)))].tolist()
            if len(test):  # a bootstrap sample can draw every row
                yield Fold(train, test, np.isin(train, shown))

    def check_classes(self, truth: Mask, names: tuple[str, str]) -> None:
        fewest = FEWEST_OF_A_CLASS
        if self.validation is Validation.K_FOLD:
            fewest = max(fewest, self.folds)
        elif self.validation is Validation.HOLDOUT:
            fewest = max(fewest, int(np.ceil(1 / min(self.test_share, 1 - self.test_share))))
        if min(truth.sum(), (~truth).sum()) < fewest:
            raise Invalid(
                f"This {self.validation} validation needs at least {fewest} of each class, and "
                f"there are {truth.sum()} {names[0]} and {(~truth).sum()} {names[1]}."
            )

    def _splits(self, truth: Mask) -> Iterator[tuple[Rows, Rows]]:
        rows = np.arange(len(truth))
        match self.validation:
            case Validation.HOLDOUT:
                once = StratifiedShuffleSplit(1, test_size=self.test_share, random_state=self.seed)
                yield from once.split(rows, truth)
            case Validation.K_FOLD:
                folds = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed)
                yield from folds.split(rows, truth)
            case Validation.LEAVE_ONE_OUT:
                yield from LeaveOneOut().split(rows)
            case Validation.BOOTSTRAP:
                random = np.random.RandomState(self.seed)
                for _ in range(self.folds):
                    drawn = resample(rows, stratify=truth, random_state=random)
                    yield drawn, np.setdiff1d(rows, drawn)
