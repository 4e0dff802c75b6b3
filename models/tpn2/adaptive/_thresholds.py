"""From held-out margins of mail that is only probably ham to a threshold for any loss of ham."""

import numpy as np
from scipy.special import expit

from tpn2._base import UNLABELLED, Floats
from tpn2.adaptive._sorting import Sorting

HAM_LOSSES = np.geomspace(1e-5, 0.5, 48)
THRESHOLDS = np.linspace(-2, 3, 201)

# The margins below are those of least squares, where spam gathers at 1.
EVEN_ODDS, ODDS_WIDTH = -0.02, 0.05  # where, and how quickly, a sorting's score stops meaning ham
SHARE_PART = 0.7  # of the log-odds of the mailbox's share; less than all, to err towards ham
# A margin is blurred by this part of its distance from the ceiling, where margins crowd together.
BLUR, CEILING, LEAST_DISTANCE = 0.035, 1.15, 0.2
# A part of a message that stands for the ham yet to come, and decides alone if there was none.
UNSEEN_HAM, UNSEEN_MARGIN, UNSEEN_BLUR = 0.4, 0.6, 0.09


def chance_of_ham(sorting: Sorting) -> Floats:
    """The ham most at risk was sorted as spam, so doubtful spam must count as ham in part.

    The more spam there is beside the ham, the likelier that a doubtful message is spam. So is the
    straggler of a family that is spam on the whole.
    """
    family = sorting.family
    of_family = np.bincount(family, sorting.scores)[family] / np.bincount(family)[family]
    scores = np.maximum(sorting.scores, of_family)
    odds = SHARE_PART * min(0, -sorting.log_odds_of_spam)
    chance = expit((EVEN_ODDS - scores) / ODDS_WIDTH + odds)
    return np.where(sorting.labels == UNLABELLED, chance, 1 - sorting.labels)


def thresholds(margins: Floats, chance_of_ham: Floats) -> Floats:
    """The margin that each share in HAM_LOSSES of the ham is expected to exceed.

    Blurring each margin extends the tail past the few messages that are in it.
    """
    blur = np.append(BLUR * np.maximum(CEILING - margins, LEAST_DISTANCE), UNSEEN_BLUR)
    margins, weight = np.append(margins, UNSEEN_MARGIN), np.append(chance_of_ham, UNSEEN_HAM)
    lost = np.array([weight @ expit((margins - t) / blur) for t in THRESHOLDS]) / weight.sum()
    return np.interp(-np.log(HAM_LOSSES), -np.log(lost), THRESHOLDS)


def threshold_for(max_ham_lost: Floats | float, thresholds: Floats) -> Floats:
    return np.asarray(np.interp(np.log(max_ham_lost), np.log(HAM_LOSSES), thresholds))
