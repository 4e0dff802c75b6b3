"""Wanted mail, rendered from the openly licensed templates that sources.toml lists."""
