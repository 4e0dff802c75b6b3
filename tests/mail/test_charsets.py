import base64

import pytest
import webencodings
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.reading import read_messages, text_of, words_of

SAMPLES = ("会議", "회의", "скидка", "καλή", "שלום", "سلام", "ประชม", "grüße", "plain")


def body(charset, data, media_type=b"text/plain"):
    head = b"Content-Type: %s; charset=%s\n" % (media_type, charset.encode())
    return text_of(head + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(data))


def subject(value):
    return read_messages([b"Subject: %s\n\n" % value])[0].subject


def sample_in(codec):
    return next(s for s in SAMPLES if s.encode(codec, "replace").decode(codec) == s)


def test_every_name_of_the_whatwg():
    for label, name in webencodings.LABELS.items():
        if name not in ("replacement", "x-user-defined") and "ascii" not in label:
            codec = webencodings.lookup(label).codec_info.name
            codec = "utf-8" if label == "ansi_x3.4-1968" else codec
            assert body(label, sample_in(codec).encode(codec)) == sample_in(codec), label


@pytest.mark.parametrize(
    ("label", "codec"),
    [
        *[(f"cp{n}", f"cp{n}") for n in (437, 720, 737, 775, 852, 855, 862, 932, 949, 950, 1125)],
        *[(name, "cp850") for name in ("cp-850", "IBM850", "x-cp850", "dos-850", '"850"')],
        *[(f"ISO-2022-{n}", f"iso2022_{n}") for n in ("JP", "JP-1", "JP-2", "JP-2004", "KR")],
        *[(name, "utf-8") for name in ("ansi_x3.4-1968", "us", "ISO646-US", "zlib", "punycode")],
        ("windows-936", "gbk"),
        ("cp50220", "iso2022_jp"),
        ("hz-gb-2312", "hz"),
        ("utf-7", "utf-7"),
        ("utf-16", "utf-16"),
        ("iso-8859-1", "utf-8-sig"),
    ],
)
def test_other_names(label, codec):
    text = "会议" if codec == "hz" else sample_in(codec)
    assert body(label, text.encode(codec)) == text
    assert subject(b"=?%s?B?%s?=" % (label.encode(), base64.b64encode(text.encode(codec)))) == text


@pytest.mark.parametrize(
    ("label", "data"), [("utf-7", b"a +2AA- b"), ("iso-2022-jp-2", b"a \x1b.J\x1bNx b")]
)
def test_bytes_that_trip_a_codec(label, data):
    assert body(label, data).split()[::2] == ["a", "b"]


@pytest.mark.parametrize("header", ["", "us-ascii", "unknown-8bit"])
@pytest.mark.parametrize(
    "declaration",
    [
        b"<meta charset=koi8-r>",
        b"<META content='text/html; Charset=KOI8-R' http-equiv=content-type>",
        b'<?xml version="1.0" encoding="koi8-r"?>',
        b'<!-- <meta charset=big5> --><meta charset="none"><meta charset = "koi8-r"/>',
    ],
)
def test_html_declares_its_own_charset(header, declaration):
    assert body(header, declaration + "скидка".encode("koi8-r"), b"text/html") == "скидка"


def test_the_header_overrules_html():
    assert body("utf-8", "<meta charset=koi8-r>скидка".encode(), b"text/html") == "скидка"


@pytest.mark.parametrize(
    "value",
    [
        b"=?utf-8?q?sch=C3?=\n =?UTF8?b?tm5lIE3DtmJlbA==?=",
        b"=?iso-8859-1?Q?sch\xf6ne_M\xf6bel?=",
        "=?utf-8?q?schöne Möbel?=".encode(),
        b"sch=?cp850?q?=94?=ne =?utf-8*de?b?TcO2YmVs?=",
        b"=?unknown-8bit?q?sch=C3=B6ne?= M\xc3\xb6bel",
        b"=?utf-8?b?c2Now7ZuZQ?= =?latin1?q?_M=F6bel?=",
    ],
)
def test_encoded_words(value):
    assert subject(value) == "schöne Möbel"
    assert "from-name:möbel" in words_of(b"From: %s <a@example.org>\n\n" % value).values()


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sampled_from(["utf-8", "shift_jis", "iso-2022-jp", "utf-16be"]), st.integers(0, 20))
def test_a_character_may_be_split_anywhere(charset, at):
    data = "明日の会議".encode(charset)
    halves = [base64.b64encode(half) for half in (data[:at], data[at:])]
    assert (
        subject(b" ".join(b"=?%s?B?%s?=" % (charset.encode(), h) for h in halves)) == "明日の会議"
    )
