# ruff: noqa: RUF001
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailtailor.features.document import FEATURE_VERSION, INTRODUCED_IN, Namespace
from mailtailor.features.words import tokenize


def words(text):
    return " ".join(tokenize(text).decode().replace("\0", " ").split())


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("Yоu hаvе wоn а саsh prizе", "you have won a cash prize"),  # Cyrillic
        ("ВІТСОІN ВАNК", "bitcoin bank"),
        ("baнк accounт", "bahk account"),
        ("lοαn ΟFFΕR", "loan offer"),  # Greek
        ("boոսs ᎠEAᏞ", "bonus deal"),  # Armenian, Cherokee
        ("ꜰʀᴇᴇ ᴍᴏɴᴇʏ, Cʟɪᴄᴋ", "free money click"),
        ("viɑɡra 🅵🆁🅴🅴", "viagra free"),
        ("𝐯і𝐚\u200bgra", "viagra"),
        ("frее сору", "free copy"),
        ("免费vіagra", "免费 viagra"),
        ("Большая cкидкa нa вcё", "большая скидка на всё"),  # Latin letters in Russian
        ("Μεγάλη πρoσφoρά", "μεγάλη προσφορά"),
    ],
)
def test_a_disguised_word_reads_as_the_word_it_imitates(disguised, plain):
    assert words(disguised) == words(plain)


@pytest.mark.parametrize(
    "text",
    [
        "а у вас сор",
        "она сказала ok а он нет",
        "the russian for litter is сор",
        "работа с windowsами",
        "και το νερο ειναι κρυο",
        "kapı açık",
        "5 μs and δv",
        "știință tiếng việt",
    ],
)
def test_honest_words_stay(text):
    assert words(text) == text


def test_one_slip_does_not_turn_russian_into_latin():
    assert words("Это наш Micrоsoft, а у вас сор") == "это наш microsoft а у вас сор"


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(st.sampled_from("aZ $\xa0\xadßéÉİŉ´½€’…™\u200b\ufffd"), max_size=30))
def test_european_text_is_read_as_any_other(text):
    assert words(text + " 会").removesuffix("会").strip() == words(text)


def test_each_namespace_states_its_version():
    assert set(INTRODUCED_IN) == set(Namespace)
    assert max(INTRODUCED_IN.values()) <= FEATURE_VERSION
