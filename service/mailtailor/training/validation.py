"""Trying a retrained model on the user's own labels before it replaces the live one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import Bag
from mailtailor.scoring.scorers import Scorer, Verdict
from mailtailor.training.methods.inputs import HAM, SPAM, UNLABELLED, Mailbox

COSTS: dict[tuple[int, Verdict], float] = {
    (HAM, "spam"): 10,
    (HAM, "unsure"): 0.25,
    (SPAM, "ham"): 1,
    (SPAM, "unsure"): 0.5,
}
# A difference is clear when it is past both: a few missed spam, and a share of the labels tried.
NOISE = 3
NOISE_PER_LABEL = 0.1
SAMPLE = 2000  # messages on which two models are compared
ALIKE = 0.95  # a model that junks the same mail as the live one this often needs no second training

HELD_BACK = "Not made live: it does clearly worse on this user's labels than the live model."


def is_clearly_worse(
    new: Scorer,
    live: Scorer,
    live_base: Scorer,
    mailbox: Mailbox,
    train: Callable[[Mailbox], Scorer],
) -> bool:
    """Any model knows the labels that it has learnt, so half are hidden from a second training.

    The live model has learnt them too, and is therefore forgiven nothing that its base gets wrong.
    """
    owners = np.flatnonzero((mailbox.labels != UNLABELLED) & ~mailbox.sent & ~mailbox.by_filter)
    hidden, sample = owners[::2], mailbox.bags[:SAMPLE]
    if not len(hidden) or np.mean(junks(new, sample) == junks(live, sample)) >= ALIKE:
        return False
    labels = mailbox.labels.copy()
    labels[hidden] = UNLABELLED
    unaware = train(replace(mailbox, labels=labels))

    def costs(scorer: Scorer) -> NDArray[np.float64]:
        verdicts = map(scorer.verdict, scorer.model.margins([mailbox.bags[row] for row in hidden]))
        outcomes = zip(mailbox.labels[hidden].tolist(), verdicts, strict=True)
        return np.array([COSTS.get(outcome, 0) for outcome in outcomes])

    worse_by = costs(unaware).sum() - np.maximum(costs(live), costs(live_base)).sum()
    return bool(worse_by > max(NOISE, NOISE_PER_LABEL * len(hidden)))


def junks(scorer: Scorer, bags: Sequence[Bag]) -> NDArray[np.bool_]:
    return scorer.model.margins(bags) > scorer.spam_above
