"""Sorting one mailbox into likely spam and likely ham, whatever its share of spam."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tpn2._base import UNLABELLED, Floats, Mask, Matrix
from tpn2.adaptive._bayes import HeldOutBayes
from tpn2.adaptive._examples import Examples, document_frequency, rarity
from tpn2.adaptive._graph import LABEL_REACH, Graph
from tpn2.adaptive._linear import fit_linear, unit_rows

BLOCK = 2500  # messages sorted together; this bounds the graph, which is quadratic
KNOWN_PER_CLASS = 4000  # bounds the time, however large the corpora
FIRST_ALPHA = 2.0  # strong, since the mailbox is unlike the mail that this model learns from
GRAPH_LEANING = 0.3  # a power: telling words link messages a little more than neutral ones
ROUNDS = 6  # the sorting has settled by then
SHARPNESS = 16  # from a score to the log-odds of spam
# Naive Bayes learns what lies this little below 0 as spam. It offsets the drift to ham.
HEAD_START = 0.05
PRIOR_PART, WIDEST_PRIOR = 0.04, 2  # the log-odds of the share found so far count, within bounds
OVERRULED = 0.4  # the share of walks that must end at a correction for it to carry over

FAMILY_POWER = 0.6  # a family of n weighs n^0.4: one long thread is not all of a user's ham
LABEL_WEIGHT = 3.0  # in sure guesses
SURE_SPAM = 0.5  # the score from which a guess has its full weight
# The same for ham, as a share of the median ham's score: when the known mail has no say, and all.
# Little known mail finds little of the spam, and the rest must not be learnt as ham meanwhile.
SURE_HAM = 1.2, 0.0

Labels = NDArray[np.int_]  # 1, 0 or UNLABELLED


@dataclass(frozen=True)
class Sorting:
    labels: Labels  # as the user gave them
    first_opinion: Floats  # of the known mail alone
    scores: Floats  # above 0 for spam
    family: NDArray[np.intp]
    say: float  # of the known mail, from 0 to 1

    @property
    def spam(self) -> Mask:
        return self.scores > 0

    @property
    def log_odds_of_spam(self) -> float:
        return _log_odds_of_spam(self.scores)

    def examples(self, X: Matrix) -> Examples:
        """The mailbox with its guessed labels. A guess weighs as much as it is sure."""
        of_spam = np.clip(self.scores / SURE_SPAM, 0, 1) ** 2
        sureness = of_spam + _sureness_of_ham(self.scores, self.say)
        return Examples(X, self.spam, sureness * _weights(self.labels, self.family))


def sort_mailbox(
    known: Examples, X: Matrix, labels: Labels, random: np.random.RandomState
) -> Sorting:
    known = known.at_most(KNOWN_PER_CLASS, KNOWN_PER_CLASS, random)
    size, say = len(labels), float(known.say().min())
    first_opinion, scores, family = np.zeros(size), np.zeros(size), np.zeros(size, np.intp)
    order = random.permutation(size)
    blocks = -(-size // BLOCK)
    for block in range(blocks):
        rows = order[block::blocks]
        part = _sort_block(known, X[rows], labels[rows], say)
        first_opinion[rows], scores[rows] = part.first_opinion, part.scores
        family[rows] = part.family + block * BLOCK
    return Sorting(labels, first_opinion, scores, family, say)


def _sort_block(known: Examples, X: Matrix, labels: Labels, say: float) -> Sorting:
    scale, leaning = rarity(known.X, X), known.leaning()
    first_opinion = _first_opinion(known, X, scale * np.sqrt(leaning))
    links = scale * leaning**GRAPH_LEANING
    graph = Graph(unit_rows(X, links), anchors=unit_rows(known.X[known.spam], links))
    weight = _weights(labels, graph.family)
    bayes = HeldOutBayes(known, X.multiply(scale > 0).tocsr(), graph.family, weight)

    scores = _corrected(graph.smooth(first_opinion) - HEAD_START, labels, graph)
    for _ in range(ROUNDS):
        as_spam = expit(SHARPNESS * (scores + HEAD_START))
        evidence = first_opinion + bayes.scores(_sureness_of_ham(scores, say), as_spam)
        prior = PRIOR_PART * np.clip(_log_odds_of_spam(scores), -WIDEST_PRIOR, WIDEST_PRIOR)
        scores = _corrected(graph.smooth(evidence) + prior, labels, graph)
    return Sorting(labels, first_opinion, scores, graph.family, say)


def _first_opinion(known: Examples, X: Matrix, scale: Floats) -> Floats:
    """Learnt from just the words of this mailbox, so that none of its weight is spent elsewhere."""
    words = (document_frequency(X) > 0) & (scale > 0)
    if not words.any():
        return np.zeros(X.shape[0])
    half = known.weight.sum() / 2
    model = fit_linear(known.columns(words).weighing(half, half), scale[words], FIRST_ALPHA)
    # A positive intercept says only that the known ham is narrow, and would condemn all other ham.
    return model.margins(X[:, words]) - max(model.intercept, 0)


def _corrected(scores: Floats, labels: Labels, graph: Graph) -> Floats:
    """A label that contradicts a score takes along the messages for which it is the nearest."""
    labelled, side = labels != UNLABELLED, 2.0 * labels - 1
    wrong = labelled & (side * scores <= 0)
    if wrong.any():
        pull = graph.spread(side * wrong, labelled)
        # With no ham labelled, walks from anywhere may end at spam. That says nothing of a message.
        anywhere = np.clip(np.quantile(pull[scores <= max(scores.min(), 0)], 0.25), 0, LABEL_REACH)
        pull = np.where(pull > 0, np.maximum(pull - anywhere, 0) / (1 - anywhere), pull)
        overruled = (np.abs(pull) > OVERRULED) & (pull * scores < pull * pull)
        scores = np.where(overruled, pull, scores)
    return np.where(labelled & (side * scores < 1), side, scores)


def _sureness_of_ham(scores: Floats, say: float) -> Floats:
    ham, sure = scores[scores < 0], np.interp(say, (0, 1), SURE_HAM)
    return np.clip(scores / (sure * np.median(ham) if len(ham) else -1), 0, 1) ** 2


def _weights(labels: Labels, family: NDArray[np.intp]) -> Floats:
    weight = np.where(labels == UNLABELLED, 1, LABEL_WEIGHT)
    return np.asarray(weight / np.bincount(family)[family] ** FAMILY_POWER)


def _log_odds_of_spam(scores: Floats) -> float:
    spam = (scores > 0).sum()
    return float(np.log((spam + 1) / (len(scores) - spam + 1)))
