"""The `starter` corpus, which ships with the package as hashed word counts.

The file lists for each feature the messages that have it, as gaps, which compress well.
"""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.document import Bag, Document

STARTER_FILE = files("mailtailor.features") / "starter.npz"


def read_starter() -> Iterator[Document]:
    with STARTER_FILE.open("rb") as file:
        return read_corpus(file)


def read_corpus(file: IO[bytes]) -> Iterator[Document]:
    with np.load(file, allow_pickle=False) as archive:
        stored = dict(archive)
    vocabulary = _from_planes(stored["feature_gaps"], "<i8").cumsum()
    owners = _from_planes(stored["owner_gaps"], "<u2").cumsum(dtype=np.uint16)
    by_owner = owners.argsort(kind="stable")
    features = vocabulary.repeat(stored["frequencies"])[by_owner]
    counts = stored["counts"][by_owner]
    bounds = owners[by_owner].searchsorted(np.arange(len(stored["ids"]) + 1)).tolist()
    version = int(stored["feature_version"])
    return (
        Document(
            id_.decode(), Bag(features[a:b], counts[a:b]), version, label="spam" if spam else "ham"
        )
        for id_, spam, (a, b) in zip(
            stored["ids"], stored["is_spam"], pairwise(bounds), strict=True
        )
    )


def write_corpus(documents: Sequence[Document], file: IO[bytes]) -> None:
    """Write at most 65,535 labelled documents of one feature version."""
    (version,) = {document.feature_version for document in documents}
    features = np.concatenate([document.bag.features for document in documents])
    counts = np.concatenate([document.bag.counts for document in documents])
    sizes = [len(document.bag.features) for document in documents]
    by_feature = features.argsort(kind="stable")
    owners = np.array(range(len(documents)), np.uint16).repeat(sizes)[by_feature]
    vocabulary, frequencies = np.unique(features, return_counts=True)
    np.savez_compressed(
        file,
        feature_version=version,
        ids=np.array([document.id.encode() for document in documents]),
        is_spam=np.array([document.label == "spam" for document in documents]),
        feature_gaps=_to_planes(np.diff(vocabulary, prepend=0).astype("<i8")),
        frequencies=frequencies.astype("<u2"),
        owner_gaps=_to_planes(np.diff(owners, prepend=0).astype("<u2")),  # a step back wraps round
        counts=counts[by_feature],
    )


def _to_planes(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """All the first bytes, then all the second and so on: high bytes are mostly zero."""
    return numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.copy()


def _from_planes(planes: NDArray[np.uint8], dtype: str) -> NDArray[Any]:
    return planes.T.ravel().view(dtype)
