"""A user's corrections. They act at once, and every later training learns from them."""

from collections import Counter
from collections.abc import Sequence

from mailtailor import metrics
from mailtailor.errors import NotFound
from mailtailor.labels import sources
from mailtailor.labels.decisions import Decision
from mailtailor.logs import audit
from mailtailor.mail.label import Label, Seen
from mailtailor.scoring import stored_scores
from mailtailor.service import Service
from mailtailor.store import deliveries, messages, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.users import User


def set_label(service: Service, user: User, message_id: str, label: Label | None) -> bool:
    """Set, flip or, with None, forget a label. Returns whether anything changed."""
    return bool(set_labels(service, user, [message_id], label))


def set_labels(service: Service, user: User, ids: Sequence[str], label: Label | None) -> int:
    """The same for a few messages: for all of them, or for none. Returns how many changed."""
    with stored_scores.changing(service, user) as (tx, user, scorer):
        found = messages.words(tx, user.id, ids)
        if unknown := set(ids) - {m.id for m in found}:
            raise unknown_message(user.name, min(unknown))
        new = {m.id: sources.after_correction(label, Seen(m.seen)) for m in found}
        changed = [
            m for m in found if new[m.id] != (m.label, m.label_source) and (label or m.label)
        ]
        if not changed:
            return 0
        scores = stored_scores.scores_of(scorer, changed, [Decision("label", label)] * len(changed))
        labelling = {"label": label, "labelled_at": now()}
        rows = {
            m.id: labelling | {"label_source": new[m.id].source} | score._asdict()
            for m, score in zip(changed, scores, strict=True)
        }
        messages.change(tx, user.id, rows)
        user = users.note_change(tx, user, labels=sum(bool(label) - bool(m.label) for m in changed))
        stored_scores.note_labels(tx, user, changed)
        kinds = kinds_of_correction(tx, user, list(rows) if label else [])
    count_corrections(kinds)
    for message_id in rows:
        audit("label.changed", user=user.name, message=message_id, label=label or "none")
    return len(rows)


def kinds_of_correction(tx: Transaction, user: User, ids: Sequence[str]) -> list[str]:
    """What each of these new labels says of the verdict that its message got at delivery."""
    feedback = deliveries.feedback_on(tx, user.id, ids) if ids else {}
    return [feedback.get(id) or "other" for id in ids]


def count_corrections(kinds: Sequence[str]) -> None:
    """Once they are committed."""
    for kind, count in Counter(kinds).items():
        metrics.CORRECTIONS.labels(kind).inc(count)


def unknown_message(owner: str, message_id: str) -> NotFound:
    return NotFound(f"{owner!r} has no stored message {message_id!r}.")
