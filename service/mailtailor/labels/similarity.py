"""Which messages are so alike that one's label holds for the other. Each pair is a cell."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import HASH_BITS, Bag, Namespace
from mailtailor.features.matrix import presence, vocabulary
from mailtailor.features.minhash import NEAR, fingerprint

NEAR_FROM_ANOTHER_SENDER = 0.9


def are_near(rows: Sequence[Bag], columns: Sequence[Bag]) -> NDArray[np.bool_]:
    return _similarity(rows, columns) >= NEAR


def are_same_ham(rows: Sequence[Bag], ham: Sequence[Bag]) -> NDArray[np.bool_]:
    """Near, with no link host that the ham lacks: phishing copies a notice but for its links."""
    links = _only(Namespace.LINK, rows)
    has_no_new_link = _shared(_only(Namespace.LINK, ham), links) == _sizes(links)
    same: NDArray[np.bool_] = has_no_new_link.T & are_near(rows, ham)
    return same


def are_same_spam(rows: Sequence[Bag], spam: Sequence[Bag]) -> NDArray[np.bool_]:
    """Stricter than `are_near`, since a mistake here loses real mail.

    Phishing copies a real notice but for its links. Short posts to a list are mostly its footer.
    """
    links = _only(Namespace.LINK, spam)
    has_its_links = _shared(_only(Namespace.LINK, rows), links) == _sizes(links)
    senders = _only(Namespace.SENDER, spam)
    has_its_sender = _shared(_only(Namespace.SENDER, rows), senders) == _sizes(senders)
    needed = np.where(has_its_sender, NEAR, NEAR_FROM_ANOTHER_SENDER)
    same: NDArray[np.bool_] = has_its_links & (_similarity(rows, spam) >= needed)
    return same


def _similarity(rows: Sequence[Bag], columns: Sequence[Bag]) -> NDArray[np.float64]:
    """Jaccard's, or 0 for a pair that the index would not find.

    Otherwise a pair's outcome would depend on which others the index was asked about.
    """
    shared = _shared(rows, columns)
    either = np.add.outer(_sizes(rows), _sizes(columns)) - shared
    ours, theirs = (np.array([fingerprint(bag) for bag in bags]) for bags in (rows, columns))
    return np.where((ours[:, None] == theirs).any(axis=2), shared / np.maximum(either, 1), 0)


def _shared(rows: Sequence[Bag], columns: Sequence[Bag]) -> NDArray[np.float64]:
    features = vocabulary(min(rows, columns, key=len))
    return np.asarray((presence(rows, features) @ presence(columns, features).T).toarray())


def _sizes(bags: Sequence[Bag]) -> list[int]:
    return [len(bag.features) for bag in bags]


def _only(namespace: Namespace, bags: Sequence[Bag]) -> list[Bag]:
    bounds = [namespace << HASH_BITS, namespace + 1 << HASH_BITS]
    parts = (slice(*bag.features.searchsorted(bounds)) for bag in bags)
    return [Bag(bag.features[p], bag.counts[p]) for bag, p in zip(bags, parts, strict=True)]
