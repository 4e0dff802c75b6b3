"""Scores as people are shown them: how far a message is from its user's spam threshold.

Scores crowd around 0.5, and look like probabilities. Spamminess is the margin less the threshold's,
times `SCALE`. So it is above zero for spam and for nothing else, whatever the model or threshold.
"""

import math

SCALE = 100  # so that whole numbers tell messages apart


def margin_of(score: float) -> float:
    return math.tan(math.pi * (score - 0.5))


def spamminess(score: float, spam_threshold: float) -> int:
    return of_margin(margin_of(score), margin_of(spam_threshold))


def of_margin(margin: float, threshold_margin: float) -> int:
    distance = round(SCALE * (margin - threshold_margin))
    return max(distance, 1) if margin > threshold_margin else distance
