"""What it takes to judge mail for a name. Most often it is all in memory, and needs no query."""

from typing import NamedTuple

from mailtailor.accounts.users import find_user
from mailtailor.labels.address_book import AddressBook, address_book, load_if_short, loaded_book
from mailtailor.scoring.scorers import Scorer, live_scorer
from mailtailor.scoring.watch_only import is_watch_only
from mailtailor.service import Service
from mailtailor.store.database import Transaction
from mailtailor.store.spaces import MAIL
from mailtailor.store.users import User


class Recipient(NamedTuple):
    name: str
    user: User | None
    scorer: Scorer | None
    book: AddressBook | None  # if it is in memory
    watch_only: bool

    @property
    def may_take_long(self) -> bool:
        """Whether judging loads thousands of correspondents, or looks for as many near copies."""
        return self.book is None or self.book.has_labels


def recipient_named(service: Service, name: str) -> Recipient:
    def look_up(tx: Transaction) -> Recipient:
        user = find_user(tx, name)
        watch_only = is_watch_only(service, tx, user)
        if user is None:
            scorer = live_scorer(service, tx, None, MAIL)
            return Recipient(name, None, scorer, address_book(service, tx, None), watch_only)
        load_if_short(service, tx, user)
        scorer = live_scorer(service, tx, user, MAIL) if user.space == MAIL else None
        return Recipient(name, user, scorer, None, watch_only)

    found = service.memo.recall(("recipient", name), look_up)
    return found._replace(book=loaded_book(service, found.user)) if found.user else found
