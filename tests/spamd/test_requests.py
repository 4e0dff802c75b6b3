import asyncio
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor.spamd import replies
from mailtailor.spamd.listener import LONGEST_LINE
from mailtailor.spamd.requests import Refusal, Status, read_request

MOST_BYTES = 1000
CHECK = b"CHECK SPAMC/1.5\r\n"
PIECES = [
    *(CHECK, b"TELL SPAMC/1.3\n", b"User: ", b"Content-length: ", b"Compress: zlib\r\n", b"\r\n"),
    *(b"\n", b":", b"3", b"-", b"\xff", b"\0", "\u0663".encode(), zlib.compress(b"Hi")),
]


def received(data, step=2**16, closes=True):
    """The request and its message, when `data` arrives `step` bytes at a time."""

    async def converse():
        reader = asyncio.StreamReader(LONGEST_LINE)
        reading = asyncio.create_task(read_request(reader, MOST_BYTES))
        for start in range(0, len(data), step):
            reader.feed_data(data[start : start + step])
            await asyncio.sleep(0)
        if closes:
            reader.feed_eof()
        return await asyncio.wait_for(reading, 30)

    request = asyncio.run(converse())
    return request, request and request.message(MOST_BYTES)


@given(
    message=st.binary(max_size=200),
    user=st.emails(),
    compressed=st.booleans(),
    has_length=st.booleans(),
    step=st.integers(1, 50),
)
def test_a_request_is_read_however_it_arrives(message, user, compressed, has_length, step):
    body = zlib.compress(message) if compressed else message
    head = f"PROCESS SPAMC/1.5\r\nUser: {user}\r\n"
    head += "Compress: zlib\r\n" * compressed + f"Content-length: {len(body)}\r\n" * has_length
    request, read = received(head.encode() + b"\r\n" + body, step, closes=not has_length)
    assert (request.verb, request.version, request.user, read) == ("PROCESS", (1, 5), user, message)


@given(st.sampled_from([b"", CHECK]), st.lists(st.sampled_from(PIECES)).map(b"".join))
def test_anything_else_is_read_or_refused_in_one_line(start, rest):
    try:
        _, message = received(start + rest)
    except Refusal as refusal:
        line = replies.refused(refusal)
    else:
        assert len(message or b"") <= MOST_BYTES
        return
    assert line.startswith(b"SPAMD/1.0 ")
    assert line.splitlines() == [line.removesuffix(b"\r\n")]


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", Status.EX_PROTOCOL, "such as CHECK"),
        (CHECK + b"User: ada\r\n", Status.EX_PROTOCOL, "blank line"),
        (CHECK + b"User: ada\r\nuser: bob\r\n\r\n", Status.EX_PROTOCOL, "repeats"),
        (CHECK + b"User: " + b"a" * 9000 + b"\r\n\r\n", Status.EX_PROTOCOL, "too long"),
        (CHECK + b"Content-length: -1\r\n\r\n", Status.EX_PROTOCOL, "not a number"),
        (CHECK + b"Content-length: 9\r\n\r\nshort", Status.EX_PROTOCOL, "shorter"),
        (CHECK + b"Content-length: 1001\r\n\r\n", Status.EX_DATAERR, "larger"),
        (CHECK + b"\r\n" + b"a" * 1001, Status.EX_DATAERR, "larger"),
        (CHECK + b"Compress: gzip\r\n\r\n", Status.EX_PROTOCOL, "zlib"),
        (CHECK + b"Compress: zlib\r\n\r\nplain", Status.EX_DATAERR, "not zlib"),
        (CHECK + b"Compress: zlib\r\n\r\n" + zlib.compress(b"a")[:-1], Status.EX_DATAERR, "whole"),
        (
            CHECK + b"Compress: zlib\r\n\r\n" + zlib.compress(b"a" * 9**6),
            Status.EX_DATAERR,
            "larger",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, status, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        received(data)
    assert refusal.value.status is status


def test_version_1_0_has_no_fields():
    _, message = received(b"CHECK SPAMC/1.0\r\nSubject: Hi\r\n\r\nBody")
    assert message == b"Subject: Hi\r\n\r\nBody"
