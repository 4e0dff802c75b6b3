"""Bringing the scores of stored mail into step with the live model, the labels and the senders.

Scores are worked out from a snapshot and written a batch at a time, so no lock is held for long.
Any number of processes may do this at once, while the mailbox changes.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from mailtailor.accounts.users import current_user
from mailtailor.labels.address_book import address_book
from mailtailor.labels.decisions import Decision, decide, decide_all
from mailtailor.labels.near_copies import Labels
from mailtailor.scoring.scorers import Scorer, live_model_id, live_scorer
from mailtailor.scoring.stored_scores import changing, scores_of
from mailtailor.service import Service
from mailtailor.store import messages, rechecks, users
from mailtailor.store.database import Transaction
from mailtailor.store.messages import batches_of
from mailtailor.store.users import User
from mailtailor.turns import give_way


@contextmanager
def viewing(service: Service, user: User) -> Iterator[tuple[Transaction, User, Scorer | None]]:
    """A snapshot whose scores are of one model, and heed every change made before this call."""
    has_caught_up = False
    while True:
        with service.db.reading() as tx:
            user = current_user(tx, user)
            # Once is enough for all but the model, or a running import could keep us here.
            if _has_live_scores(tx, user) and (has_caught_up or _is_decided(tx, user)):
                yield tx, user, live_scorer(service, tx, user, user.space)
                return
        catch_up(service, user)
        has_caught_up = True


def is_behind(service: Service, user: User) -> bool:
    with service.db.reading() as tx:
        user = current_user(tx, user)
        return not (_has_live_scores(tx, user) and _is_decided(tx, user))


def catch_up(service: Service, user: User) -> None:
    _apply_model(service, user)
    apply_labels(service, user)
    _apply_senders(service, user)


def apply_labels(service: Service, user: User) -> None:
    with service.db.reading() as tx:
        noted = rechecks.of_user(tx, user.id)
        ids = {note.id for note in noted}
        for fingerprints in batches_of([note.fingerprint for note in noted if note.fingerprint]):
            ids.update(messages.unlabelled_sharing_a_band(tx, user.id, fingerprints))
            give_way()
    _decide_again(service, user, ids)
    for notes in batches_of(noted):
        with service.db.writing() as tx:
            rechecks.remove(tx, [note.number for note in notes])


def _has_live_scores(tx: Transaction, user: User) -> bool:
    return live_model_id(tx, user, user.space) in (None, user.scored_with)


def _is_decided(tx: Transaction, user: User) -> bool:
    return user.decided_with == user.senders_revision and not rechecks.any_of(tx, user.id)


def _apply_model(service: Service, user: User) -> None:
    """It gives up if yet another model goes live."""
    with service.db.reading() as tx:
        if _has_live_scores(tx, user := current_user(tx, user)):
            return
        model_id = live_model_id(tx, user, user.space)
        batches = list(messages.id_batches(tx, user.id, messages.BATCH))
    for batch in batches:
        if _score_again(service, user, batch, deciding=False) != model_id:
            return
    with changing(service, user) as (tx, user, scorer):
        if _id_of(scorer) == model_id:
            users.change(tx, user.id, scored_with=model_id)


def _apply_senders(service: Service, user: User) -> None:
    """Find the outdated verdicts without reading any words, and decide only those again."""
    with service.db.reading() as tx:
        user = current_user(tx, user)
        if user.decided_with == user.senders_revision:
            return
        book = address_book(service, tx, user)
        outdated = [
            m.id
            for m in messages.not_decided_by_label(tx, user.id)
            for labels in [Labels(None, m.override if m.reason == "near-copy" else None)]
            if decide(m, labels, book) != (m.reason, m.override)
        ]
    _decide_again(service, user, outdated)
    with service.db.writing() as tx:
        users.change(tx, current_user(tx, user, lock=True).id, decided_with=user.senders_revision)


def _decide_again(service: Service, user: User, ids: Iterable[str]) -> None:
    for batch in batches_of(sorted(ids)):
        _score_again(service, user, batch, deciding=True)


def _score_again(service: Service, user: User, ids: Sequence[str], *, deciding: bool) -> int | None:
    """Returns the id of the model that they were scored with."""
    give_way()
    with service.db.reading() as tx:
        user = current_user(tx, user)
        scorer = live_scorer(service, tx, user, user.space)
        batch, old = messages.words(tx, user.id, ids), messages.scores(tx, user.id, ids)
        if deciding:
            decisions = decide_all(tx, user, address_book(service, tx, user), batch)
        else:
            decisions = [Decision(old[m.id].reason, m.override) for m in batch]
    scores = zip(batch, scores_of(scorer, batch, decisions), strict=True)
    if not (new := {m.id: score for m, score in scores if score != old[m.id]}):
        return _id_of(scorer)

    with changing(service, user) as (tx, locked, live):
        if is_same_model := _id_of(live) == _id_of(scorer):
            found = messages.scores(tx, user.id, list(new))
            # Whoever has written a score since the snapshot knew more than we do.
            untouched = {id: new[id]._asdict() for id in found if found[id] == old[id]}
            messages.change(tx, user.id, untouched)
            if deciding:
                is_current = locked.senders_revision == user.senders_revision
                doubtful = found.keys() - untouched.keys() if is_current else found.keys()
                rechecks.add(tx, user.id, dict.fromkeys(doubtful))
    return _id_of(scorer) if is_same_model else _score_again(service, user, ids, deciding=deciding)


def _id_of(scorer: Scorer | None) -> int | None:
    return scorer.model_id if scorer else None
