"""Other users' mail as examples."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, vstack
from sklearn.utils import check_random_state

from tpn2._base import UNLABELLED, Floats, Matrix, Seed
from tpn2.adaptive._caution import reason_not_to_adapt
from tpn2.adaptive._examples import Examples, document_frequency
from tpn2.adaptive._sorting import Labels, sort_mailbox

# Of a sure guess, in public messages: it is of today, and of the same server.
POOL_WEIGHT = 4.0
MOST_SPAM = 600  # the weight of one mailbox's spam, so that a flood counts no more than a user
MARK = 10  # a word marks a user's ham if it is this many times commoner there than in spam
MARKED = 0.005, 0.025  # the shares of such words between which pooled spam loses its weight
# Marks come to count between these. With little known mail, much spam is sorted as ham.
ENOUGH_SAY = 0.25, 0.75


def guess_labels(
    X: Matrix,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    groups: ArrayLike,
    random_state: Seed = None,
) -> tuple[Labels, Floats]:
    """Label the unlabelled rows, one mailbox at a time, and weigh each guess by how sure it is.

    `Adaptive.fit` begins by doing this to the other users' mailboxes. To fit many users, do it
    once and pass on the labels and weights.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_samples, n_features)
    y : array of shape (n_samples,)
        1 for spam, 0 for ham and -1 for unlabelled.
    sample_weight : array of shape (n_samples,), default=None
    groups : array of shape (n_samples,)
        Each row's mailbox.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    labels, weights : ndarrays of shape (n_samples,)
        A mailbox that is unsafe to adapt to weighs 0.
    """
    X, labels, groups = csr_array(X, dtype=float), np.array(y, int), np.asarray(groups)
    weight = np.ones(len(labels)) if sample_weight is None else np.array(sample_weight, float)
    random = check_random_state(random_state)
    unlabelled = labels == UNLABELLED
    if not unlabelled.any():
        return labels, weight
    known = Examples(X, labels == 1, weight)[~unlabelled]
    for group in dict.fromkeys(groups[unlabelled].tolist()):
        rows = unlabelled & (groups == group)
        sorting = sort_mailbox(known, X[rows], labels[rows], random)
        unsafe = reason_not_to_adapt(sorting, known, X[rows])
        labels[rows] = sorting.spam
        weight[rows] *= 0 if unsafe else POOL_WEIGHT * sorting.examples(X[rows]).weight
        spam = rows & (labels == 1)
        weight[spam] *= MOST_SPAM / max(weight[spam].sum(), MOST_SPAM)
    pooled = Examples(X, labels == 1, weight)[unlabelled]
    weight[unlabelled] *= _credibility(pooled, known, groups[unlabelled])
    return labels, weight


def _credibility(pooled: Examples, known: Examples, groups: NDArray[Any]) -> Floats:
    """Spam full of the marks of another user's ham is a mistake, or bait to get that ham lost."""
    words = np.maximum(pooled.X.sum(axis=1), 1)
    known_spam, marked = known.X[known.spam], np.zeros(len(groups))
    for group in np.unique(groups):
        own = groups == group
        ham = pooled.X[own & ~pooled.spam]
        spam = vstack([known_spam, pooled.X[own & pooled.spam]], format="csr")
        in_ham, in_spam = document_frequency(ham), document_frequency(spam)
        marks = in_ham * spam.shape[0] > MARK * (in_spam + 1) * ham.shape[0]
        marked = np.maximum(marked, ~own * (pooled.X @ (marks & (in_ham > 1))) / words)
    doubt = np.interp(known.say().min(), ENOUGH_SAY, (0, 1)) * np.interp(marked, MARKED, (0, 1))
    return np.asarray(1 - pooled.spam * doubt)
