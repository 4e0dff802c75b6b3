"""`Adaptive` and its parts: a personal filter that needs neither labels nor a share of spam."""

from tpn2.adaptive.estimator import Adaptive
from tpn2.adaptive.sorting import guess_labels

__all__ = ["Adaptive", "guess_labels"]
