import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.packing import pack
from mailtailor.features.reading import read_messages, text_of, words_of

BASE64 = b"Content-Transfer-Encoding: base64\n\n"
INNER = b"Subject: =?cp850?q?gr=81=E1e?=\n" + BASE64 + base64.encodebytes(b"inner words")
REPORT = b"\nSpam detection software has looked at this.\n 3.5 BAYES_99 BODY\n"
ORIGINAL = b"From: a@example.org\nList-Id: <b.example>\nSubject: Prize\n\nClaim it\n"

# From openssl cms -sign -nodetach -nocerts -noattr, without and with -stream.
SIGNED_WHOLE = b"""\
MIHXBgkqhkiG9w0BBwKggckwgcYCAQExDTALBglghkgBZQMEAgEwNwYJKoZIhvcNAQcBoCoEKENv
bnRlbnQtVHlwZTogdGV4dC9wbGFpbg0KDQpzaWduZWQgd29yZHMxeTB3AgEBMBEwDDEKMAgGA1UE
AwwBYQIBATALBglghkgBZQMEAgEwCgYIKoZIzj0EAwIERjBEAiAktktzzD1awsu+/S9wwZtlA/OK
/Tqei78dVUtQ19SAGQIgFedd/vaGoZCFAWRzbinjg08PPZPFbgspNFbpul+p22Y=
"""
SIGNED_IN_CHUNKS = b"""\
MIAGCSqGSIb3DQEHAqCAMIACAQExDTALBglghkgBZQMEAgEwgAYJKoZIhvcNAQcBoIAkgAQoQ29u
dGVudC1UeXBlOiB0ZXh0L3BsYWluDQoNCnNpZ25lZCB3b3JkcwAAAAAAADF7MHkCAQEwETAMMQow
CAYDVQQDDAFhAgEBMAsGCWCGSAFlAwQCATAKBggqhkjOPQQDAgRIMEYCIQCYPmU2QICg8lENsBhI
csdGr4+DpJmKaZLTbdGNA/5uvAIhAKYf47sLuD1+ddwzayE6G3PlDU/Iei/HuwCgWVd6DlnwAAAA
AAAA
"""


def multipart(*parts, kind=b"mixed", parameters=b"boundary=b"):
    body = b"".join(b"--b\n%s\n" % part for part in parts)
    return b"Content-Type: multipart/%s; %s\n\n%s--b--\n" % (kind, parameters, body)


def text(raw):
    (found,) = {" ".join(text_of(raw.replace(b"\n", end)).split()) for end in (b"\n", b"\r\n")}
    return found


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text("abü", min_size=1)), st.sampled_from([b"", b"\n"]))
def test_base64_in_padded_chunks(chunks, gap):
    encoded = gap.join(base64.b64encode(chunk.encode()) for chunk in chunks)
    assert text(BASE64 + encoded) == "".join(chunks)


@pytest.mark.parametrize("line", [b"-- \n", b"Our list\n", b"https://example.org/leave\n"])
def test_prose_in_base64_is_left_out_and_ends_nothing(line):
    first, second = base64.encodebytes(b"one "), base64.encodebytes(b"two " * 20)
    assert text(BASE64 + first + line + second + line) == "one" + " two" * 20


@pytest.mark.parametrize(
    "raw",
    [
        multipart(b"\n" + INNER, kind=b"digest"),
        multipart(b"Content-Type: message/global\n\n" + INNER),
        multipart(b"Content-Type: message/global\n" + BASE64 + base64.encodebytes(INNER)),
    ],
)
def test_enclosed_messages(raw):
    assert text(raw) == "grüße inner words"


def test_plain_text_in_a_digest():
    parts = b"Content-Type: text/plain\n\none", b"\ntwo\n\nthree"
    assert text(multipart(*parts, kind=b"digest")) == "one two three"


@pytest.mark.parametrize(
    "parameters",
    [
        b"boundary*=us-ascii'en'%62",
        b'boundary*1=""; boundary*0="b"',
        b'name="boundary=x"; xboundary=y; (boundary=z) BOUNDARY = b (comment)',
    ],
)
def test_spellings_of_a_boundary(parameters):
    assert text(multipart(BASE64 + b"b25l", parameters=parameters)) == "one"


@pytest.mark.parametrize(
    "content_type",
    [
        b"text/plain; charset*=''koi8%2Dr",
        b'text/plain; charset*0=koi; charset*1="8-r"',
        b"(a) Text / Plain charset=koi8-r (b)",
    ],
)
def test_spellings_of_a_charset(content_type):
    assert text(b"Content-Type: %s\n\n%s" % (content_type, "скидка".encode("koi8-r"))) == "скидка"


@pytest.mark.parametrize(
    "name", [b"*0*=utf-8''a%2Ee; filename*1=xe", b'="=?cp850?q?a=2Eexe?="', b"=my file.exe"]
)
def test_spellings_of_a_file_name(name):
    raw = b"Content-Disposition: attachment; filename%s\n\nx" % name
    assert "attachment:.exe" in words_of(raw).values()


def test_an_invitation():
    raw = (
        b"Content-Type: text/calendar\nContent-Disposition: attachment\n\nBEGIN:VEVENT\nUID:no\n"
        b'SUMMARY;ALTREP="cid:no":gr\xc3\n \xbc\xc3\x9fe\nDESCRIPTION:one\\ntwo\\, three\n'
        b"X-ALT-DESC;FMTTYPE=text/html:<p hidden>no<p>four\nATTACH;ENCODING=BASE64:bm8=\n"
        b"URL:https://pri\n\tze.example\nEND:VEVENT\n"
    )
    assert text(raw) == "grüße one two, three four https://prize.example"
    assert "link:prize.example" in words_of(raw).values()


def test_mail_with_a_detached_signature():
    signature = b"Content-Type: application/pkcs7-signature\n" + BASE64 + b"bm8="
    assert text(multipart(INNER, signature, kind=b"signed")) == "inner words"


@pytest.mark.parametrize("signed", [SIGNED_WHOLE, SIGNED_IN_CHUNKS], ids=["DER", "BER"])
def test_mail_inside_its_signature(signed):
    assert text(b"Content-Type: application/pkcs7-mime\n" + BASE64 + signed) == "signed words"


@pytest.mark.parametrize("media_type", [b"message/rfc822", b"text/plain"])
def test_a_wrapped_message_gives_the_features_of_the_original(media_type):
    original = b"Content-Type: %s; x-spam-type=original\n\n%s" % (media_type, ORIGINAL)
    wrapped = b"From: a@example.org\nSubject: (junk?) Prize\n" + multipart(REPORT, original)
    expected, found = read_messages([ORIGINAL, wrapped])
    assert pack(found.bag) == pack(expected.bag)


@pytest.mark.parametrize(
    "first", [b"\nBuy pills", b"Content-Type: text/html\n\nBuy pills, no spam"]
)
def test_the_mark_of_a_wrapper_does_not_hide_other_text(first):
    original = b"Content-Type: message/rfc822; x-spam-type=original\n\n" + ORIGINAL
    assert text(multipart(first, original)).startswith("Buy pills")


@pytest.mark.parametrize(
    "written",
    [
        b"Desk <desk(x)@prize.example(y)>",
        b"(a (nested) \\) one) desk @ prize.example",
        b"(<boss@example.org>) desk@prize.example",
        b'"Desk (" <desk@prize.example> (")',
        b"Desk <@relay.example:desk@prize.example>",
    ],
)
def test_comments_are_no_part_of_an_address(written):
    assert read_messages([b"From: %s\n\n" % written])[0].sender == "desk@prize.example"
