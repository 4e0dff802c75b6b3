import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.document import Namespace
from mailtailor.features.hashing import Terms, bags_of
from mailtailor.features.reading import words_of

MESSAGE = """\
From: Nora <nora@example.org>
Reply-To: desk@example.org
List-Id: <example.org>
Subject: Café
Content-Type: multipart/mixed; boundary=b

--b

a walk https://example.org
--b
Content-Type: image/png

--b--
"""


def documented_hash(word):
    multipliers = [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93]
    lanes = [int.from_bytes(word[at : at + 8], "little") for at in range(0, 32, 8)]
    return sum((x ^ x >> 32) * k for x, k in zip(lanes, multipliers, strict=True)) % 2**64 >> 32


@pytest.mark.parametrize(
    ("word", "feature"),
    [
        ("a", 0x0_F3051F49),
        ("walk", 0x0_735EB3BE),
        ("café", 0x0_B0EFB3A8),
        ("subject:café", 0x1_B0EFB3A8),
        ("link:example.org", 0x2_A05932DF),
        ("from:nora@example.org", 0x3_C017F6F7),
        ("from-domain:example.org", 0x4_A05932DF),
        ("from-name:nora", 0x5_8773A415),
        ("reply-domain:example.org", 0x6_A05932DF),
        ("list:example.org", 0x7_A05932DF),
        ("attachment:image/png", 0x8_00000000 | zlib.crc32(b"image/png")),
    ],
)
def test_hashes_never_change(word, feature):
    assert words_of(MESSAGE.encode())[feature] == word


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.binary(max_size=50), max_size=6).map(b"\0".join), max_size=4))
def test_bags_follow_the_documented_hash(passages):
    bags = bags_of([Terms([(Namespace.WORD, passage)], []) for passage in passages])
    for passage, bag in zip(passages, bags, strict=True):
        expected = sorted(documented_hash(word) for word in passage.split(b"\0") if word)
        assert bag.features.repeat(bag.counts).tolist() == expected
