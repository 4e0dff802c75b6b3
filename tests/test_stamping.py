import email
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor import __version__
from mailtailor.features.reading import read_messages
from mailtailor.stamping import Rating, stamp
from tests.support.delivery import without_stamp

SPAM, HAM = Rating("spam", 7.3, "personal"), Rating("ham", -2.0, "base")
MESSAGES = sorted((Path(__file__).parent / "mail/messages").rglob("*.eml"))

line_ends = st.sampled_from([b"\n", b"\r\n"])
texts = st.binary(max_size=20).map(lambda text: text.translate(None, b"\r\n"))
values = st.lists(texts, min_size=1, max_size=3)  # a value's lines
own_names = st.sampled_from([b"Subject", b"X-Spammer", b"Old-X-Spam-Flag", b"X-Spamd-Result"])
forged_names = st.sampled_from([b"X-Spam-Flag", b"x-spam-status ", b"X-SPAM-Level"])
bodies = st.lists(st.sampled_from([b"X-Spam-Flag: YES", b"\n", b"\r\n", b"\r", b"\0", b"\xff "]))
shares = st.floats(0.001, 0.999)


def test_the_headers_of_spam():
    assert stamp(b"Subject: Hi\n\nBody\n", SPAM).decode() == (
        f"X-Spam-Checker-Version: mailtailor {__version__} (personal model)\n"
        "X-Spam-Flag: YES\n"
        "X-Spam-Level: *******\n"
        "X-Spam-Status: Yes, score=7.3 required=5.0 tests=MAILTAILOR_SPAM autolearn=no "
        f"version={__version__}\n"
        "Subject: Hi\n\nBody\n"
    )


@pytest.mark.parametrize("rating", [HAM, Rating("unsure", 4.9, "base")])
def test_only_spam_has_a_flag(rating):
    headers = email.message_from_bytes(stamp(b"X-Spam-Flag: YES\nSubject: Hi\n\n", rating))
    assert "X-Spam-Flag" not in headers
    assert headers["X-Spam-Status"].startswith(f"No, score={rating.points} ")


@given(
    st.sampled_from([b"", b"\xef\xbb\xbf", b"From bob Mon Jan  5 09:00 2026\n"]),
    st.lists(st.tuples(st.booleans(), own_names, forged_names, values), max_size=5),
    bodies.map(b"".join),
    line_ends,
)
def test_old_stamps_go_and_every_other_byte_stays(preamble, fields, body, end):
    sent = kept = b""
    for is_forged, own, forged, lines in [*fields, (False, b"To", None, [b"ada"])]:
        field = (forged if is_forged else own) + b": " + (end + b"\t").join(lines) + end
        sent += field
        kept += b"" if is_forged else field
    ours = stamp(b"To: ada\n", HAM).removesuffix(b"To: ada\n").replace(b"\n", end)
    assert stamp(preamble + sent + end + body, HAM) == preamble + ours + kept + end + body


@given(st.binary(), line_ends)
def test_stamping_again_replaces_the_stamp(rest, end):
    message = b"To: ada" + end + b"Subject: Hi" + end + rest
    assert stamp(stamp(message, SPAM), HAM) == stamp(message, HAM)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_stamp_changes_no_id(end):
    plain = [path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", end) for path in MESSAGES]
    stamped = [stamp(message, SPAM) for message in plain]
    assert [d.id for d in read_messages(stamped)] == [d.id for d in read_messages(plain)]


def test_lines_that_end_in_cr_alone():
    stamped = stamp(b"X-Spam-Flag: YES\rSubject: Hi\r\rBody\r", HAM)
    assert without_stamp(stamped) == b"Subject: Hi\r\rBody\r"
    assert b"\n" not in stamped
    assert b"Flag" not in stamped


@given(shares, shares, shares)
def test_points_keep_the_order_and_only_spam_reaches_five(one, other, threshold):
    def points(score):
        return Rating.of("spam" if score > threshold else "unsure", score, threshold, "base").points

    low, high = sorted([one, other])
    assert -5 <= points(low) <= points(high) <= 10
    assert (points(one) >= 5) == (one > threshold)
    assert f"{points(one):.1f}" == str(points(one)) != "-0.0"
