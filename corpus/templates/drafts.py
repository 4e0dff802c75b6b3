"""Turns a package's files into a subject and a body for each template and locale."""

import json
import re
from collections.abc import Iterator

from . import catalogues
from .flattening import choose, flatten
from .rendering import translate
from .sources import Files, Source

Draft = tuple[str, str, str]  # Locale, subject, body.


def drafts(source: Source, files: Files) -> Iterator[Draft]:
    if source.syntax == "keys":
        yield from _keyed(source, files)
        return
    known = catalogues.load(source.catalogues, files)
    for path in files:
        if not (match := re.search(source.files, path)):
            continue
        if source.syntax == "fixture":
            for row in (entry["fields"] for entry in json.loads(files[path])):
                yield row["locale"], row["heading"], choose(row["html"])
            continue
        subject, body = _template(path, source.syntax, files)
        if "locale" in match.groupdict():  # Written in its language, not translated by phrase.
            yield match["locale"], subject, body
            continue
        for locale, catalogue in known.items():
            english = locale == "en"
            if text := translate(body, catalogue, english=english):
                yield locale, translate(subject, catalogue, english=english), text


def _keyed(source: Source, files: Files) -> Iterator[Draft]:
    for locale, catalogue in catalogues.load(source.files, files).items():
        for names in source.keys:
            phrases = (f'{{% trans "{name}" %}}' for name in names)
            subject, *body = (translate(text, catalogue, english=False) for text in phrases)
            yield locale, subject, "\n\n".join(body)


def _template(path: str, syntax: str, files: Files) -> tuple[str, str]:
    body, blocks = flatten(path, syntax, files)
    body = blocks.get("html_body", body)
    stem = re.sub(r"([_-](body|message))?\.\w+$", "", path)
    for ending in ("_subject.txt", "-subject.txt", "_title.txt"):
        if stem + ending in files:
            return flatten(stem + ending, syntax, files)[0], body
    if header := re.match(r"\s*Subject:(.*)", body):
        return header[1], body[header.end() :]
    title = re.search(r"<title>(.*?)</title>", body, re.S)
    return blocks.get("subject") or (title[1] if title else ""), body
