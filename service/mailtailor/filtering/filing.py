"""Storing one batch of documents: new ones are added, known ones refreshed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mailtailor.errors import Invalid
from mailtailor.filtering import near_copies, scoring
from mailtailor.filtering.labelling import Labelling
from mailtailor.filtering.service import Service
from mailtailor.logs import audit
from mailtailor.mail.document import Document
from mailtailor.store import corpora, documents, messages, spaces, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.documents import Row
from mailtailor.store.users import User


class Filed(NamedTuple):
    added: int
    relabelled: int  # of those that were known


def into_corpus(tx: Transaction, corpus: corpora.Corpus, batch: Sequence[Document]) -> Filed:
    rows = {document.id: documents.row_of(document) for document in batch}
    known = corpora.known(tx, corpus.id, list(rows))
    new, changed = _new_and_changed(rows, known)
    if new or changed:
        corpora.save(tx, corpus.id, list(new.values()), changed)
        spaces.note_change(tx, corpus.space)
    return Filed(len(new), sum(row["label"] != known[id]["label"] for id, row in changed.items()))


def into_mailbox(
    service: Service, user: User, batch: Sequence[Document], labelling: Labelling
) -> Filed:
    by_id = {document.id: document for document in batch}
    rows = {id: messages.row_of(document) for id, document in by_id.items()}
    with scoring.changing(service, user) as (tx, user, scorer):
        known = messages.known(tx, user.id, list(rows))
        _set_folders_and_labels(rows, known, batch, labelling)
        new, changed = _new_and_changed(rows, known)
        if not new and not changed:
            return Filed(0, 0)
        _require_room(service, user, len(new))

        written = [by_id[id] for id in new | changed]
        inherited = near_copies.rulings(tx, user, written)
        rulings = [rows[d.id]["label"] or r for d, r in zip(written, inherited, strict=True)]
        for d, scores in zip(written, scoring.columns(scorer, written, rulings), strict=True):
            rows[d.id] |= scores
        arrival = {"added_at": now()}
        messages.add(tx, user.id, [row | arrival for row in new.values()])
        messages.change(tx, user.id, changed)

        old_labels = {id: row["label"] for id, row in known.items()}
        labelled = [d for d in written if rows[d.id]["label"] != old_labels.get(d.id)]
        more = sum(bool(rows[d.id]["label"]) - bool(old_labels.get(d.id)) for d in labelled)
        user = users.note_change(tx, user.id, messages=len(new), labels=more)
        if labelled:
            near_copies.spread(tx, user, scorer, labelled)
    if labelled:
        audit("labels.uploaded", user=user.name, count=len(labelled), first=labelled[0].id)
    return Filed(len(new), sum(d.id in known for d in labelled))


def _new_and_changed(
    rows: Mapping[str, Row], known: Mapping[str, Row]
) -> tuple[dict[str, Row], dict[str, Row]]:
    new = {id: row for id, row in rows.items() if id not in known}
    return new, {id: rows[id] for id, old in known.items() if rows[id].items() - old.items()}


def _set_folders_and_labels(
    rows: Mapping[str, Row], known: Mapping[str, Row], batch: Sequence[Document], how: Labelling
) -> None:
    """The batch may hold a message twice. Junk comes last: a copy elsewhere is no rescue."""
    for id, row in rows.items():
        old = known.get(id, {})
        row["label"], row["folder"] = old.get("label"), old.get("folder")
    for document in sorted(batch, key=lambda d: how.folders.label(how.folder_of(d)) == "spam"):
        row = rows[document.id]
        row["label"] = how.label_of(document, row["label"], row["folder"])
        row["folder"] = how.folder_of(document) or row["folder"]


def _require_room(service: Service, user: User, count: int) -> None:
    most = service.settings.max_messages_per_user
    if count and user.message_count + count > most:
        raise Invalid(
            f"{user.name!r} may keep {most:,} messages. "
            "Delete some, or raise MAILTAILOR_MAX_MESSAGES_PER_USER."
        )
