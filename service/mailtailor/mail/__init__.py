"""Containers to messages, messages to text, text to features."""
