"""What a verdict needs of a message, be it stored or on its way."""

from collections.abc import Collection
from functools import cached_property
from typing import Protocol

from mailtailor.features.document import Document, Message
from mailtailor.labels import digests
from mailtailor.mail import correspondence


class Origin(Protocol):
    @property
    def sender(self) -> str: ...
    @property
    def forged(self) -> bool:
        """It failed DMARC, or its From is not plainly the one address `sender`."""

    @property
    def cites(self) -> bytes:
        """The packed digests of the Message-IDs that it answers."""


class Mail(Message, Origin, Protocol):
    pass


class Incoming:
    """A message with its bytes. The header is read only if asked, which most verdicts don't."""

    def __init__(
        self, document: Document, raw: bytes, authserv_ids: Collection[str], dmarc_failed: bool
    ) -> None:
        self.document, self.raw = document, raw
        self.id, self.bag, self.sender = document.id, document.bag, document.sender
        self._authserv_ids, self._dmarc_failed = authserv_ids, dmarc_failed
        self._head = b""

    def drop_body(self) -> None:
        """For a message that is to wait in memory."""
        self.raw = correspondence.without_body(self.raw)

    def read_header(self) -> None:
        """Now, for a caller who would otherwise do it under a lock."""
        _ = self.forged, self.cites

    @property
    def head(self) -> bytes:
        self._head = self._head or correspondence.head_of(self.raw)
        return self._head

    @cached_property
    def forged(self) -> bool:
        if self._dmarc_failed or correspondence.failed_dmarc(self.head, self._authserv_ids):
            return True
        return "@" in self.sender and not correspondence.is_only_from(self.head, self.sender)

    @cached_property
    def cites(self) -> bytes:
        cited = correspondence.cited_ids(self.head)
        return digests.pack(map(digests.of_text, cited)) if cited else b""
