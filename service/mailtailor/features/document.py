"""What is left of a message once it has been read."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mailtailor.mail.label import Label

HASH_BITS = 32
FEATURE_BITS = 40
MAX_COUNT = 255

# Raised when mail gives other features than before. Stored rows carry the one that they have.
FEATURE_VERSION = 2


class Namespace(IntEnum):
    """The kinds of feature. Stored rows hold these numbers, so none is ever changed or reused."""

    WORD = 0  # of the body and the subject; also an svmlight id
    SUBJECT = 1
    LINK = 2
    SENDER = 3
    SENDER_DOMAIN = 4
    SENDER_NAME = 5
    REPLY_DOMAIN = 6
    LIST = 7
    ATTACHMENT = 8
    HIDDEN = 9  # how much of an HTML part's text cannot be seen


# The feature version that brought each namespace. In an older row, its absence says nothing.
INTRODUCED_IN = {
    Namespace.WORD: 1,
    Namespace.SUBJECT: 1,
    Namespace.LINK: 1,
    Namespace.SENDER: 1,
    Namespace.SENDER_DOMAIN: 1,
    Namespace.SENDER_NAME: 1,
    Namespace.REPLY_DOMAIN: 1,
    Namespace.LIST: 1,
    Namespace.ATTACHMENT: 1,
    Namespace.HIDDEN: 2,
}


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
    label: Label | None = None  # only svmlight rows and the starter corpus state their own
    sender_name: str = ""  # the display name, which anyone can choose


class Message(Protocol):
    """A document, or a stored row."""

    @property
    def id(self) -> str: ...
    @property
    def bag(self) -> Bag: ...
