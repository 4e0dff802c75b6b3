"""Picks varied messages from a source's drafts and writes them, one mbox to a language."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .drafts import Draft
from .rendering import fill, visible

MIN_WORDS = 12
MAX_OVERLAP = 0.8
# For each source. Translations repeat one another, so they get fewer places than English.
MAX_ENGLISH, MAX_OTHER = 40, 12

_ALIASES = {"cmn": "zh", "gr": "el", "kz": "kk", "no": "nb"}
# Chinese, Japanese and Thai put no spaces between words, which run to about two characters.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\s\d!-@\[-`{-~]{2,}")
_SYNTAX = re.compile(r"\{[{%#]|[%#]\}|<%|%>|\$\{|%\(|\{ ?\w+ ?\}|%s\b")


def write(out: Path, name: str, drafts: Iterable[Draft]) -> int:
    kept: dict[str, list[tuple[set[str], str]]] = defaultdict(list)
    # In hash order, so that a cap does not favour the first folder or regional variant.
    for locale, subject, body in sorted(drafts, key=lambda d: zlib.crc32(repr(d).encode())):
        language = re.split(r"[_@.-]", locale)[0].lower()
        language = _ALIASES.get(language, language)
        others = kept[language]
        if len(others) >= (MAX_ENGLISH if language == "en" else MAX_OTHER):
            continue
        subject, body = fill(subject), fill(body)
        prose = re.sub(r"\S*\.example\S*", "", visible(body))
        found = _WORD.findall(prose.lower())
        words = set(found)
        if len(found) < MIN_WORDS or _SYNTAX.search(subject + body):
            continue
        if all(len(words & other) < MAX_OVERLAP * len(words | other) for other, _ in others):
            others.append((words, _message(name, visible(subject).strip() or _lead(prose), body)))
    for language, messages in kept.items():
        if messages:
            path = out / language / "ham" / f"{name}.mbox"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes("".join(message for _, message in messages).encode())
    return sum(map(len, kept.values()))


def _lead(prose: str) -> str:
    """For a subject that lives in the package's code: the first line that is no greeting."""
    line = next((line for line in prose.splitlines() if len(_WORD.findall(line)) > 3), prose)
    return " ".join(line.split()[:9])[:80]


def _message(name: str, subject: str, body: str) -> str:
    subtype = "html" if re.search(r"<(p|div|table|br|a)[\s/>]", body) else "plain"
    body = re.sub(r"(?m)^(>*From )", r">\1", body)
    return (
        f"From template\nFrom: mail@{name}.example\nSubject: {' '.join(subject.split())}\n"
        f"MIME-Version: 1.0\nContent-Type: text/{subtype}; charset=utf-8\n"
        f"Content-Transfer-Encoding: 8bit\n\n{body}\n\n"
    )
