"""Containers to messages, and messages to their headers and visible text."""
