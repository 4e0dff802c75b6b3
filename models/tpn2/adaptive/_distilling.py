"""One linear model from the known mail and a sorted mailbox."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tpn2._base import Floats
from tpn2.adaptive._examples import Examples, document_frequency, rarity
from tpn2.adaptive._linear import Linear, fit_linear

ALPHA = 1.0
FOLDS = 3
STREAM = 100  # a family this large goes on, and later mail won't meet a model that is new to it
RARITY_POWER = 2.3  # names and jargon mark a user's ham far better than common words do
# A word of nearly every message, such as the owner's name or a list's footer, will be in their
# spam as well, even if the mailbox has none to show it.
EVERYWHERE = 0.8
KNOWN_HAM, KNOWN_SPAM = 1000, 4000  # rows; these bound the time
KNOWN_HAM_WEIGHT = 5  # in all: what others want says little about what this user wants
OWN_HAM_WEIGHT = 0.5  # each: the spam that was missed is among them


@dataclass(frozen=True)
class Lesson:
    """What the final model learns from."""

    known: Examples
    mailbox: Examples
    scale: Floats

    @classmethod
    def personal(cls, known: Examples, mailbox: Examples, random: np.random.RandomState) -> Self:
        """Everyone's spam against this user's ham."""
        rare_enough = document_frequency(mailbox.X) < EVERYWHERE * len(mailbox.spam)
        scale = rare_enough * rarity(known.X, mailbox.X) ** RARITY_POWER
        known = known.at_most(KNOWN_HAM, KNOWN_SPAM, random)
        weight = mailbox.weight * np.where(mailbox.spam, 1, OWN_HAM_WEIGHT)
        return cls(
            known.weighing(KNOWN_HAM_WEIGHT, known.class_weights()[1]),
            Examples(mailbox.X, mailbox.spam, weight),
            scale,
        )

    def learn(self) -> Linear:
        return distil(self.known + self.mailbox, self.scale)

    def held_out_margins(self, family: NDArray[np.intp], random: np.random.RandomState) -> Floats:
        """Each message's margin under a model that saw nothing of its family."""
        folds = random.permutation(family.max() + 1)[family] % FOLDS
        stream = np.bincount(family)[family] > STREAM
        folds[stream] = random.randint(FOLDS, size=stream.sum())
        margins = np.zeros(len(folds))
        for fold in np.unique(folds):
            held = folds == fold
            model = distil(self.known + self.mailbox[~held], self.scale)
            margins[held] = model.margins(self.mailbox.X[held])
        return margins


def distil(examples: Examples, scale: Floats) -> Linear:
    return fit_linear(examples, scale * examples.leaning(), ALPHA)
