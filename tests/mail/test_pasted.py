import pytest

from mailtailor.features.reading import read_messages, text_of
from mailtailor.mail.pasted import as_message

GERMAN = "Grüße von Müller: x=42"
LATIN = "Subject: Grüße\nContent-Type: text/plain; charset=iso-8859-1\n"
TWO_PARTS = (
    'Subject: a\nContent-Type: multipart/mixed; boundary="b"\n\n'
    f"--b\n{LATIN}Content-Transfer-Encoding: quoted-printable\n\nK=F6ln\n"
    f"--b\n{LATIN}\n{GERMAN}\n--b\n{LATIN}\nÄrger\n--b--\n"
)
TEXTS = {
    f"{LATIN}\n{GERMAN}": GERMAN,
    f"{LATIN}\n{GERMAN} 請求": f"{GERMAN} 請求",
    f"{LATIN}Content-Transfer-Encoding: quoted-printable\n\n{GERMAN}": GERMAN,
    f"{LATIN}Content-Transfer-Encoding: base64\n\n請求書": "請求書",
    f"{LATIN}Content-Transfer-Encoding: base64\n\nS/Zsbg==": "Köln",
    f"{LATIN}{GERMAN}\n\nBye": f"{GERMAN} Bye",
    TWO_PARTS: f"Köln {GERMAN} Ärger",
    'Content-Type: text/html\n\n<meta charset="koi8-r"><p>Привет': "Привет",
    f'<meta charset="iso-8859-1"><p style="color: red">{GERMAN}</p>': GERMAN,
    'Click <a href="https://example.net">here</a>': "Click here",
    "Write to <bob@example.org> if a < b": "Write to <bob@example.org> if a < b",
    "Urgent: call me\n\nBye": "Urgent: call me Bye",
    "Subject: Hi\nFirst paragraph\n\nSecond": "First paragraph Second",
    "Subject: Hi\n there\nTo: a@x\nX-Mailer: b\nWarning: first\n\nSecond": "Warning: first Second",
    "Subject: Hi\nhttps://example.net\n\nSecond": "https://example.net Second",
    "Received: from a\nbadly folded\nSubject: Hi\n\nText": "Text",
    "Subject: Hi\n": "",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("pasted", "text"), TEXTS.items())
def test_the_text_is_read_as_it_was_pasted(pasted, text, line_end):
    assert text_of(as_message(pasted.replace("\n", line_end), 20)).split() == text.split()


def test_a_pasted_message_has_the_id_and_subject_of_its_original():
    original = f"{LATIN}\n".encode() + GERMAN.encode("latin-1")
    first, second = read_messages([original, as_message(f"{LATIN}\n{GERMAN}", 20)])
    assert (first.id, "Grüße") == (second.id, second.subject)
