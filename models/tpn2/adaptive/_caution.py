"""Noticing, without labels, that a mailbox's sorting is not to be trusted."""

import numpy as np

from tpn2._base import UNLABELLED, Floats, Matrix
from tpn2.adaptive._examples import Examples
from tpn2.adaptive._sorting import Sorting

FEWEST_HAM = 10  # of fewer, too many may be spam that was missed
ENOUGH_LABELS = 3  # of each class; the user has then shown which side is which
FOREIGN = 0.5  # the share of a message's words that the known mail must have
# If the known mail takes this share of the sorted ham for spam, more ham lies among the spam.
OVERTURNED = 1 / 3
LIKE_SPAM = 0.75  # a margin; spam gathers at 1, and even a little ham has its median under 0.5
HARDLY_ANY = 0.02  # about the share of a clean mailbox that is taken for spam

TOO_LITTLE = "Too little mail to adapt; using the base model."
NO_HAM = "Too little of this mail looks like ham to adapt safely; using the base model."
UNLIKE = (
    "This mail is unlike the corpora, perhaps in another language; using the base model. "
    "Label some spam and some ham, or add a corpus that is like it."
)
NO_SPAM = "Almost none of this mail looks like spam; for spam, this leans on the base model's mail."


def reason_not_to_adapt(sorting: Sorting, known: Examples, X: Matrix) -> str | None:
    spam = sorting.spam
    if (~spam).sum() < FEWEST_HAM:
        return TOO_LITTLE if len(spam) < 2 * FEWEST_HAM else NO_HAM
    labels = sorting.labels[sorting.labels != UNLABELLED]
    if np.bincount(labels, minlength=2).min() >= ENOUGH_LABELS:
        return None
    foreign = X @ known.word_counts().any(axis=0) <= FOREIGN * X.sum(axis=1)
    # Foreign ham beside familiar spam is an easy case. Foreign spam can't be told from that ham.
    if foreign.mean() > 0.5 and (spam & ~foreign).sum() <= (spam & foreign).sum():
        return UNLIKE
    overturned = (sorting.first_opinion > 0) & ~spam & ~foreign
    return UNLIKE if overturned.sum() > OVERTURNED * (~spam).sum() else None


def reason_to_distrust(sorting: Sorting, held_out_margins: Floats) -> str | None:
    """In a mailbox of nothing but spam, some is sorted as ham, and no model can tell which."""
    return NO_HAM if np.median(held_out_margins[~sorting.spam]) > LIKE_SPAM else None


def caveat(sorting: Sorting) -> str | None:
    """What a user should know of a mailbox that was safe to adapt to."""
    return NO_SPAM if sorting.spam.mean() < HARDLY_ANY else None
