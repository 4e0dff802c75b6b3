"""Rebuild the `starter-modern` corpus from the model-written mail and the rendered templates.

python -m corpus.templates TEMPLATES
python scripts/build_modern.py TEMPLATES
"""

import argparse
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mailtailor.features.document import HASH_BITS, Bag, Document, Namespace
from mailtailor.features.reading import read_messages
from mailtailor.features.starter import MODERN, STARTER_FILES, write_corpus
from mailtailor.mail.containers import RawMessage, read_path

WRITTEN = Path(__file__).parents[1] / "corpus" / "written"
SOURCES = WRITTEN.parent / "templates" / "sources.toml"
NOTICE = """\
starter-modern.npz holds, for each message, its id, its label and counts of hashed words. It holds
no text. scripts/build_modern.py rebuilds it from two sources.

The mail in corpus/written is model-written and model-labelled. Its people are made up.

The rest is rendered from the mail templates and translations of these packages, and taken as ham:

"""
# Addresses and links are made up, and the form of a message shows only where it came from.
KEPT = (Namespace.WORD, Namespace.SUBJECT, Namespace.SENDER_NAME)
# Templates are all ham. With more of them, a language would itself be a sign of ham.
TEMPLATES_PER_LANGUAGE = 25


def read_mbox(path: Path) -> Iterator[Document]:
    """Of LANGUAGE/LABEL/KIND.mbox."""
    mail = [item.data for item in read_path(path) if isinstance(item, RawMessage)]
    # Or "example" would be among the commonest words, where real mail has "com".
    for document in read_messages([raw.replace(b".example", b".com") for raw in mail]):
        if not isinstance(document, Document):
            raise SystemExit(f"{path}: {document.reason}")
        kept = np.isin(document.bag.features >> HASH_BITS, KEPT)
        bag = Bag(document.bag.features[kept], document.bag.counts[kept])
        yield replace(document, bag=bag, label="spam" if path.parent.name == "spam" else "ham")


def written_mail() -> list[Document]:
    return [document for path in sorted(WRITTEN.glob("*/*/*.mbox")) for document in read_mbox(path)]


def templates(folder: Path) -> Iterator[Document]:
    by_language: dict[str, list[Document]] = defaultdict(list)
    for path in folder.glob("*/ham/*.mbox"):
        by_language[path.parents[1].name] += read_mbox(path)
    for language, documents in by_language.items():
        documents.sort(key=lambda document: document.id)  # a fair sample, since ids are digests
        yield from documents if language == "en" else documents[:TEMPLATES_PER_LANGUAGE]


def notice() -> str:
    sources = tomllib.loads(SOURCES.read_text()).values()
    lines = {"{package} {version}, {licence}, by {holder}\n".format(**each) for each in sources}
    return NOTICE + "".join(sorted(lines, key=str.lower))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("templates", type=Path, metavar="TEMPLATES")
    written, rendered = written_mail(), list(templates(parser.parse_args().templates))
    if not rendered:
        parser.error("there are no rendered templates in that folder")
    documents = {document.id: document for document in written + rendered}
    output = Path(str(STARTER_FILES[MODERN]))
    output.with_suffix(".NOTICE").write_text(notice())
    with output.open("wb") as file:
        write_corpus(sorted(documents.values(), key=lambda d: (d.label, d.id)), file)
    spam = sum(document.label == "spam" for document in documents.values())
    print(f"{spam} spam and {len(documents) - spam} ham, of which {len(rendered)} are templates")


if __name__ == "__main__":
    main()
