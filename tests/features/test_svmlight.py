from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.document import Document
from mailtailor.features.svmlight import MAX_ROW_BYTES, read_rows
from mailtailor.mail import svmlight
from mailtailor.mail.svmlight import lines_of, looks_like_svmlight
from mailtailor.mail.unreadable import Unreadable


def read(row):
    (result,) = read_rows([row])
    return result


def counts(row):
    return list(zip(*(array.tolist() for array in read(row).bag), strict=True))


@pytest.mark.parametrize(
    "row",
    [
        b"1 0:1 7:2 4294967295:255",
        b"-1 4294967295:300 7:2 0:1\r\n",
        b"\xef\xbb\xbf+1\t0:0.01  7:1.5 4294967295:1e999 # a comment",
        b"0 qid:3 0:1 5:0 7:1 7:1 4294967295:255 ",
    ],
)
def test_spellings_of_a_row_give_one_document(row):
    assert counts(row) == [(0, 1), (7, 2), (4294967295, 255)]
    assert read(row).id == "s1-548588c5efd277f797be071b4a796011"


def test_features_and_counts_tell_rows_apart():
    assert len({read(row).id for row in (b"0", b"0 1:1", b"0 1:2", b"0 2:1")}) == 4


def test_labels():
    rows = [b"+1 1:1", b"1.0 1:1", b"-1 1:1", b"0 1:1"]
    assert [row.label for row in read_rows(rows)] == ["spam", "spam", "ham", None]


def test_a_row_without_features_is_a_document():
    assert counts(b"-1\n") == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2 1:1", "label must be +1, -1 or 0, not '2'"),
        (b"3:1 4:1", "not '3:1'"),
        (b"1 3:1 4", "not '4'"),
        (b"1 3:-1", "not '3:-1'"),
        (b"1 3:nan", "not '3:nan'"),
        (b"1 3:1,5", "not '3:1,5'"),
        (b"1 \x1b[0m\xff", r"not '\x1b[0m\ufffd'"),
        (b"1 4294967296:1", "below 4294967296"),
        (b"Subject: hello", "looks like mail"),
        pytest.param(b"1" + b" 1:1" * (MAX_ROW_BYTES // 4), "longer than", id="huge"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_ends_nothing(row, cause):
    bad, good = read_rows([b"# made by a script\n", b"\r\n", row, b"1 1:1"])
    assert bad.reason.startswith("line 3: ")
    assert cause in bad.reason
    assert isinstance(good, Document)


@pytest.mark.parametrize("head", [b"+1 3:1 4:", b"# note\r\n\r\n0\r\n-1 qid:1 3:0.5", b"3 1:1"])
def test_svmlight_is_recognised(head):
    assert looks_like_svmlight(head)


@pytest.mark.parametrize("head", [b"", b"Subject: 1 2:3", b"From a\n1 2:3", b"412\nFrom: a"])
def test_mail_is_not_taken_for_svmlight(head):
    assert not looks_like_svmlight(head)


@pytest.mark.parametrize(
    "head", [b"1 12:30\n1 14:45\n", b"1 9:00 17:30\r\n2 9:15", b"1 12:30 lunch", b"0 12:30:45\n"]
)
def test_times_of_day_are_svmlight_only_by_name(head):
    assert not looks_like_svmlight(head, "times.txt")
    assert looks_like_svmlight(head, "train.SVM")
    assert looks_like_svmlight(head + b"\n0 130:1\n")


@settings(derandomize=True, deadline=None)
@given(st.text("a\r\n", max_size=12).map(str.encode), st.integers(1, 5))
def test_lines_end_alike_wherever_the_blocks_do(text, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(svmlight, "_BLOCK_BYTES", size)
        assert list(lines_of(BytesIO(text))) == text.splitlines(keepends=True)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789:.e+- \t", max_size=30).map(str.encode) | st.binary())
def test_any_row_gives_a_sound_document_or_a_reason(rest):
    result = read(b"1 " + rest)
    if isinstance(result, Unreadable):
        assert result.reason.isprintable()
    else:
        assert result.bag.features.tolist() == sorted(set(result.bag.features.tolist()))
        assert result.bag.counts.all()
