"""The starter corpora, which ship with the package as hashed word counts.

A file lists for each feature the messages that have it, as gaps, which compress well.
"""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import IO

import numpy as np

from mailtailor.features.document import Bag, Document
from mailtailor.features.planes import from_planes, to_planes

CLASSIC, MODERN = "starter", "starter-modern"
STARTER_FILES = {name: files("mailtailor.features") / f"{name}.npz" for name in (CLASSIC, MODERN)}


def read_starter(name: str = CLASSIC) -> Iterator[Document]:
    with STARTER_FILES[name].open("rb") as file:
        return read_corpus(file)


def read_corpus(file: IO[bytes]) -> Iterator[Document]:
    with np.load(file, allow_pickle=False) as archive:
        stored = dict(archive)
    vocabulary = from_planes(stored["feature_gaps"], "<i8").cumsum()
    owners = from_planes(stored["owner_gaps"], "<u2").cumsum(dtype=np.uint16)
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
        feature_gaps=to_planes(np.diff(vocabulary, prepend=0).astype("<i8")),
        frequencies=frequencies.astype("<u2"),
        owner_gaps=to_planes(np.diff(owners, prepend=0).astype("<u2")),  # a step back wraps round
        counts=counts[by_feature],
    )
