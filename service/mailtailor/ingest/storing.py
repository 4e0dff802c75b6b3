"""Storing one batch of documents: new ones are added, known ones refreshed."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from mailtailor.features.document import Document
from mailtailor.ingest import quota
from mailtailor.ingest.labelling import UNSEEN, note_upload
from mailtailor.labels.incoming import Incoming
from mailtailor.labels.rules import LabelRules
from mailtailor.logs import audit
from mailtailor.mail.label import Seen
from mailtailor.scoring import corrections, stored_scores
from mailtailor.scoring.scorers import Scorer
from mailtailor.service import Service
from mailtailor.store import corpora, documents, expired, messages, spaces, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.deliveries import OWNERS_SOURCES
from mailtailor.store.documents import Row
from mailtailor.store.messages import Words
from mailtailor.store.users import User


@dataclass(frozen=True)
class Withheld:
    """How many of the messages added, and of the duplicates, did not get their folder's label."""

    added: int = 0
    duplicates: int = 0

    def __add__(self, other: "Withheld") -> "Withheld":
        return Withheld(self.added + other.added, self.duplicates + other.duplicates)


class Stored(NamedTuple):
    added: int
    relabelled: int  # of those that were known
    withheld: Withheld = Withheld()


def into_corpus(tx: Transaction, corpus: corpora.Corpus, batch: Sequence[Document]) -> Stored:
    rows = {document.id: documents.row_of(document) for document in batch}
    known = corpora.known(tx, corpus.id, list(rows))
    new, changed = _new_and_changed(rows, known)
    if new or changed:
        corpora.save(tx, corpus.id, list(new.values()), changed)
        spaces.note_change(tx, corpus.space)
    return Stored(len(new), sum(row["label"] != known[id]["label"] for id, row in changed.items()))


def into_mailbox(
    service: Service, user: User, batch: Sequence[Incoming], rules: LabelRules
) -> Stored:
    rows = {mail.id: messages.row_of(mail.document) for mail in batch}
    for mail in batch:
        mail.read_header()
    with stored_scores.changing(service, user) as (tx, user, scorer):
        known, moment = messages.known(tx, user.id, list(rows)), now()
        gone = expired.seen_of(tx, user.id, rows.keys() - known.keys())
        before = {id: known.get(id) or UNSEEN | {"seen": gone.get(id, 0)} for id in rows}
        for id, row in rows.items():
            row |= {column: before[id][column] for column in UNSEEN}
        names = {user.name, *users.aliases(tx, user)}
        for mail in batch:
            note_upload(rows[mail.id], mail, rules, names, moment)
        new, changed = _new_and_changed(rows, known)
        # What retention has removed comes back only with a label.
        new = {id: row for id, row in new.items() if id not in gone or row["label"]}
        growth = messages.size_of((new | changed).values())
        growth -= messages.size_of(known[id] for id in changed)
        quota.require_room(service.settings, user, len(new), growth)
        expired.remove(tx, user.id, new.keys() & gone.keys())

        bags = {mail.id: mail.bag for mail in batch}
        written = [messages.words_of(rows[id], bags[id]) for id in new | changed]
        _add_scores(service, tx, user, scorer, rows, written)
        messages.add(tx, user.id, [row | {"added_at": moment} for row in new.values()])
        messages.change(tx, user.id, changed)

        def differing(*columns: str) -> list[Words]:
            return [
                m for m in written if any(before[m.id].get(c) != rows[m.id][c] for c in columns)
            ]

        labelled = differing("label", "label_source")
        reworded = differing("words")
        if labelled or reworded:  # a mere move gives a training nothing new
            more = sum(bool(m.label) - bool(before[m.id]["label"]) for m in labelled)
            user = users.note_change(
                tx, user, len(new), more if labelled else None, refreshed=len(reworded) - len(new)
            )
        telling = differing("label", "label_source", "seen", "forged", "recipients", "sender")
        if telling := [m for m in telling if m.label_source or before[m.id]["label_source"]]:
            with_copies = [m for m in telling if m.id in known or _carries_over(m)]
            stored_scores.note_labels(tx, user, with_copies)
        corrected = [m.id for m in labelled if _is_correction(before[m.id], m)]
        kinds = corrections.kinds_of_correction(tx, user, corrected)
    corrections.count_corrections(kinds)
    if labelled:
        audit("labels.uploaded", user=user.name, count=len(labelled), first=labelled[0].id)
    relabelled = sum(_is_relabelled(known[m.id], m) for m in labelled if m.id in known)
    return Stored(len(new), relabelled, _withheld(batch, rows, new.keys(), rules))


