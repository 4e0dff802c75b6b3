"""Thresholds for each share of ham that may be lost."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from tpn2._base import UNLABELLED, Floats, Matrix
from tpn2.adaptive._pseudo_labels import PseudoLabels
from tpn2.adaptive.linear import Linear
from tpn2.adaptive.parameters import DEFAULTS, Parameters

HAM_LOSSES = np.geomspace(1e-5, 0.5, 48)
USUAL_LOSS = 0.005


def threshold_for(max_ham_lost: ArrayLike, thresholds: Floats) -> Floats:
    """Between the `thresholds` of HAM_LOSSES."""
    return np.asarray(np.interp(np.log(max_ham_lost), np.log(HAM_LOSSES), thresholds))


def base_thresholds(base: Linear, p: Parameters = DEFAULTS) -> Floats:
    """Narrow public ham gives a higher intercept, and so higher thresholds. None is below 0."""
    return np.maximum(base.intercept + p.base_excess + unfamiliar_tail(p), 0)


def unfamiliar_tail(p: Parameters) -> Floats:
    """How much higher than for USUAL_LOSS a threshold must be, for ham that no training has seen.

    Such ham has margins with an exponential tail.
    """
    return p.tail * np.log(USUAL_LOSS / HAM_LOSSES)


def chance_of_ham(guesses: PseudoLabels, p: Parameters) -> Floats:
    """The ham most at risk was guessed to be spam, so doubtful spam must count as ham in part.

    The straggler of a cluster that is spam on the whole is not in doubt.
    """
    scores = np.maximum(guesses.scores, guesses.cluster_means(guesses.scores))
    chance = expit(-scores / p.softness - 1)  # the complement of what naive Bayes learns as spam
    return np.where(guesses.labels == UNLABELLED, chance, 1 - guesses.labels)


def chance_of_evidence(base_margins: Floats, trust: float, p: Parameters) -> Floats:
    """That mail like each message passes the evidence threshold. A poor base model can't say."""
    return np.asarray(1 - trust * expit((p.evidence_threshold - base_margins) / p.risk_width))


def personal_thresholds(held_out: Floats, ham: Floats, at_risk: Floats, p: Parameters) -> Floats:
    """From a mailbox's held-out margins, and its chances of being ham and of passing the evidence.

    A message is lost only if it passes both thresholds.
    """
    candidates = np.linspace(p.personal_bounds[0], 3, 150)
    lost = np.array([ham * at_risk @ expit((held_out - t) / p.bandwidth) for t in candidates])
    share = np.maximum(lost, np.finfo(float).tiny) / (ham.sum() + 1)
    thresholds = np.interp(-np.log(HAM_LOSSES), -np.log(share), candidates)
    return thresholds - max(0, float(threshold_for(USUAL_LOSS, thresholds)) - p.personal_bounds[1])


def evidence_threshold(correction: Linear, public_ham: Matrix, p: Parameters) -> float:
    """The more a correction moves the public ham, the more it moves all unfamiliar ham."""
    return float(p.evidence_threshold + p.correction_noise * correction.margins(public_ham).std())
