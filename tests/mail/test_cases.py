"""Mail under messages/cases, which 1.0.0 misread: the right words, under the id that it gave."""

from pathlib import Path

import pytest

from mailtailor.features.reading import read_messages, words_of

CASES = Path(__file__).parent / "messages" / "cases"
SPAM = (
    "congratulations ! you have won a cash prize of $ 500 000 click here now to claim your money "
    "guaranteed free offer no credit check order today"
)
PLAIN = "plain words here"
DESK = "from:desk@prize.example from-domain:prize.example from-name:desk"
USUAL = "notice subject:notice from:nora@example.org from-domain:example.org from-name:nora "
USUAL += "from-name:vale"
WORDS = {
    "base64-chunks": f"hello alice {SPAM}",
    "calendar-only": f"{SPAM} https example x link:prize.example attachment:text/calendar",
    "charset-ascii-alias": "grüsse",
    "charset-cp850": "grüsse",
    "charset-cp932": "会議",
    "digest": f"{SPAM} attachment:message/rfc822",
    "from-inner-comment": f"{PLAIN} {DESK}",
    "hidden-text-salting": f"{SPAM} hidden-text:much hidden-text:most",
    "homoglyphs": SPAM,
    "html-attr-gt": "hello",
    "html-meta-charset": "скидка только сегодня",
    "link-entity": "go link:prize.example",
    "link-schemeless": "go link:prize.example",
    "message-global": f"{SPAM} attachment:message/global",
    "microsoft-banner": PLAIN,
    "raw-8bit-in-encoded-word": f"{PLAIN} schöne möbel subject:schöne subject:möbel",
    "reference-spam": SPAM,
    "spamassassin-wrapped": f"{SPAM} {DESK} from-name:prize subject:you subject:won",
    "subject-unknown-charset": f"{PLAIN} grüsse subject:grüsse",
}
# Released databases hold these ids. If one changes, mend the code and not the table.
IDS = {
    "base64-chunks": "m1-c2d9f63e2da644e3e97056e18ab9cdbf",
    "calendar-only": "m1-17a24c77df19d6ce83befafb9e724ba9",
    "charset-ascii-alias": "m1-fb9d6dc1417ac40bd8a5765d034b0b44",
    "charset-cp850": "m1-54b6238c7e748a3bd35888e0feb0e929",
    "charset-cp932": "m1-30cb9ab6e040c0a5aca3295c35b27e9b",
    "digest": "m1-2dd4627fd7d7cf947fa2e1fa8d579fb8",
    "from-inner-comment": "m1-d33eb15cdd28ca55d1db941cbd3883b7",
    "hidden-text-salting": "m1-3f49610a42f4d78168779308b16a038c",
    "homoglyphs": "m1-7dd966e5afaaa80aa074ff3950324cf3",
    "html-attr-gt": "m1-8c9d1898ddb47efaffd476840dd75c54",
    "html-meta-charset": "m1-c014a824160647e95ff7628bfe634972",
    "link-entity": "m1-241b9f7a3fa22c2efa7b13d6ae78cab1",
    "link-schemeless": "m1-48e20d8c11f12a9d8babcf750a06583a",
    "message-global": "m1-d09e13aed037cc3142f175ee646baeed",
    "raw-8bit-in-encoded-word": "m1-a64bc5299a3ff2f27bf11d4b69479670",
    "reference-spam": "m1-14b5f26b05794d0d890efdb1f01a77eb",
    "spamassassin-wrapped": "m1-4ad69c1489042be874c5544ffe8eafb6",
    "subject-unknown-charset": "m1-af19e8241b0566021a5478115e4d66a0",
}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("path", sorted(CASES.glob("*.eml")), ids=lambda path: path.stem)
def test_words(path, line_end):
    words = words_of(path.read_bytes().replace(b"\n", line_end)).values()
    assert set(words) - set(USUAL.split()) == set(WORDS[path.stem].split())


@pytest.mark.parametrize("name", IDS)
def test_better_reading_changes_no_id(name):
    assert read_messages([(CASES / f"{name}.eml").read_bytes()])[0].id == IDS[name]


def test_the_banner_of_outlook_is_no_part_of_the_id():
    raw = (CASES / "microsoft-banner.eml").read_bytes()
    with_banner, without = read_messages([raw, raw.partition(b"\n")[2]])
    assert with_banner.id == without.id