def as_delivered(
    service: Service,
    tx: Transaction,
    user: User,
    scorer: Scorer | None,
    batch: Sequence[Incoming],
    flagged: Set[str],
) -> None:
    """Add what is new and has room, unlabelled. The caller holds the user's lock.

    What we `flagged` is marked, so that finding it in Junk later doesn't make it a label.
    """
    arrived = {mail.id: mail for mail in batch}
    known = messages.known(tx, user.id, list(arrived))
    unlabelled = [id for id in flagged & known.keys() if not known[id]["label"]]
    marks = {id: {"seen": known[id]["seen"] | Seen.OUR_MARK.value} for id in unlabelled}
    messages.change(tx, user.id, marks)

    rows = {id: messages.row_of(mail.document) for id, mail in arrived.items() if id not in known}
    rows = quota.fitting(service.settings, user, rows)
    if not (new := [arrived[id] for id in rows]):
        return
    gone = expired.seen_of(tx, user.id, [mail.id for mail in new])
    expired.remove(tx, user.id, gone)
    moment = now()
    for mail in new:
        seen = Seen.DELIVERED | Seen.OUR_MARK if mail.id in flagged else Seen.DELIVERED
        rows[mail.id] = (
            rows[mail.id]
            | UNSEEN
            | {
                "seen": seen.value | gone.get(mail.id, 0),
                "folder": mail.document.folder,
                "forged": mail.forged,
                "cites": mail.cites,
                "added_at": moment,
            }
        )
    written = [messages.words_of(rows[mail.id], mail.bag) for mail in new]
    _add_scores(service, tx, user, scorer, rows, written)
    messages.add(tx, user.id, list(rows.values()))
    users.note_change(tx, user, messages=len(new))


def _add_scores(
    service: Service,
    tx: Transaction,
    user: User,
    scorer: Scorer | None,
    rows: Mapping[str, Row],
    written: Sequence[Words],
) -> None:
    scores = stored_scores.first_scores(service, tx, user, scorer, written) if written else []
    for message, score in zip(written, scores, strict=True):
        rows[message.id].update(score._asdict())


def _carries_over(message: Words) -> bool:
    return message.label_source != "filter" and not message.sent


def _is_correction(old: Row, new: Words) -> bool:
    was_theirs = old["label"] == new.label and old["label_source"] in OWNERS_SOURCES
    return bool(new.label) and new.label_source in OWNERS_SOURCES and not was_theirs


def _is_relabelled(old: Row, new: Words) -> bool:
    is_confirmed = (old["label_source"], new.label_source) == ("filter", "person")
    return is_confirmed or old["label"] != new.label


def _withheld(
    batch: Sequence[Incoming], rows: Mapping[str, Row], new: Set[str], rules: LabelRules
) -> Withheld:
    ids = [m.id for m in batch if rules.label_of(m.document) not in (None, rows[m.id]["label"])]
    added = len(new & set(ids))
    return Withheld(added, len(ids) - added)


def _new_and_changed(
    rows: Mapping[str, Row], known: Mapping[str, Row]
) -> tuple[dict[str, Row], dict[str, Row]]:
    new = {id: row for id, row in rows.items() if id not in known}
    return new, {id: rows[id] for id, old in known.items() if rows[id].items() - old.items()}
