"""A spam filter for every mailbox, with no labels asked of its owner."""

__version__ = "1.1.0"
