"""Odd but ordinary mail, under messages/forms, and every feature that each must give."""

from pathlib import Path

import pytest

from mailtailor.features.reading import read_messages, words_of

FORMS = Path(__file__).parent / "messages" / "forms"
NORA = "from:nora@example.org from-domain:example.org from-name:nora from-name:vale"
HELLO = "hello subject:hello"
WORDS = {
    "attachment-only": f"{NORA} invoice subject:invoice attachment:application/pdf attachment:.pdf",
    "broken-part": "first part second minutes subject:minutes",
    "disguised-words": f"{HELLO} viagra free cash café strasse",
    "forwarded": "look prize claim it fwd subject:fwd attachment:message/rfc822",
    "forwarded-base64": "prize claim it fwd subject:fwd attachment:message/rfc822",
    "html-only": "free crème today only order offer subject:offer "
    "link:example.com link:shop.example.com",
    "mailing-list": f"{HELLO} from:nora@mail.example.org from-domain:mail.example.org "
    "from-domain:example.org reply-domain:example.net list:walkers.example.org",
    "microsoft-message-id": "works test subject:test",
    "no-body": f"{NORA} call me subject:call subject:me",
    "no-boundary-line": f"{HELLO} still readable",
    "no-closing-boundary": f"{HELLO} cut short",
    "signs": f"{HELLO} save 50 % ! $ 5 or 4 €",
    "similar-boundaries": f"{HELLO} plain rich attachment:text/plain attachment:.txt",
    "subject-in-another-charset": "works ðòé åô subject:ðòé subject:åô",
}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("path", sorted(FORMS.glob("*.eml")), ids=lambda path: path.stem)
def test_form_is_read(path, line_end):
    raw = path.read_bytes().replace(b"\n", line_end)
    document, original = read_messages([raw, path.read_bytes()])
    words = words_of(raw)

    assert sorted(words.values()) == sorted(WORDS[path.stem].split())
    assert sorted(words) == document.bag.features.tolist()
    assert document.id == original.id


@pytest.mark.parametrize(
    ("name", "released_id"),
    [
        ("attachment-only", "m1-066d4f7dc7b939bebf4f0f3e98d5f951"),
        ("forwarded", "m1-8c875221edb54204805ab508d16852e9"),
        ("html-only", "m1-25fd4df09a304df60d9819c79e5dce98"),
        ("microsoft-message-id", "m1-c138842e4a0fb068a7f7930ab48fdac9"),
        ("no-boundary-line", "m1-c93a242f8ce4b9c0ad9e72a89464601b"),
        ("similar-boundaries", "m1-7f40db51044918edbd43ea7b124533f4"),
        ("subject-in-another-charset", "m1-cde888da031c758941ae2a25a1205e95"),
    ],
)
def test_ids_never_change(name, released_id):
    assert read_messages([(FORMS / f"{name}.eml").read_bytes()])[0].id == released_id
