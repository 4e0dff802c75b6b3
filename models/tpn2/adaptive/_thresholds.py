"""From held-out margins of mail that is only probably ham to a threshold for any loss of ham."""

import numpy as np
from scipy.special import expit

from tpn2._base import UNLABELLED, Floats
from tpn2.adaptive.sorting import Sorting

HAM_LOSSES = np.geomspace(1e-5, 0.5, 48)
THRESHOLDS = np.linspace(-2, 3, 201)

EVEN_ODDS, ODDS_WIDTH = 0.1, 0.07  # where, and how quickly, a sorting's score stops meaning ham
SHARE_POWER = 1.0
CEILING, BLUR = 1.3, 0.08
# Stands for the ham that a mailbox has not shown yet, and decides alone if it has shown none.
UNSEEN_HAM, UNSEEN_MARGIN, UNSEEN_BLUR = 0.3, 0.5, 0.12


def chance_of_ham(sorting: Sorting) -> Floats:
    """The ham most at risk was sorted as spam, so doubtful spam must count as ham in part."""
    spam = (sorting.scores > 0).sum()
    odds = min(1, (len(sorting.scores) - spam + 1) / (spam + 1))
    chance = expit((EVEN_ODDS - sorting.scores) / ODDS_WIDTH + SHARE_POWER * np.log(odds))
    return np.where(sorting.labels == UNLABELLED, chance, 1 - sorting.labels)


def thresholds(margins: Floats, chance_of_ham: Floats) -> Floats:
    """The margin that each share in HAM_LOSSES of the ham is expected to exceed.

    Blurring each margin extends the tail past the few messages that are in it. Margins crowd
    together as they near the spam's, so the blur narrows there.
    """
    blur = np.append(BLUR * np.maximum(CEILING - margins, 0.2), UNSEEN_BLUR)
    margins, weight = np.append(margins, UNSEEN_MARGIN), np.append(chance_of_ham, UNSEEN_HAM)
    lost = np.array([weight @ expit((margins - t) / blur) for t in THRESHOLDS]) / weight.sum()
    return np.interp(-np.log(HAM_LOSSES), -np.log(lost), THRESHOLDS)
