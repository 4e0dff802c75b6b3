"""Made-up data whose truth is known."""

import numpy as np
from scipy.sparse import csr_array


def documents(positives, hidden, negatives, seed=0):
    """Word counts, labels (1 for the first `positives` rows) and true classes."""
    random = np.random.default_rng(seed)
    truth = np.repeat([1, 0], [positives + hidden, negatives])
    topics = np.repeat([[1, 3, 8], [8, 3, 1]], 10, axis=1) / 120
    X = random.multinomial(30, topics[truth]).astype(float)
    return X, (np.arange(len(truth)) < positives).astype(int), truth


def points(positives, hidden, negatives, seed=0):
    """The same, from two Gaussians in four dimensions."""
    _, y, truth = documents(positives, hidden, negatives)
    return np.random.default_rng(seed).normal(size=(len(y), 4)) + 2.5 * truth[:, None], y, truth


def office(size=60, seed=0):
    """Public mail and the mailboxes "ann" and "bob": X, y, groups and true classes.

    Words 0-19 lean to spam or ham everywhere. Words 20-39 are spam's, but not in public mail.
    Words 40-59 are in Ann's ham and 60-79 in Bob's.
    """
    groups = np.repeat(["public", "ann", "bob"], [40, size, size])
    truth = np.arange(len(groups)) % 2
    chance = np.zeros((len(groups), 80))
    chance[:, :20] = np.repeat([[0.12, 0.3], [0.3, 0.12]], 10, axis=1)[truth]
    chance[(groups != "public") & (truth == 1), 20:40] = 0.3
    chance[(groups == "ann") & (truth == 0), 40:60] = 0.3
    chance[(groups == "bob") & (truth == 0), 60:80] = 0.3
    X = np.random.default_rng(seed).random(chance.shape) < chance
    return csr_array(X.astype(float)), np.where(groups == "public", truth, -1), groups, truth
