"""The released name of `mailtailor.features.matrix`."""

from mailtailor.features.matrix import presence, vocabulary

__all__ = ["presence", "vocabulary"]
