import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.document import FEATURE_BITS, Bag
from mailtailor.features.packing import pack, unpack


def bag_of(counts):
    features = sorted(counts)
    return Bag(np.array(features, np.int64), np.array([counts[f] for f in features], np.uint8))


def test_the_stored_format_never_changes():
    bag = bag_of({7: 1, 0xFFFFFFFE: 255, 0x2_0A0B0C0D: 3})
    assert pack(bag) == bytes.fromhex("01 03000000  07000000 feffffff 0d0c0b0a  01 ff 03  02")


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, 2**FEATURE_BITS - 1), st.integers(1, 255)))
def test_a_bag_comes_back_as_it_was(counts):
    features, found = unpack(pack(bag_of(counts)))
    assert list(zip(features.tolist(), found.tolist(), strict=True)) == sorted(counts.items())
    assert (features.dtype, found.dtype) == (np.int64, np.uint8)


def test_a_later_format_is_not_misread():
    with pytest.raises(ValueError, match="format 2"):
        unpack(bytes.fromhex("02 00000000"))
