"""Translations, from gettext, JSON, Java properties and JavaScript objects."""

import json
import re

from .sources import Files

Catalogue = dict[str, str]

STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)"""
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}|%\((\w+)\)[sd]|\{(\w+)\}")
_ENTRY = re.compile(
    r'^msgid ((?:".*"\n)+)(?:msgid_plural (?:".*"\n)+)?msgstr\S* ((?:".*"\n?)+)', re.M
)


def unescape(text: str) -> str:
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda m: chr(int(m[1], 16)), text)
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": " ", "r": ""}.get(m[1], m[1]), text)


def key(text: str) -> str:
    """Templates and catalogues differ in spacing and in how they write placeholders."""
    return " ".join(PLACEHOLDER.sub("{}", text).replace("%%", "%").split())


def load(pattern: str, files: Files) -> dict[str, Catalogue]:
    found: dict[str, Catalogue] = {"en": {}}
    for path, text in files.items():
        if match := re.search(pattern, path):
            entries = {key(k): v for k, v in _entries(path, text).items() if v}
            locale = re.sub("^en_us$", "en", match["locale"])
            found.setdefault(locale, {}).update(entries)
    return found


def _entries(path: str, text: str) -> Catalogue:
    if path.endswith(".json"):
        return {k: v for k, v in json.loads(text).items() if isinstance(v, str)}
    if path.endswith(".properties"):
        pairs = re.findall(r"^(\w[\w.-]*) *= *(.*)", text.replace("\\\n", ""), re.M)
        return {k: unescape(v).replace("''", "'") for k, v in pairs}
    if path.endswith(".js"):
        return {k: unescape(v[1:-1]) for k, v in re.findall(rf"(\w+): ({STRING})", text)}
    # A fuzzy entry is a guess, often the translation of another sentence.
    blocks = (block for block in text.split("\n\n") if not re.search("^#,.*fuzzy", block, re.M))
    return {_joined(m[1]): _joined(m[2]) for block in blocks if (m := _ENTRY.search(block))}


def _joined(lines: str) -> str:
    return unescape("".join(line[1:-1] for line in lines.split("\n")))
