"""Arrays as planes of bytes, which compress far better than whole numbers do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_planes(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """All the first bytes, then all the second and so on: high bytes are mostly zero."""
    return numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.copy()


def from_planes(planes: NDArray[np.uint8], dtype: str) -> NDArray[Any]:
    return planes.T.ravel().view(dtype)
