"""How a comparison is run: its folds, the labels left visible, and what is searched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import product
from typing import NamedTuple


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
