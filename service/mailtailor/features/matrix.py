"""Bags as rows of a sparse matrix whose columns are the features that occur."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mailtailor.features.document import Bag


def vocabulary(bags: Sequence[Bag], most: int | None = None) -> NDArray[np.int64]:
    """The features that occur, sorted; of more than `most`, the commonest."""
    features, counts = np.unique(_all_features(bags), return_counts=True)
    if most is None or len(features) <= most:
        return features
    return features[np.sort(np.argsort(-counts, kind="stable")[:most])]


def union(*parts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Of sorted parts. Merging them is ten times as fast as the hashing in `np.union1d`."""
    merged = np.sort(np.concatenate(parts), kind="stable")
    return merged[np.diff(merged, prepend=-1) > 0]


def presence(bags: Sequence[Bag], columns: NDArray[np.int64]) -> csr_array:
    """1 where a bag holds a column's feature. Other features are left out."""
    features = _all_features(bags)
    places = np.searchsorted(columns, features)
    known = np.append(columns, -1)[places] == features
    ends = np.cumsum([0, *(len(bag.features) for bag in bags)])
    row_starts = np.append(0, np.cumsum(known))[ends]
    # liblinear takes 32-bit indices only.
    parts = np.ones(known.sum()), places[known].astype(np.int32), row_starts.astype(np.int32)
    return csr_array(parts, shape=(len(bags), len(columns)))


def _all_features(bags: Sequence[Bag]) -> NDArray[np.int64]:
    return np.concatenate([np.empty(0, np.int64), *(bag.features for bag in bags)])
