"""What decides a verdict: a label, a rule, a known sender, or else the model."""

from collections.abc import Sequence
from typing import NamedTuple

from mailtailor.labels import near_copies
from mailtailor.labels.address_book import AddressBook
from mailtailor.labels.incoming import Mail, Origin
from mailtailor.labels.near_copies import Labels
from mailtailor.mail.label import Label, Reason
from mailtailor.store.database import Transaction
from mailtailor.store.users import User


class Decision(NamedTuple):
    reason: Reason
    override: Label | None  # the verdict, whatever the model says


BY_MODEL = Decision("model", None)


def decide(mail: Origin, labels: Labels, book: AddressBook) -> Decision:
    """The first that applies. Every verdict, of stored mail too, comes from here."""
    if labels.own:
        return Decision("label", labels.own)
    if rule := book.rule_for(mail):
        return Decision("denied", "spam") if rule == "deny" else Decision("allowed", "ham")
    if labels.of_near_copy:
        return Decision("near-copy", labels.of_near_copy)
    if trust := book.trust_in(mail):
        return Decision(trust, "ham")
    return BY_MODEL


def decide_all(
    tx: Transaction, user: User | None, book: AddressBook, batch: Sequence[Mail]
) -> list[Decision]:
    found = near_copies.labels_for(tx, user, batch)
    return [decide(mail, labels, book) for mail, labels in zip(batch, found, strict=True)]
