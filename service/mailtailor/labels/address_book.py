"""The senders that a user knows: by rule, by having written to them, or by a rescue.

It is derived from the stored rules and mail, and kept in memory until either changes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from mailtailor.accounts.names import fold
from mailtailor.labels import digests
from mailtailor.labels.digests import DigestSet
from mailtailor.labels.incoming import Origin
from mailtailor.labels.sender_rules import covering
from mailtailor.mail.label import Rule
from mailtailor.service import Service
from mailtailor.store import senders, users
from mailtailor.store.database import Transaction
from mailtailor.store.senders import Contact
from mailtailor.store.users import User

SHORT = 200  # so many rules or contacts load within a millisecond or two

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class AddressBook:
    site_rules: Mapping[str, Rule] = field(default_factory=dict)
    rules: Mapping[str, Rule] = field(default_factory=dict)
    own: frozenset[str] = frozenset()  # the user's names, and the senders of their sent mail
    correspondents: DigestSet = field(default_factory=DigestSet)
    reported: DigestSet = field(default_factory=DigestSet)  # marked as spam since they were that
    sent_ids: DigestSet = field(default_factory=DigestSet)
    has_labels: bool = False  # that hold for near copies

    def rule_for(self, mail: Origin) -> Rule | None:
        """The narrowest rule, and of two as narrow the user's. No forger is allowed."""
        if not self.rules and not self.site_rules:
            return None
        for named in covering(mail.sender):
            rule = self.rules.get(named) or self.site_rules.get(named)
            if rule == "deny":
                return rule
            # Spammers like to write as their victim, so allowing a domain leaves the user out.
            if rule and ("@" in named or not self.is_own(mail.sender)) and not mail.forged:
                return rule
        return None

    def trust_in(self, mail: Origin) -> Literal["reply", "correspondent"] | None:
        if not (self.correspondents or self.sent_ids) or "@" not in mail.sender:
            return None
        address, cites = fold(mail.sender), mail.cites
        sender = digests.of_text(address)
        is_reply = bool(cites) and any(cited in self.sent_ids for cited in digests.unpack(cites))
        if not is_reply and sender not in self.correspondents:
            return None
        if address in self.own or sender in self.reported or mail.forged:
            return None
        return "reply" if is_reply else "correspondent"

    def is_own(self, sender: str) -> bool:
        return bool(self.own) and fold(sender) in self.own


def address_book(service: Service, tx: Transaction, user: User | None) -> AddressBook:
    """`user` must have been read in this transaction. With none, it has the site's rules alone."""
    if user is None:
        key = "site", senders.site_revision(tx)
        return service.address_books.get(key, lambda: AddressBook(senders.rules(tx, None)))

    def load() -> AddressBook:
        return _load(service, tx, user, senders.rules(tx, user.id), senders.contacts(tx, user.id))

    return service.address_books.get(_key(user), load)


def load_if_short(service: Service, tx: Transaction, user: User) -> None:
    if user.label_count >= SHORT or loaded_book(service, user):
        return
    rules, contacts = senders.rules(tx, user.id, SHORT), list(senders.contacts(tx, user.id, SHORT))
    if max(len(rules), len(contacts)) < SHORT:
        service.address_books.get(_key(user), lambda: _load(service, tx, user, rules, contacts))


def loaded_book(service: Service, user: User) -> AddressBook | None:
    """For a caller who can't wait while it loads."""
    book: AddressBook | None = service.address_books.peek(_key(user))
    return book


def _key(user: User) -> tuple[int, int]:
    return user.id, user.senders_revision


def _load(
    service: Service,
    tx: Transaction,
    user: User,
    rules: Mapping[str, Rule],
    contacts: Iterable[Contact],
) -> AddressBook:
    site_rules = address_book(service, tx, None).site_rules
    return _book(site_rules, rules, [user.name, *users.aliases(tx, user)], contacts)


def _book(
    site_rules: Mapping[str, Rule],
    rules: Mapping[str, Rule],
    names: Iterable[str],
    contacts: Iterable[Contact],
) -> AddressBook:
    """What the user did last counts: writing to a sender or a rescue, or marking them as spam."""
    own, sent_ids, has_labels = set(names), [], False
    trusted: dict[bytes, datetime] = {}
    reported: dict[bytes, datetime] = {}

    def note(latest: dict[bytes, datetime], address: bytes, moment: datetime) -> None:
        latest[address] = max(moment, latest.get(address, moment))

    for contact in contacts:
        has_labels |= bool(contact.label) and not contact.sent
        if contact.sent:
            own.add(fold(contact.sender))
            sent_ids += digests.unpack(contact.sent_id)
            written = min(contact.date or _LONG_AGO, contact.added_at)
            for recipient in digests.unpack(contact.recipients):
                note(trusted, recipient, written)
        elif contact.forged:  # it says nothing about the address's owner
            continue
        elif contact.label == "spam":
            note(reported, digests.of_address(contact.sender), contact.labelled_at)
        elif contact.label == "ham" and contact.source == "person":
            note(trusted, digests.of_address(contact.sender), contact.labelled_at)
    ended = [a for a, moment in reported.items() if moment >= trusted.get(a, _LONG_AGO)]
    sets = DigestSet(trusted), DigestSet(ended), DigestSet(sent_ids)
    return AddressBook(site_rules, rules, frozenset(own), *sets, has_labels)
