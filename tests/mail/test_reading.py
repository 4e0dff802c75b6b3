import hashlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.document import Document
from mailtailor.features.packing import pack
from mailtailor.features.reading import ReadingLimits, Unreadable, read_messages, text_of, words_of
from mailtailor.mail.parts import MAX_BOUNDARIES, MAX_HEAD_BYTES, MAX_READ_BYTES

SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("messages/**/*.eml"))]
HTML = b"Content-Type: text/html\n\n"
MULTIPART = b"Content-Type: multipart/mixed; boundary=b\n\n"
FORWARD = b"Content-Type: message/rfc822\n\n"
LETTER = (
    b"From: nora@example.org\nDate: 4 Mar 2025 10:30:00 +0100\nMessage-ID: <1@example.org>\n"
    b"Subject: [SPAM] Two words\n" + MULTIPART + b"--b\n\nSome text\n"
    b"--b\nContent-Type: image/png; name=a.png\n\nxyz\n--b--\n"
)


def read(raw, **limits):
    return read_messages([raw], ReadingLimits(**limits))[0]


def counts(raw, **limits):
    words, bag = words_of(raw, ReadingLimits(**limits)), read(raw, **limits).bag
    return {words[feature]: count for feature, count in zip(*bag, strict=True)}


def test_the_id_follows_the_documented_recipe():
    pieces = (
        b"nora@example.org 4Mar202510:30:00+0100 <1@example.org Twowords Sometext image/png a.png"
    )
    assert read(LETTER).id == "m1-" + hashlib.sha256(pieces.replace(b" ", b"\n")).hexdigest()[:32]


@pytest.mark.parametrize("piece", [b"nora", b"Mar", b"<1", b"Two", b"Some", b"image", b"a.png"])
def test_each_piece_of_the_recipe_tells_messages_apart(piece):
    assert read(LETTER.replace(piece, piece + b"x")).id != read(LETTER).id


def test_limits_do_not_change_the_id():
    assert read(LETTER, text_bytes=2).id == read(LETTER).id


@pytest.mark.parametrize("subject", ["Spam report", "[spamassassin] news", "[list] about spam"])
def test_talk_of_spam_is_no_spam_tag(subject):
    assert read(f"Subject: {subject}\n\n".encode()).subject == subject


def test_words_are_counted_up_to_255():
    raw = b"Subject: Two\n\nOne TWO " + b"many " * 300
    assert counts(raw) == {"one": 1, "two": 2, "subject:two": 1, "many": 255}


def test_case_and_spacing_of_punctuation_do_not_matter():
    assert counts(b"Subject:\n\nDon't pay $5.50!") == counts(b"Subject:\n\ndon ' t pay $ 5 . 50 !")


@pytest.mark.parametrize(
    ("header", "sender"),
    [
        (b'"Vale, Nora" <NORA@example.org>', "nora@example.org"),
        (b'"bank@example.com" <nora@example.org>', "nora@example.org"),
        (b"Nora <nora@example.org", "nora@example.org"),
        (b"Mail Robot", "Mail Robot"),
    ],
)
def test_sender(header, sender):
    assert read(b"From: %s\n\n" % header).sender == sender


@pytest.mark.parametrize(
    "date", [b"", b"yesterday", b"1 Jan 2147483647 00:00:00 +0000", b"31 Dec 9999 23:59:59 -1200"]
)
def test_a_bad_date_is_none(date):
    assert read(b"Date: %s\n\ntext" % date).date is None


def test_the_subject_is_short_and_printable():
    subject = read(b"Subject: =?utf-8?q?a=00b=1B[31m=E2=80=AE?= " + b"x" * 500 + b"\n\n").subject
    assert subject.startswith("ab[31m xx")
    assert len(subject) <= 200


def test_text_of_gives_what_a_reader_sees():
    raw = HTML + b"<style>b {}</style><p>1 &lt; 2</p>\n\n\n<p><b>Th</b>ree</p>"
    assert text_of(raw) == "1 < 2\n\nThree"


