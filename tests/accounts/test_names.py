import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor.accounts.names import fold


@pytest.mark.parametrize(
    ("given_name", "folded"),
    [
        ("Alice+news@Example.org", "alice@example.org"),
        ("ALICE+a+b", "alice"),
        ("+4930123@fax.example", "+4930123@fax.example"),
        ("Zoe\N{COMBINING DIAERESIS}@example.org", "zoë@example.org"),
    ],
)
def test_folding(given_name, folded):
    assert fold(given_name) == folded


@given(st.text(st.sampled_from("aAİß+@. \N{COMBINING DIAERESIS}")))
def test_a_stored_name_finds_itself(name):
    assert fold(fold(name)) == fold(name)
