"""Noticing a model that would call next to nothing spam, as a method with fixed thresholds can."""

import numpy as np

from mailtailor.scoring.scorers import Scorer
from mailtailor.training.methods.inputs import HAM, SPAM, Mailbox, Public
from mailtailor.training.validation import SAMPLE, junks

PUBLIC_SAMPLE = 200
# The base model's verdicts say that a mailbox holds spam only if it finds this share of spam.
PLAIN_SPAM_SHARE = 0.05
NEXT_TO_NOTHING = 0.1  # of what the base model calls spam

ADVICE = "Train with the default method, or raise the share of wanted mail that may be lost."


def warning_if_inert(new: Scorer, base: Scorer, mailbox: Mailbox, public: Public) -> str | None:
    """A mailbox may hold no spam, so calling none of it spam is no fault by itself."""
    mail = [mailbox.bags[row] for row in np.flatnonzero(mailbox.labels != HAM)[:SAMPLE]]
    called = junks(new, mail).sum()
    if called > NEXT_TO_NOTHING * len(mail):
        return None
    by_base = junks(base, mail).sum()
    if by_base >= PLAIN_SPAM_SHARE * len(mail) and called < NEXT_TO_NOTHING * by_base:
        return (
            f"This model calls {called or 'none'} of {len(mail):,} messages spam, "
            f"where the base model calls {by_base:,}. {ADVICE}"
        )
    spam = [public.bags[row] for row in np.flatnonzero(public.labels == SPAM)[:PUBLIC_SAMPLE]]
    if not called and not junks(new, spam).any():
        return f"This model calls nothing spam, not even the spam that it learnt from. {ADVICE}"
    return None
