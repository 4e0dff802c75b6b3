"""Each folder under messages/spellings holds one message, written in different ways."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from mailtailor.features.packing import pack
from mailtailor.features.reading import read_messages, words_of

SPELLINGS = Path(__file__).parent / "messages" / "spellings"

# Released databases hold these ids. If one changes, mend the code and not the table.
IDS = {
    "chinese": "m1-fb712adee1d4307040737e076fa1e669",
    "english": "m1-72400c6f57a49bb4d1a4bc13dc79e8a7",
    "french": "m1-f38be7c33f44ff2d300e537f62d46c1a",
    "hebrew": "m1-7a46bcd2f826a0917c2b21bc8a7c2331",
    "japanese": "m1-7290d722a1277ba17f339b15e88d1d88",
    "korean": "m1-f3b9fd57b5b7d1bc4340d267ec028555",
    "thai": "m1-8bb9f6e6b63aee7807b512dc7d3a547a",
}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    "path", sorted(SPELLINGS.glob("*/*.eml")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_every_spelling_gives_the_same_document(path, line_end):
    reference = min(path.parent.glob("*.eml")).read_bytes()
    expected, found = read_messages([reference, path.read_bytes().replace(b"\n", line_end)])

    assert found.id == IDS[path.parent.name]
    assert pack(found.bag) == pack(expected.bag)
    assert found.subject == expected.subject
    assert found.sender == "nora@example.org"
    assert found.date == datetime(2025, 3, 4, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("line_end", [b"\r", b"\r\r\n"])
def test_rarer_line_ends(line_end):
    raw = (SPELLINGS / "french" / "utf8.eml").read_bytes().replace(b"\n", line_end)
    assert read_messages([raw])[0].id == IDS["french"]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("chinese", "朱镕 镕基 基的 的会 会议"),
        ("japanese", "明日 日の の会 会議 議で です"),
        ("korean", "내일 회의 의실 실에 에서 만나 나요"),
        ("thai", "ปร ระ ะช ชุ ุม มพ พร รุ ุ่ ่ง งน นี ี้"),
        ("hebrew", "פגישה מחר"),
    ],
)
def test_scripts_without_spaces_give_character_pairs(language, words):
    found = words_of((SPELLINGS / language / "utf8.eml").read_bytes()).values()
    assert {word for word in found if not word.isascii()} == set(words.split())
