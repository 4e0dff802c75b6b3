"""A message past the limit on features keeps what a reader would see first."""

import numpy as np

from mailtailor.features.reading import ReadingLimits, read_messages, words_of
from tests.support.made_up import message

LIMITS = ReadingLimits(features=100)
WORDS = [f"word{n}" for n in range(500)]


def kept(raw):
    (document,), names = read_messages([raw], LIMITS), words_of(raw)
    assert np.all(np.diff(document.bag.features) > 0)
    return dict(zip(map(names.get, document.bag.features), document.bag.counts, strict=True))


def test_the_subject_the_sender_and_the_first_words_stay_with_their_counts():
    found = kept(message(" ".join([*WORDS, "word0"]), subject="Lunch"))
    heading = ["lunch", "subject:lunch", "from:someone@example.org", "from-domain:example.org"]
    assert found == dict.fromkeys([*heading, *WORDS[:96]], 1) | {"word0": 2}


def test_links_cannot_crowd_out_the_words():
    links = "".join(f'<a href="http://{word}.example/"></a>' for word in WORDS)
    found = kept(b"Content-Type: text/html\n" + message(links + " ".join(WORDS[:50])))
    assert sum(name.startswith("link:") for name in found) == 10
    assert found.keys() >= set(WORDS[:50])


def test_the_id_does_not_depend_on_the_limit():
    raws = [message(" ".join(WORDS))]
    assert read_messages(raws, LIMITS)[0].id == read_messages(raws)[0].id


def test_half_a_megabyte_of_distinct_words_gives_the_default_limit():
    (document,) = read_messages([message(" ".join(f"w{n}" for n in range(80_000)))])
    assert len(document.bag.features) == 10_000
