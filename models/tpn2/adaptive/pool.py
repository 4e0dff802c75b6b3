"""Other users' mail as examples."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import check_random_state

from tpn2._base import UNLABELLED, Floats, Matrix, Seed
from tpn2.adaptive._caution import reason_not_to_adapt
from tpn2.adaptive._examples import Examples
from tpn2.adaptive._sorting import Labels, sort_mailbox

# Of a sure guess, in public messages: it is of today, and of the same server.
POOL_WEIGHT = 4.0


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
    return labels, weight
