"""`Adaptive` and its parts: a personal filter that needs neither labels nor a share of spam."""

from tpn2.adaptive._linear import familiarity
from tpn2.adaptive._thresholds import HAM_LOSSES
from tpn2.adaptive.estimator import Adaptive
from tpn2.adaptive.pool import guess_labels

__all__ = ["HAM_LOSSES", "Adaptive", "familiarity", "guess_labels"]
