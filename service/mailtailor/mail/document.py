"""What is left of a message once it has been read."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Label = Literal["spam", "ham"]

HASH_BITS = 32
FEATURE_BITS = 40


class Bag(NamedTuple):
    """A message's features and how often each occurs.

    A feature is `namespace << HASH_BITS | hash`. They are sorted and distinct.
    """

    features: NDArray[np.int64]
    counts: NDArray[np.uint8]


@dataclass(slots=True)
class Document:
    id: str
    bag: Bag
    feature_version: int
    sender: str = ""
    subject: str = ""
    date: datetime | None = None
    folder: str | None = None
    label: Label | None = None  # only svmlight rows state their own
