"""Labelled mail or svmlight rows from files and folders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from mailtailor.errors import Invalid
from mailtailor.features import svmlight
from mailtailor.features.document import Document
from mailtailor.features.reading import read_messages
from mailtailor.mail.containers import NotMail, RawMessage, Skipped, TooLarge, read_path
from mailtailor.mail.label import Label
from mailtailor.mail.svmlight import lines_of, looks_like_svmlight
from mailtailor.mail.unreadable import Unreadable

BATCH_MESSAGES = 100
HEAD_BYTES = 8192


@dataclass
class LabelledMail:
    """Each message counts once: a copy in the test rows would have been trained on."""

    documents: list[Document] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # where and why
    duplicates: int = 0
    unlabelled: int = 0


def is_svmlight(path: Path) -> bool:
    if not path.is_file():  # a look into a pipe would eat its start
        return False
    with path.open("rb") as file:
        return looks_like_svmlight(file.read(HEAD_BYTES), path.name)


def read_labelled(
    sources: Mapping[Label | None, Sequence[Path]], labels: Mapping[str, Label]
) -> LabelledMail:
    """Under None, mail has the label that `labels` gives its id, and svmlight states its own."""
    mail = LabelledMail()
    found: dict[str, Document] = {}
    disputed: dict[str, str] = {}
    for label, paths in sources.items():
        for source, document in (each for path in paths for each in _read(path)):
            if isinstance(document, Unreadable):
                mail.skipped.append(f"{source}: {document.reason}")
                continue
            document.label = label or labels.get(document.id) or document.label
            if document.label is None:
                mail.unlabelled += 1
            elif (first := found.setdefault(document.id, document)).label != document.label:
                disputed[document.id] = f"{source}: it is given as both spam and ham"
            elif first is not document:
                mail.duplicates += 1
    mail.skipped += disputed.values()
    mail.documents = [document for document in found.values() if document.id not in disputed]
    return mail


def _read(path: Path) -> Iterator[tuple[str, Document | Unreadable]]:
    if is_svmlight(path):
        with path.open("rb") as file:
            yield from ((str(path), row) for row in svmlight.read_rows(lines_of(file)))
        return
    items = (i for i in read_path(path) if isinstance(i, RawMessage) or not i.on_purpose)
    try:
        while batch := list(islice(items, BATCH_MESSAGES)):
            documents = iter(read_messages([i.data for i in batch if isinstance(i, RawMessage)]))
            for item in batch:
                skipped = Unreadable(item.reason) if isinstance(item, Skipped) else None
                yield item.source, skipped or next(documents)
    except (NotMail, TooLarge) as error:
        raise Invalid(f"{path}: {error}.") from error
