"""A bound on a message's features, which all that stores or trains on it can rely on."""

import numpy as np

from mailtailor.features.document import HASH_BITS, Bag, Namespace
from mailtailor.features.hashing import Terms, word_features


def trimmed(bag: Bag, terms: Terms, most: int) -> Bag:
    """At most `most` features: the subject's words, and then the body's in reading order.

    Each other namespace keeps an equal share at most, so that no flood of links leaves the words
    without room, and no flood of words the sender.
    """
    if len(bag.features) <= most:
        return bag
    namespaces = bag.features >> HASH_BITS
    ranks = np.arange(len(namespaces)) - namespaces.searchsorted(namespaces)
    kept = (namespaces != Namespace.WORD) & (ranks < most // len(Namespace))

    passages = [passage for namespace, passage in terms.passages if namespace == Namespace.WORD]
    words, firsts = np.unique(word_features(b"\0".join(reversed(passages))), return_index=True)
    earliest = words[firsts.argsort()[: most - kept.sum()]]
    kept[bag.features.searchsorted(earliest)] = True
    return Bag(bag.features[kept], bag.counts[kept])
