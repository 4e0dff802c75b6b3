"""What words mean: one vector for each hash, distilled from a multilingual sentence model.

Only the training of a base model reads this. embeddings.NOTICE has the credits.
"""

from importlib.resources import files
from typing import IO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

EMBEDDINGS_FILE = files("mailtailor.features") / "embeddings.npz"
STEPS = 24  # to a unit; a vector's mean length is 1, and finer steps gain nothing


class Embeddings(NamedTuple):
    features: NDArray[np.int64]  # sorted and distinct
    steps: NDArray[np.int8]  # one row for each

    @classmethod
    def of(cls, features: NDArray[np.int64], vectors: NDArray[np.float32]) -> Self:
        return cls(features, np.rint(vectors * STEPS).clip(-127, 127).astype(np.int8))

    @classmethod
    def shipped(cls) -> Self:
        with EMBEDDINGS_FILE.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return cls(stored["feature_gaps"].cumsum(dtype=np.int64), stored["steps"])

    def write(self, file: IO[bytes]) -> None:
        gaps = np.diff(self.features, prepend=0).astype(np.uint32)
        np.savez_compressed(file, feature_gaps=gaps, steps=self.steps)

    def vectors(self, columns: NDArray[np.int64]) -> NDArray[np.float32]:
        """One row for each of the sorted `columns`, which hold all features; zeros for the rest."""
        vectors = np.zeros((len(columns), self.steps.shape[1]), np.float32)
        vectors[columns.searchsorted(self.features)] = self.steps
        vectors /= STEPS
        return vectors
