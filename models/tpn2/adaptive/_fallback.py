"""Noticing, without labels, that a mailbox's guesses are not to be trusted."""

import numpy as np

from tpn2._base import UNLABELLED, Floats, Matrix
from tpn2.adaptive._examples import Examples
from tpn2.adaptive._pseudo_labels import PseudoLabels
from tpn2.adaptive.parameters import Parameters

HARDLY_ANY = 0.02  # about the share of a clean mailbox that is taken for spam

TOO_LITTLE = "Too little mail to adapt; using the base model."
NO_HAM = "Too little of this mail looks like ham to adapt safely; using the base model."
UNLIKE = (
    "This mail is unlike the corpora, perhaps in another language; using the base model. "
    "Label some spam and some ham, or add a corpus that is like it."
)
NO_SPAM = "Almost none of this mail looks like spam; for spam, this leans on the base model's mail."


def reason_not_to_adapt(
    guesses: PseudoLabels, known: Examples, X: Matrix, p: Parameters
) -> str | None:
    spam = guesses.spam
    if (~spam).sum() < p.fewest_ham:
        return TOO_LITTLE if len(spam) < 2 * p.fewest_ham else NO_HAM
    labels = guesses.labels[guesses.labels != UNLABELLED]
    if np.bincount(labels, minlength=2).min() >= p.enough_labels:
        return None
    foreign = X @ known.word_counts().any(axis=0) <= X.sum(axis=1) / 2
    # Foreign ham beside familiar spam is an easy case. Foreign spam can't be told from that ham.
    if foreign.mean() > 0.5 and (spam & ~foreign).sum() <= (spam & foreign).sum():
        return UNLIKE
    overturned = (guesses.first_opinion > 0) & ~spam & ~foreign
    return UNLIKE if overturned.sum() > p.overturned * (~spam).sum() else None


def reason_to_distrust(
    guesses: PseudoLabels, held_out: Floats, base_margins: Floats, p: Parameters
) -> str | None:
    """In a mailbox of nothing but spam, some is taken for ham, and no model can tell which."""
    personal, base = (np.median(margins[~guesses.spam]) for margins in (held_out, base_margins))
    return NO_HAM if personal > p.like_spam and base > p.plain_ham else None


def caveat(spam_share: float) -> str | None:
    """What a user should know of a mailbox that was safe to adapt to."""
    return NO_SPAM if spam_share < HARDLY_ANY else None
