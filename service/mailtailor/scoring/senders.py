"""Keeping the allow and deny rules of a user or, with no user, of the whole site."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from mailtailor import paging
from mailtailor.accounts.users import current_user
from mailtailor.errors import Invalid, NotFound, TooLarge
from mailtailor.labels.sender_rules import entries_of, parse_new_sender, parse_sender
from mailtailor.logs import audit
from mailtailor.mail.label import Rule
from mailtailor.paging import Page
from mailtailor.service import Service
from mailtailor.store import locks, senders, users
from mailtailor.store.database import Transaction
from mailtailor.store.senders import SenderRule
from mailtailor.store.users import User

MOST_RULES = 50_000  # of one user, and of the site


@dataclass(frozen=True)
class SkippedLine:
    line: int
    reason: str


@dataclass(frozen=True)
class ListReceipt:
    """`changed` counts senders that had the opposite rule."""

    added: int
    changed: int
    duplicates: int
    skipped: list[SkippedLine]


def list_rules(
    service: Service,
    user: User | None,
    limit: int,
    cursor: str | None = None,
    rule: Rule | None = None,
    search: str = "",
) -> Page[SenderRule]:
    after = paging.position(cursor, paging.TEXT, "")
    with service.db.reading() as tx:
        found = senders.listed(tx, _id(user), after, limit + 1, rule, search)
    return paging.cut(found, limit, lambda each: each.sender)


def read_rule(service: Service, user: User | None, written: str) -> SenderRule:
    with service.db.reading() as tx:
        return _existing(tx, user, parse_sender(written))


def rules_naming(service: Service, user: User, addresses: Iterable[str]) -> dict[str, Rule | None]:
    """The user's rule for each very address. Those that no rule could name are left out."""
    rules = {}
    with service.db.reading() as tx:
        for address in addresses:
            with suppress(Invalid):
                # A bare domain in `From` must not lead to a rule for all of that domain.
                if "@" in (sender := parse_sender(address)):
                    found = senders.get(tx, user.id, sender)
                    rules[address] = found.rule if found else None
    return rules


def set_rule(service: Service, user: User | None, written: str, rule: Rule) -> SenderRule:
    sender = parse_new_sender(written)
    with _locked(service, user) as tx:
        _save(tx, user, {sender: rule})
        saved = _existing(tx, user, sender)
    audit("rule.set", user=_name(user), sender=sender, rule=rule)
    return saved


def delete_rule(service: Service, user: User | None, written: str) -> None:
    sender = parse_sender(written)
    with _locked(service, user) as tx:
        senders.remove(tx, _id(user), [_existing(tx, user, sender).sender])
        users.note_new_senders(tx, _id(user))
    audit("rule.deleted", user=_name(user), sender=sender)


def import_list(service: Service, user: User | None, content: bytes, rule: Rule) -> ListReceipt:
    """Give every sender in a plain list this rule. A bad line is reported, and stops no other."""
    listed, skipped = [], []
    for count, (line, entry) in enumerate(entries_of(content), 1):
        if count > MOST_RULES:
            raise TooLarge(f"A list may have {MOST_RULES:,} entries.")
        try:
            listed.append(parse_new_sender(entry))
        except Invalid as problem:
            skipped.append(SkippedLine(line, problem.detail))
    if not listed:
        cause = f"Line {skipped[0].line}: {skipped[0].reason}" if skipped else "It is empty."
        raise Invalid(f"The list needs an address or a domain on each line. {cause}")
    with _locked(service, user) as tx:
        added, changed = _save(tx, user, dict.fromkeys(listed, rule))
    audit("rules.imported", user=_name(user), rule=rule, added=added, changed=changed)
    return ListReceipt(added, changed, len(listed) - added - changed, skipped)


@contextmanager
def _locked(service: Service, user: User | None) -> Iterator[Transaction]:
    with service.db.writing() as tx:
        if user:
            current_user(tx, user, lock=True)
        else:  # every user is told of the change, so none may be created meanwhile
            locks.take(tx, "names")
            locks.take(tx, "jobs")
        yield tx


def _save(tx: Transaction, user: User | None, wanted: Mapping[str, Rule]) -> tuple[int, int]:
    """How many rules were added, and how many changed."""
    old = senders.rules(tx, _id(user))
    added = len(wanted.keys() - old.keys())
    if len(old) + added > MOST_RULES:
        raise Invalid(f"There may be {MOST_RULES:,} rules. Delete some first.")
    if new := {sender: rule for sender, rule in wanted.items() if old.get(sender) != rule}:
        senders.put(tx, _id(user), new)
        users.note_new_senders(tx, _id(user))
    return added, len(new) - added


def _existing(tx: Transaction, user: User | None, sender: str) -> SenderRule:
    if found := senders.get(tx, _id(user), sender):
        return found
    raise NotFound(f"{repr(user.name) if user else 'The site'} has no rule for {sender!r}.")


def _id(user: User | None) -> int | None:
    return user.id if user else None


def _name(user: User | None) -> str | None:
    return user.name if user else None
