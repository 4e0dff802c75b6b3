"""Uploads into mailboxes and corpora, and how long their mail stays."""
