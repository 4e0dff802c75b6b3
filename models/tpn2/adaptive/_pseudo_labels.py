"""Guessing which of a mailbox's messages are spam, whatever their share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from tpn2._base import UNLABELLED, Floats, Mask, Matrix
from tpn2.adaptive._bayes import HeldOutBayes
from tpn2.adaptive._examples import Examples, document_frequency, idf
from tpn2.adaptive._graph import Graph
from tpn2.adaptive.linear import fit_linear, unit_rows
from tpn2.adaptive.parameters import Parameters

BLOCK = 2500  # messages guessed together; this bounds the graph, which is quadratic
KNOWN_ROWS = 4000, 3000  # of ham and of spam; they bound the time, however large the corpora

Labels = NDArray[np.int_]  # 1, 0 or UNLABELLED


@dataclass(frozen=True)
class PseudoLabels:
    labels: Labels  # as the user gave them
    first_opinion: Floats  # of the known mail alone
    scores: Floats  # above 0 for spam
    cluster: NDArray[np.intp]  # the thread, series or campaign
    weight: Floats  # a guess weighs as much as it is sure

    @property
    def spam(self) -> Mask:
        return self.scores > 0

    def possible_campaigns(self, base_margins: Floats, p: Parameters) -> Mask:
        """Large clusters that are taken for ham only for want of evidence.

        Learnt as ham, an unknown campaign would rank below where the base model puts it.
        """
        ham = ~self.spam
        return np.asarray(
            ham
            & (self.labels == UNLABELLED)
            & (np.bincount(self.cluster)[self.cluster] >= p.campaign_size)
            & (self.cluster_means(self.scores) > p.weak_ham * np.median(self.scores[ham]))
            & (self.cluster_means(base_margins) > np.median(base_margins[ham]))
        )

    def cluster_means(self, values: Floats) -> Floats:
        """For each message, the mean over its cluster."""
        sums, sizes = np.bincount(self.cluster, values), np.bincount(self.cluster)
        return np.asarray(sums[self.cluster] / sizes[self.cluster])


def pseudo_label(
    known: Examples, X: Matrix, labels: Labels, p: Parameters, random: np.random.RandomState
) -> PseudoLabels:
    known, size = known[known.sample_rows(*KNOWN_ROWS, random)], len(labels)
    first_opinion, scores, weight = np.zeros((3, size))
    cluster, order, blocks = np.zeros(size, np.intp), random.permutation(size), -(-size // BLOCK)
    for block in range(blocks):
        rows = order[block::blocks]
        part = _label_block(known, X[rows], labels[rows], p)
        first_opinion[rows], scores[rows] = part.first_opinion, part.scores
        cluster[rows], weight[rows] = part.cluster + block * BLOCK, part.weight
    return PseudoLabels(labels, first_opinion, scores, cluster, weight)


def _label_block(known: Examples, X: Matrix, labels: Labels, p: Parameters) -> PseudoLabels:
    rarity, strength = idf(known.X, X), np.abs(known.log_count_ratio()) + p.ratio_floor
    first_opinion = _first_opinion(known, X, rarity * np.sqrt(strength), p)
    links = rarity * strength ** (1 / 3)
    graph = Graph(unit_rows(X, links), unit_rows(known.X[known.spam], links), p)
    weight = np.where(labels == UNLABELLED, 1, p.label_weight)
    weight = weight / np.bincount(graph.cluster)[graph.cluster] ** p.cluster_power
    bayes = HeldOutBayes(known, X.multiply(rarity > 0).tocsr(), graph.cluster, weight, p)
    # Little known mail finds little of the spam, and the rest must not be learnt as ham meanwhile.
    sure_ham = p.sure_ham * (1 - known.class_reliability(p.few_known).min())

    scores = _corrected(graph.smooth(first_opinion) - p.softness, labels, graph, p)
    for _ in range(p.rounds):
        as_spam = expit(scores / p.softness + 1)  # the 1 offsets the drift to ham
        opinion = first_opinion + bayes.scores(_sureness_of_ham(scores, sure_ham), as_spam)
        prior = p.prior_weight * np.clip(logit((scores > 0).mean()), 0, 2)
        scores = _corrected(graph.smooth(opinion) + prior, labels, graph, p)
    sureness = np.clip(scores / p.sure_spam, 0, 1) ** 2 + _sureness_of_ham(scores, sure_ham)
    return PseudoLabels(labels, first_opinion, scores, graph.cluster, sureness * weight)


def _first_opinion(known: Examples, X: Matrix, scale: Floats, p: Parameters) -> Floats:
    """Learnt from just the words of this mailbox, so that none of its weight is spent elsewhere."""
    words = (document_frequency(X) > 0) & (scale > 0)
    if not words.any():
        return np.zeros(X.shape[0])
    weight = known.balanced().weight
    model = fit_linear(known.X[:, words], known.signs, weight, scale[words], alpha=p.first_alpha)
    return (
        model.margins(X[:, words]) - model.intercept
    )  # which says only which class is the broader


def _corrected(scores: Floats, labels: Labels, graph: Graph, p: Parameters) -> Floats:
    """A label that contradicts a score takes along the messages for which it is the nearest."""
    labelled, side = labels != UNLABELLED, 2.0 * labels - 1
    wrong = labelled & (side * scores <= 0)
    if wrong.any():
        pull = graph.spread(side * wrong, labelled)
        # With no ham labelled, walks from anywhere may end at spam. That says nothing of a message.
        of_ham = pull[scores <= max(scores.min(), 0)]
        anywhere = np.clip(np.quantile(of_ham, 0.25), 0, p.label_reach)
        pull = np.where(pull > 0, np.maximum(pull - anywhere, 0) / (1 - anywhere), pull)
        overruled = (np.abs(pull) > p.overruled) & (pull * scores < pull * pull)
        scores = np.where(overruled, pull, scores)
    return np.where(labelled & (side * scores < 1), side, scores)


def _sureness_of_ham(scores: Floats, sure: float) -> Floats:
    """1 from `sure` times the median ham's score."""
    ham = scores[scores < 0]
    return np.clip(scores / (sure * np.median(ham) if len(ham) else -1), 0, 1) ** 2
