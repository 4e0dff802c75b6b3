"""Made-up mail. Each topic has words of its own, so what a model should learn is known."""

import random

from mailtailor.mail.containers import write_mbox

COMMON = [f"common{n}" for n in range(60)]


def message(text, subject="Hello", sender="someone@example.org"):
    return f"From: {sender}\nSubject: {subject}\n\n{text}\n".encode()


def about(*topics, count, seed=0):
    """Messages that draw on the words of the topics, and on words that all mail has."""
    chance = random.Random(f"{topics}{seed}")
    words = [f"{topic}{n}" for topic in topics for n in range(80 // len(topics))]
    return [
        message(
            " ".join(chance.sample(words, 20) + chance.sample(COMMON, 10)),
            subject=" ".join(chance.sample(words, 3)),
            sender=f"{chance.choice(words)}@{topics[0]}.example",
        )
        for _ in range(count)
    ]


def mbox(messages):
    return write_mbox(messages)
