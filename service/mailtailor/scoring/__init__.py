"""The stored model, and the scores and verdicts that come from it and from a user's labels."""
