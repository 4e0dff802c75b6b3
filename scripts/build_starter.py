"""Rebuild the `starter` corpus from the SpamAssassin public corpus.

    python scripts/build_starter.py SOURCE [SOURCE ...]

A source is a tar archive or a folder. A message's label is `spam` or `ham` in its file's name
(`00001.spam.eml`) or in that of its folder (`easy_ham_2/`, `spam/`). The result depends on the
messages alone, not on their order or packaging.
"""

import argparse
import re
import sys
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mailtailor.features.document import Document
from mailtailor.features.reading import read_messages
from mailtailor.features.starter import CLASSIC, STARTER_FILES, write_corpus
from mailtailor.mail.label import Label
from mailtailor.mail.unreadable import Unreadable


def files_in(source: Path) -> Iterator[tuple[Path, bytes]]:
    if source.is_dir():
        yield from ((path, path.read_bytes()) for path in source.rglob("*") if path.is_file())
        return
    with tarfile.open(source) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield Path(member.name), file.read()


def label_of(path: Path) -> Label | None:
    for name in (path.name, path.parent.name):
        if found := {"spam", "ham"} & set(re.split(r"[^a-z]+", name.lower())):
            return "spam" if "spam" in found else "ham"
    return None


def labelled_documents(sources: list[Path]) -> list[Document]:
    documents: dict[str, Document] = {}
    for source in sources:
        for path, raw in files_in(source):
            (document,), label = read_messages([raw]), label_of(path)
            if isinstance(document, Unreadable):
                print(f"skipped {path}: {document.reason}", file=sys.stderr)
            elif label is None:
                print(f"skipped {path}: its name says neither spam nor ham", file=sys.stderr)
            elif label == "ham" or document.id not in documents:  # if filed as both, it is ham
                documents[document.id] = replace(document, label=label)
    return sorted(documents.values(), key=lambda document: (document.label, document.id))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--output", type=Path, default=Path(str(STARTER_FILES[CLASSIC])))
    arguments = parser.parse_args()

    documents = labelled_documents(arguments.sources)
    spam = sum(document.label == "spam" for document in documents)
    if not 0 < spam < len(documents):
        parser.error("the sources must hold both spam and ham")
    with arguments.output.open("wb") as file:
        write_corpus(documents, file)
    print(f"{arguments.output}: {spam} spam, {len(documents) - spam} ham")


if __name__ == "__main__":
    main()
