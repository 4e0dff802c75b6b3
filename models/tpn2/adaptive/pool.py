"""Other users' mail as examples."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, vstack
from sklearn.utils import check_random_state

from tpn2._base import UNLABELLED, Floats, Matrix, Seed
from tpn2.adaptive._examples import Examples, capped, document_frequency
from tpn2.adaptive._fallback import reason_not_to_adapt
from tpn2.adaptive._pseudo_labels import Labels, pseudo_label
from tpn2.adaptive.parameters import DEFAULTS, Parameters


def guess_labels(
    X: Matrix,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    groups: ArrayLike,
    random_state: Seed = None,
    parameters: Parameters = DEFAULTS,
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
    parameters : Parameters, default=Parameters()

    Returns
    -------
    labels, weights : ndarrays of shape (n_samples,)
        A mailbox that is unsafe to adapt to weighs 0.
    """
    X, labels, groups = csr_array(X, dtype=float), np.array(y, int), np.asarray(groups)
    weight = np.ones(len(labels)) if sample_weight is None else np.array(sample_weight, float)
    p, unlabelled = parameters, labels == UNLABELLED
    # Each mailbox gets the same draws, so that none depends on which others there are.
    seed = check_random_state(random_state).randint(2**31)
    if not unlabelled.any():
        return labels, weight
    public = Examples(X, labels == 1, weight)[~unlabelled & (weight > 0)]
    for group in dict.fromkeys(groups[unlabelled].tolist()):
        rows = unlabelled & (groups == group)
        guesses = pseudo_label(public, X[rows], labels[rows], p, np.random.RandomState(seed))
        unsafe = reason_not_to_adapt(guesses, public, X[rows], p)
        labels[rows] = guesses.spam
        weight[rows] *= 0 if unsafe else p.pool_weight * guesses.weight
        spam = rows & (labels == 1)
        weight[spam] = capped(weight[spam], p.pool_spam_cap)
    counted = unlabelled & (weight > 0)
    pooled = Examples(X, labels == 1, weight)[counted]
    weight[counted] *= _credibility(pooled, public, groups[counted], p)
    return labels, weight


def _credibility(pooled: Examples, public: Examples, groups: NDArray[Any], p: Parameters) -> Floats:
    """Spam full of words that mark another user's ham is a mistake, or bait to get it lost."""
    words = np.maximum(pooled.X.sum(axis=1), 1)
    public_spam, marked = public.X[public.spam], np.zeros(len(groups))
    for group in np.unique(groups):
        own = groups == group
        ham = pooled.X[own & ~pooled.spam]
        spam = vstack([public_spam, pooled.X[own & pooled.spam]], format="csr")
        in_ham, in_spam = document_frequency(ham), document_frequency(spam)
        markers = in_ham * spam.shape[0] > p.marker_ratio * (in_spam + 1) * ham.shape[0]
        marked = np.maximum(marked, ~own * (pooled.X @ (markers & (in_ham > 1))) / words)
    # With little public mail, much spam is taken for ham, and its words for markers.
    doubt = public.trust(p.few_known) * np.interp(
        marked, (p.marked_share / 5, p.marked_share), (0, 1)
    )
    return np.asarray(1 - pooled.spam * doubt)