@pytest.mark.parametrize(
    "head",
    [b"Content-Transfer-Encoding: base64", b"Content-Type: text/plain; charset=iso-2022-kr"],
)
def test_a_wrong_declaration_does_not_hide_plain_text(head):
    assert text_of(head + b"\n\nplain words\n") == "plain words"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b"\r\n \r\n", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ".msg"),
        (b"!BDN\x00\x00", ".pst"),
        ("Subject: hello\n\n".encode("utf-16"), "UTF-16"),
        (b"# rows\n+1 3:1 9:2\n", "text/x-svmlight"),
        (b"Dear Nora,\nSubject: none\n", "header lines"),
        (b'{"subject": "hello"}', "header lines"),
        (b"name: value\n\ntext", "header lines"),
    ],
)
def test_what_is_not_mail_is_named(raw, cause):
    assert cause in read(raw).reason
    assert (words_of(raw), text_of(raw)) == ({}, "")


def test_nesting_is_read_up_to_the_limit_and_refused_beyond_it():
    assert "core" in counts(FORWARD * 3 + b"\ncore", mime_depth=3)
    assert "nested more than 3" in read(FORWARD * 4 + b"\ncore", mime_depth=3).reason
    assert "nested more than 20" in read(FORWARD * 10_000).reason


def test_a_huge_header_is_refused():
    assert "header is longer" in read(b"Subject: " + b"x" * MAX_HEAD_BYTES + b"\n\ntext").reason


def test_the_text_limit_is_in_bytes_and_shared_by_the_parts():
    raw = MULTIPART + "--b\n\néé\n--b\n\nab cd\n--b\n\nef\n--b--\n".encode()
    assert counts(raw, text_bytes=7) == {"éé": 1, "ab": 1}


def test_parts_beyond_the_limit_are_not_told_apart():
    early, late = (b"--b\nContent-Type: image/%s\n\n\n" % kind for kind in (b"png", b"gif"))
    assert counts(MULTIPART + early * MAX_BOUNDARIES + late) == {"attachment:image/png": 255}


def test_a_large_attachment_does_not_hide_the_text_after_it():
    attachment = b"--b\nContent-Type: image/png\n\n" + b"A" * MAX_READ_BYTES
    assert "after" in counts(FORWARD + MULTIPART + attachment + b"\n--b\n\nafter\n--b--\n")


@pytest.mark.parametrize(
    "unit",
    ["<div>", "<a ", "<!--", "<style>", "&#" + "9" * 5000, "://", "\u0301\u0323", "\ufdfa"],
    ids=lambda unit: ascii(unit[:8]),
)
def test_pathological_html_is_read(unit):
    assert "start" in counts(HTML + b"start " + (unit * (100_000 // len(unit))).encode())


def test_a_batch_equals_its_messages_read_one_by_one():
    raws = [*SAMPLES, b"", b"Subject:\n\n", b"Subject: long\n\n" + b"word " * 9000, *SAMPLES, b""]

    def outcome(result):
        return result if isinstance(result, Unreadable) else (result.id, pack(result.bag))

    assert [outcome(each) for each in read_messages(raws)] == [outcome(read(raw)) for raw in raws]
    assert read_messages([]) == []


@st.composite
def damaged_messages(draw):
    raw = bytearray(draw(st.sampled_from(SAMPLES)))
    syntax = [b"\n", b"\r", b"\n\n", b"\0", b'"', b"<", b"--b", b"&#xD800;", b"=?utf-16?b?ANg=?="]
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(raw)))
        raw[at : at + draw(st.integers(0, 9))] = draw(st.sampled_from(syntax) | st.binary())
    return bytes(raw)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(damaged_messages() | st.binary() | st.text().map(lambda text: HTML + text.encode()))
def test_any_bytes_give_a_sound_document_or_a_reason(raw):
    result = read(raw)
    if isinstance(result, Document):
        assert result.bag.features.tolist() == sorted(words_of(raw))
        assert result.bag.counts.all()
        assert (result.sender + result.subject).isprintable()
    else:
        assert result.reason
