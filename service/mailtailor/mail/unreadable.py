"""What is left of bytes that hold no message."""

from dataclasses import dataclass


@dataclass
class Unreadable:
    """Stands in for a document, so that one bad message never ends a batch."""

    reason: str

    def at(self, source: str) -> "Unreadable":
        """With the place, if there is one, before the reason."""
        return Unreadable(f"{source}: {self.reason}") if source else self


class UnreadableError(ValueError):
    """Its text is the reason that the user is given."""
