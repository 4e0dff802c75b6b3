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
    with stored_scores.changing(service, user) as (tx, user, scorer):
        found = messages.words(tx, user.id, [message_id])
        if not found:
            raise unknown_message(user.name, message_id)
        (message,) = found
        new = sources.after_correction(label, Seen(message.seen))
        if new == (message.label, message.label_source) or not (label or message.label):
            return False
        (score,) = stored_scores.scores_of(scorer, found, [Decision("label", label)])
        labelling = {"label": label, "label_source": new.source, "labelled_at": now()}
        messages.change(tx, user.id, {message_id: labelling | score._asdict()})
        user = users.note_change(tx, user, labels=bool(label) - bool(message.label))
        stored_scores.note_labels(tx, user, found)
        kinds = kinds_of_correction(tx, user, [message_id] if label else [])
    count_corrections(kinds)
    audit("label.changed", user=user.name, message=message_id, label=label or "none")
    return True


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
