import pytest

from mailtailor.mail.containers import Skipped, read_single, write_mbox
from mailtailor.mail.containers.blocks import BLOCK_BYTES
from tests.support.containers import SEPARATOR, contents, letter, mbox_of, read

ONE, TWO = letter("One"), letter("Two")


@pytest.fixture(params=[b"\n", b"\r\n"], ids=["LF", "CRLF"])
def ends(request):
    return lambda data: data.replace(b"\n", request.param)


@pytest.mark.parametrize(
    "separator",
    [
        "From ada@example.org Mon Mar  2 09:15:00 2026",
        "From - Mon Mar 02 09:15:00 2026",
        "From ada@example.org  Mon Mar  2 09:15 CET 2026",
        "From ada@example.org Mon, 2 Mar 2026 09:15:00 +0000",
        "From jürgen@exämple.org Mo Mär  2 09:15:00 2026",
        "From Jürgen Groß",
        "From ada@example.org",
        "From ",
    ],
)
def test_separators_of_every_program(separator, ends):
    mbox = mbox_of(ONE, TWO, separator=f"{separator}\n".encode())
    assert contents(read(ends(mbox))) == [ends(ONE), ends(TWO)]


@pytest.mark.parametrize(
    "body",
    [
        "Dear Bo,\n\nFrom here on it is easy.\nReally.",
        "Dear Bo,\n\nFrom Monday on:\nNote: bring boots",
        "Dear Bo,\n\nFrom 9:00 to 10:00 in 2026\nSubject: algebra",
        "Dear Bo,\n\nFrom \n\nthe top",
        "It began with\nFrom ada@example.org Mon Mar  2 09:15:00 2026\nand no more.",
    ],
)
def test_an_unquoted_from_in_a_body_splits_nothing(body, ends):
    message = letter("One", body)
    assert contents(read(ends(mbox_of(message, TWO)))) == [ends(message), ends(TWO)]


def test_one_level_of_quoting_is_removed(ends):
    quoted = letter("One", ">From me\n>>From you\n> From them")
    plain = letter("One", "From me\n>From you\n> From them")
    assert contents(read(ends(mbox_of(quoted)))) == [ends(plain)]


def test_no_blank_line_between_messages_and_no_last_line_break():
    assert contents(read(SEPARATOR + ONE + SEPARATOR + TWO[:-1])) == [ONE, TWO[:-1]]


@pytest.mark.parametrize("preamble", [b"\xef\xbb\xbf", b"\n", b"\xef\xbb\xbf\r\n\r\n"])
def test_what_editors_put_first(preamble):
    assert contents(read(preamble + mbox_of(ONE, TWO))) == [ONE, TWO]


def test_lines_that_end_in_cr_alone():
    assert contents(read(mbox_of(ONE, TWO).replace(b"\n", b"\r"))) == [ONE, TWO]


def test_an_entry_that_is_no_mail_keeps_its_place():
    messages = [ONE, b"\x00\x01 no header\n", b"\n", b"\n" + TWO]
    assert contents(read(write_mbox(messages))) == messages


def test_a_separator_is_found_wherever_the_blocks_meet():
    for shift in range(-60, 8):
        first = ONE + b"x" * (BLOCK_BYTES + shift - len(SEPARATOR + ONE)) + b"\n"
        assert contents(read(mbox_of(first, TWO))) == [first, TWO]


@pytest.mark.parametrize("size", [1001, 3 * BLOCK_BYTES])
def test_a_message_past_the_limit_is_skipped_and_the_next_is_read(size):
    large, largest_allowed = ONE.ljust(size - 1) + b"\n", ONE.ljust(999) + b"\n"
    items = read(mbox_of(large, largest_allowed, large), message_bytes=1000)
    reason = "the message is larger than the limit of 1,000 bytes"
    assert contents(items) == [
        Skipped(reason, "message 1"),
        largest_allowed,
        Skipped(reason, "message 3"),
    ]


def test_a_declared_message_is_never_split():
    data = mbox_of(ONE, TWO)
    assert read_single(data).data == data


def test_a_message_that_quotes_an_mbox_is_one_message():
    message = letter("My mailbox", mbox_of(ONE, TWO).decode())
    assert contents(read(message)) == [message]
