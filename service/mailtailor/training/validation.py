"""Trying a retrained model on the user's own labels before it replaces the live one."""

from mailtailor.scoring.scorers import Scorer, Verdict
from mailtailor.training.methods.inputs import HAM, SPAM, UNLABELLED, Mailbox

COSTS: dict[tuple[int, Verdict], float] = {
    (HAM, "spam"): 10,
    (HAM, "unsure"): 0.25,
    (SPAM, "ham"): 1,
    (SPAM, "unsure"): 0.5,
}
# A difference is clear when it is past both: a few missed spam, and a share of all labels.
NOISE = 3
NOISE_PER_LABEL = 0.1

HELD_BACK = "Not made live: it does clearly worse on this user's labels than the live model."


def is_clearly_worse(new: Scorer, live: Scorer, mailbox: Mailbox) -> bool:
    labelled = (mailbox.labels != UNLABELLED).nonzero()[0]
    bags, labels = [mailbox.bags[row] for row in labelled], mailbox.labels[labelled].tolist()

    def cost(scorer: Scorer) -> float:
        verdicts = map(scorer.verdict, scorer.model.margins(bags))
        return sum(COSTS.get(outcome, 0) for outcome in zip(labels, verdicts, strict=True))

    return cost(new) - cost(live) > max(NOISE, NOISE_PER_LABEL * len(labels))
