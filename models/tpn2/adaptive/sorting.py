"""Sorting one mailbox into likely spam and likely ham, whatever its share of spam."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.utils import check_random_state

from tpn2._base import UNLABELLED, Floats, Matrix, Seed
from tpn2.adaptive._bayes import HeldOutBayes
from tpn2.adaptive._examples import Examples, document_frequency, rarity
from tpn2.adaptive._graph import Graph
from tpn2.adaptive._linear import fit_linear, unit_rows

BLOCK = 2500  # messages sorted together; this bounds the graph, which is quadratic
KNOWN_PER_CLASS = 4000
ROUNDS = 6
SHARPNESS = 16  # from a score to the log-odds of spam
FIRST_PART = 0.5  # of the first opinion in every later score
FIRST_SHIFT, SHIFT = 0.1, 0.07  # the zero of both lies a little on the side of spam
FIRST_ALPHA = 2.0
FAMILY_POWER = 0.5
LABEL_WEIGHT = 3.0
OVERRULED = 0.4  # the share of walks that must end at a correction for it to carry over
SURE_SPAM = 0.6
SURE_HAM = 0.2  # as a share of the median ham's score
DOUBT = 0.05

Labels = NDArray[np.int_]  # 1, 0 or UNLABELLED


@dataclass(frozen=True)
class Sorting:
    labels: Labels  # as the user gave them
    first_opinion: Floats  # of the known mail alone
    scores: Floats  # above 0 for spam
    family: NDArray[np.intp]

    def examples(self, X: Matrix) -> Examples:
        """A guess weighs as much as it is sure, and a whole family as much as one message."""
        spam = self.scores > DOUBT
        typical_ham = 1.0 if spam.all() else np.median(DOUBT - self.scores[~spam])
        sure = np.where(spam, SURE_SPAM, SURE_HAM * typical_ham + 1e-9)
        weight = np.minimum(np.abs(self.scores - DOUBT) / sure, 1) ** 2
        weight = np.where(self.labels == UNLABELLED, weight, LABEL_WEIGHT)
        return Examples(X, spam, weight / np.bincount(self.family)[self.family])


def sort_mailbox(
    known: Examples, X: Matrix, labels: Labels, random: np.random.RandomState
) -> Sorting:
    known = known.at_most(KNOWN_PER_CLASS, KNOWN_PER_CLASS, random)
    size = len(labels)
    first_opinion, scores, family = np.zeros(size), np.zeros(size), np.zeros(size, np.intp)
    order = random.permutation(size)
    blocks = -(-size // BLOCK)
    for block in range(blocks):
        rows = order[block::blocks]
        part = _sort_block(known, X[rows], labels[rows])
        first_opinion[rows], scores[rows] = part.first_opinion, part.scores
        family[rows] = part.family + block * BLOCK
    return Sorting(labels, first_opinion, scores, family)


def _sort_block(known: Examples, X: Matrix, labels: Labels) -> Sorting:
    scale = rarity(known.X, X)
    graph = Graph(unit_rows(X, scale), anchors=unit_rows(known.X[known.spam], scale))
    first_opinion = _first_opinion(known, X, scale)

    weight = np.where(labels == UNLABELLED, 1, LABEL_WEIGHT)
    weight = weight / np.bincount(graph.family)[graph.family] ** FAMILY_POWER
    bayes = HeldOutBayes(known, X.multiply(scale > 0).tocsr(), graph.family, weight)
    scores = _corrected(graph.smooth(first_opinion) + FIRST_SHIFT, labels, graph)
    for _ in range(ROUNDS):
        evidence = bayes.scores(expit(SHARPNESS * scores)) + FIRST_PART * first_opinion
        scores = _corrected(graph.smooth(evidence) + SHIFT, labels, graph)
    return Sorting(labels, first_opinion, scores, graph.family)


def _first_opinion(known: Examples, X: Matrix, scale: Floats) -> Floats:
    """Learnt from just the words of this mailbox, so that none of its weight is spent elsewhere."""
    words = (document_frequency(X) > 0) & (scale > 0)
    if not words.any():
        return np.zeros(X.shape[0])
    half = known.weight.sum() / 2
    scale = scale * np.sqrt(known.leaning())
    model = fit_linear(known.columns(words).weighing(half, half), scale[words], FIRST_ALPHA)
    return model.margins(X[:, words])


def _corrected(scores: Floats, labels: Labels, graph: Graph) -> Floats:
    """A label that contradicts a score takes along the messages for which it is the nearest."""
    labelled, side = labels != UNLABELLED, 2.0 * labels - 1
    wrong = labelled & (side * scores <= 0)
    if wrong.any():
        pull = graph.spread(side * wrong, labelled)
        overruled = (np.abs(pull) > OVERRULED) & (pull * scores < pull * pull)
        scores = np.where(overruled, pull, scores)
    return np.where(labelled & (side * scores < 1), side, scores)


def guess_labels(
    X: Matrix,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    groups: ArrayLike,
    random_state: Seed = None,
) -> tuple[Labels, Floats]:
    """Label the unlabelled rows, one group at a time, and weigh each guess by how sure it is.

    `y` holds 1 for spam, 0 for ham and -1 for unlabelled. `Adaptive.fit` begins by doing this to
    the other users' mailboxes. To fit many users, do it once and pass on the labels and weights.
    """
    X, labels, groups = csr_array(X, dtype=float), np.array(y, int), np.asarray(groups)
    weight = np.ones(len(labels)) if sample_weight is None else np.array(sample_weight, float)
    random = check_random_state(random_state)
    unlabelled = labels == UNLABELLED
    known = Examples(X, labels == 1, weight)[~unlabelled]
    for group in dict.fromkeys(groups[unlabelled].tolist()):
        rows = unlabelled & (groups == group)
        guesses = sort_mailbox(known, X[rows], labels[rows], random).examples(X[rows])
        labels[rows] = guesses.spam
        weight[rows] *= guesses.weight
    return labels, weight
