"""Resolves inheritance, inclusion and conditions, leaving text, phrases and placeholders.

The real engines would need each package's own tags, filters and objects, so its code.
"""

import posixpath
import re

from .sources import Files
from .syntaxes import convert

_BLOCK = re.compile(
    r"\{% block ([\w-]+)[^%]*%\}((?:(?!\{% block ).)*?)\{% endblock\b[^%]*%\}", re.S
)
_IF = re.compile(r"\{% if\b((?:(?!%\}).)*)%\}((?:(?!\{% if\b).)*?)\{% endif %\}", re.S)
_ELSE = re.compile(r"\{% (?:else|elif)\b.*?%\}", re.S)
_SUPER = re.compile(r"\{\{-? *(?:block\.super|super\(\)) *-?\}\}")
# The first branch is usually the fuller one, but not after these conditions.
_UNUSUAL = re.compile(r"^\s*not\b(?! LANGUAGE_BIDI)|custom_message")


def flatten(path: str, syntax: str, files: Files) -> tuple[str, dict[str, str]]:
    """The template's text, and that of each of its named blocks."""
    blocks: dict[str, str] = {}

    def find(name: str) -> str:
        # Jinja loaders add prefixes of their own, so go by the name's end and the nearest folder.
        for ending in (name, "/".join(name.split("/")[-2:])):
            if found := [p for p in files if p.endswith("/" + ending)]:
                return files[max(found, key=lambda p: len(posixpath.commonpath([p, path])))]
        return ""

    def record(block: re.Match[str]) -> str:
        blocks[block[1]] = _SUPER.sub(lambda _: block[2], blocks.get(block[1], "{{ super() }}"))
        return f"\2{block[1]}\3"

    def expand(text: str, depth: int) -> str:
        text = convert(syntax, text) if depth else ""
        text = re.sub(
            r"""\{% include ["']([^"']+).*?%\}""", lambda m: expand(find(m[1]), depth - 1), text
        )
        while _BLOCK.search(text):
            text = _BLOCK.sub(record, text)
        parent = re.search(r"""\{% extends ["']([^"']+)""", text)
        return expand(find(parent[1]), depth - 1) if parent else text

    def finish(text: str) -> str:
        for _ in range(8):
            text = re.sub("\2(.*?)\3", lambda m: blocks[m[1]], text)
        return choose(text)

    return finish(expand(files[path], 8)), {name: finish(text) for name, text in blocks.items()}


def choose(text: str) -> str:
    """Keeps one branch of every condition."""
    while _IF.search(text):
        text = _IF.sub(lambda m: [*_ELSE.split(m[2]), ""][bool(_UNUSUAL.search(m[1]))], text)
    return text
