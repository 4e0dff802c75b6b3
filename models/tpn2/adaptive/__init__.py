"""`Adaptive` and its parts: a personal filter that needs neither labels nor a share of spam."""

from tpn2.adaptive.base import fit_base
from tpn2.adaptive.estimator import Adaptive
from tpn2.adaptive.linear import Linear
from tpn2.adaptive.margins import familiarity, milder
from tpn2.adaptive.parameters import Parameters
from tpn2.adaptive.pool import guess_labels
from tpn2.adaptive.thresholds import HAM_LOSSES, base_thresholds

__all__ = [
    "HAM_LOSSES",
    "Adaptive",
    "Linear",
    "Parameters",
    "base_thresholds",
    "familiarity",
    "fit_base",
    "guess_labels",
    "milder",
]
