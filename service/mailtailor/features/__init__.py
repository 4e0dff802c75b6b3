"""Text to words, words to hashes, and the form in which those are stored."""
