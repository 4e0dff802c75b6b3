"""The released name of `mailtailor.features.starter`."""

from mailtailor.features.starter import read_starter

__all__ = ["read_starter"]
