import pytest

from mailtailor.features.words import MOST_UNICODE_CHARACTERS, tokenize


@pytest.mark.parametrize("costly", ["\u3316", "\ufdfa", "\u6f22\u5b57", "\u0441\u043b\u043e "])
def test_the_work_on_other_scripts_is_bounded_and_ascii_is_still_read(costly):
    def words(times):
        text = costly * times * MOST_UNICODE_CHARACTERS + " last"
        return [word for word in tokenize(text).split(b"\0") if word]

    assert words(2) == words(4)
    assert words(2)[-1] == b"last"
