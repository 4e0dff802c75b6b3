"""Positive-unlabelled learners as scikit-learn estimators."""

from tpn2.adaptive import Adaptive
from tpn2.biased_svm import BiasedSVM
from tpn2.dag import DecisionDAG
from tpn2.first_steps import FirstStep, OneDNF, Rocchio, Spies
from tpn2.kernel_nb import KernelNB
from tpn2.metrics import pu_f_score
from tpn2.multinomial import PositiveMultinomialNB
from tpn2.personal import TPN2, Stage
from tpn2.positive_nb import PositiveNB
from tpn2.second_steps import EM, GrowingSVM
from tpn2.two_step import PEBL, RocchioSVM, SpyEM, TwoStep

__all__ = [
    "EM",
    "PEBL",
    "TPN2",
    "Adaptive",
    "BiasedSVM",
    "DecisionDAG",
    "FirstStep",
    "GrowingSVM",
    "KernelNB",
    "OneDNF",
    "PositiveMultinomialNB",
    "PositiveNB",
    "Rocchio",
    "RocchioSVM",
    "Spies",
    "SpyEM",
    "Stage",
    "TwoStep",
    "pu_f_score",
]
