"""Storing one batch of documents: new ones are added, known ones refreshed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mailtailor.errors import Invalid
from mailtailor.features.document import Document
from mailtailor.labels import near_copies
from mailtailor.labels.rules import LabelRules
from mailtailor.logs import audit
from mailtailor.scoring import stored_scores
from mailtailor.service import Service
from mailtailor.store import corpora, documents, messages, spaces, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.documents import Row
from mailtailor.store.users import User


class Stored(NamedTuple):
    added: int
    relabelled: int  # of those that were known


def into_corpus(tx: Transaction, corpus: corpora.Corpus, batch: Sequence[Document]) -> Stored:
    rows = {document.id: documents.row_of(document) for document in batch}
    known = corpora.known(tx, corpus.id, list(rows))
    new, changed = _new_and_changed(rows, known)
    if new or changed:
        corpora.save(tx, corpus.id, list(new.values()), changed)
        spaces.note_change(tx, corpus.space)
    return Stored(len(new), sum(row["label"] != known[id]["label"] for id, row in changed.items()))


def into_mailbox(
    service: Service, user: User, batch: Sequence[Document], rules: LabelRules
) -> Stored:
    by_id = {document.id: document for document in batch}
    rows = {id: messages.row_of(document) for id, document in by_id.items()}
    with stored_scores.changing(service, user) as (tx, user, scorer):
        known = messages.known(tx, user.id, list(rows))
        _set_folders_and_labels(rows, known, batch, rules)
        new, changed = _new_and_changed(rows, known)
        if not new and not changed:
            return Stored(0, 0)
        _require_quota(service, user, len(new))

        written = [by_id[id] for id in new | changed]
        inherited = near_copies.overrides(tx, user, written)
        overrides = [rows[d.id]["label"] or r for d, r in zip(written, inherited, strict=True)]
        for d, scores in zip(
            written, stored_scores.columns(scorer, written, overrides), strict=True
        ):
            rows[d.id] |= scores
        arrival = {"added_at": now()}
        messages.add(tx, user.id, [row | arrival for row in new.values()])
        messages.change(tx, user.id, changed)

        old_labels = {id: row["label"] for id, row in known.items()}
        labelled = [d for d in written if rows[d.id]["label"] != old_labels.get(d.id)]
        more = sum(bool(rows[d.id]["label"]) - bool(old_labels.get(d.id)) for d in labelled)
        user = users.note_change(tx, user.id, messages=len(new), labels=more)
        if labelled:
            stored_scores.apply_labels(tx, user, scorer, labelled)
    if labelled:
        audit("labels.uploaded", user=user.name, count=len(labelled), first=labelled[0].id)
    return Stored(len(new), sum(d.id in known for d in labelled))


def _new_and_changed(
    rows: Mapping[str, Row], known: Mapping[str, Row]
) -> tuple[dict[str, Row], dict[str, Row]]:
    new = {id: row for id, row in rows.items() if id not in known}
    return new, {id: rows[id] for id, old in known.items() if rows[id].items() - old.items()}


def _set_folders_and_labels(
    rows: Mapping[str, Row], known: Mapping[str, Row], batch: Sequence[Document], how: LabelRules
) -> None:
    """The batch may hold a message twice. Junk comes last: a copy elsewhere is no rescue."""
    for id, row in rows.items():
        old = known.get(id, {})
        row["label"], row["folder"] = old.get("label"), old.get("folder")
    for document in sorted(batch, key=lambda d: how.folders.label(how.folder_of(d)) == "spam"):
        row = rows[document.id]
        row["label"] = how.label_of(document, row["label"], row["folder"])
        row["folder"] = how.folder_of(document) or row["folder"]


def _require_quota(service: Service, user: User, count: int) -> None:
    most = service.settings.max_messages_per_user
    if count and user.message_count + count > most:
        raise Invalid(
            f"{user.name!r} may keep {most:,} messages. "
            "Delete some, or raise MAILTAILOR_MAX_MESSAGES_PER_USER."
        )
