"""What a comparison needs of a kind of data."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mailtailor.comparing.cost import Size
from mailtailor.comparing.folds import Fold, Mask
from mailtailor.comparing.plan import Plan, SvmSetting


class Outcome(NamedTuple):
    """Of one method on one fold's test rows."""

    margins: NDArray[np.float64]
    called: Mask  # spam, or positive
    setting: SvmSetting | None = None
    warning: str | None = None


class Trial(Protocol):
    truth: Mask
    class_names: tuple[str, str]  # positive, negative
    methods: Collection[str]
    size: Size
    default_labelled: float
    default_keep: int

    def params_of(self, method: str, plan: Plan) -> Collection[str]:
        """The names that --param may set."""

    def check_params(self, method: str, plan: Plan) -> None:
        """Refuse bad values before any slow training. By default they are left to the learner."""
        return

    def labels_of(self, method: str, labelled: float) -> str:
        """Which labels the method sees, in words."""

    def run(self, method: str, fold: Fold, plan: Plan) -> Outcome: ...
