"""Positive-unlabelled learners as scikit-learn estimators."""

from tpn2.multinomial import PositiveMultinomialNB
from tpn2.personal import TPN2, Stage
from tpn2.two_step import PEBL

__all__ = ["PEBL", "TPN2", "PositiveMultinomialNB", "Stage"]
