"""Following one account: score what arrives, and learn from what its owner moves."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Protocol

from mailtailor.imap.account import Account, Folder, FolderClosed, Position, Summary, header_digest
from mailtailor.imap.history import Departure, History, Record, State
from mailtailor.imap.roles import Rules, assign_roles
from mailtailor.mail.containers import ContainerLimits
from mailtailor.mail.containers.items import oversize
from mailtailor.mail.label import Label

LIMITS = ContainerLimits()
# Some programs move a message in two steps: they copy it, and then delete the original.
COPY_THEN_DELETE_SECONDS = 600

_FILTER_MARK = re.compile(rb"^X-Spam(?:-Flag|-Status)?: *Yes", re.IGNORECASE | re.MULTILINE)


class Unreadable(Exception):
    """This one message cannot be scored or learned. The others can."""


@dataclass(frozen=True)
class Score:
    id: str
    score: float
    verdict: str


class Filter(Protocol):
    def score(self, message: bytes, folder: str) -> Score: ...
    def learn(self, message: bytes, folder: str, label: Label) -> None: ...


@dataclass(frozen=True)
class Event:
    action: Literal["scored", "moved", "learned", "skipped"]
    folder: str
    uid: int
    header: bytes
    score: Score | None = None
    label: Label | None = None
    reason: str | None = None


class Watcher:
    def __init__(
        self,
        account: Account,
        history: History,
        spam_filter: Filter,
        rules: Rules,
        report: Callable[[Event], None],
    ) -> None:
        self._account = account
        self._history = history
        self._filter = spam_filter
        self._rules = rules
        self._report = report
        self.roles = assign_roles(account, rules)

    def look(self) -> None:
        """Deal with all that has happened since the last look.

        A position advances only once its message is dealt with, so an interruption loses nothing.
        """
        self.roles = assign_roles(self._account, self._rules)
        positions = self._history.positions()
        if not positions:
            self._begin()
            return
        for folder in self.roles.others:
            with suppress(FolderClosed):
                self._follow(folder, positions.get(folder.name))
        for folder in self.roles.inboxes:
            self._follow(folder, positions.get(folder.name))
        for folder in self.roles.junk:
            validity = self._account.end(folder).validity
            for summary in self._arrivals(folder, positions.get(folder.name)):
                self._arrived_in_junk(folder, validity, summary)
        for departure in self._history.departures():
            self._settle(departure)

    def wait(self, seconds: float) -> None:
        inbox = self.roles.inboxes[0]
        if seen := self._history.positions().get(inbox.name):
            self._account.wait(inbox, seen, seconds)

    def _begin(self) -> None:
        positions = {f.name: self._pass_over(f) for f in [*self.roles.junk, *self.roles.inboxes]}
        for folder in self.roles.others:
            with suppress(FolderClosed):
                positions[folder.name] = self._pass_over(folder)
        self._history.begin(positions)

    def _follow(self, folder: Folder, seen: Position | None) -> None:
        for summary in self._arrivals(folder, seen):
            self._arrived_outside_junk(folder, summary)

    def _pass_over(self, folder: Folder) -> Position:
        """Learn nothing from what the folder holds, but know its junk, should any be rescued."""
        end = self._account.end(folder)
        if folder in self.roles.junk:
            uids = self._account.uids(folder, 1, end.uid)
            for summary in self._account.summaries(folder, uids):
                self._note_in_junk(folder, end.validity, summary)
        return end

    def _arrivals(self, folder: Folder, seen: Position | None) -> Iterator[Summary]:
        end = self._account.end(folder)
        if seen is None and folder in self.roles.others:
            seen = Position(end.validity, 0)  # just made, perhaps to hold rescued mail
        if seen is None or seen.validity != end.validity:
            self._history.advance(folder.name, self._pass_over(folder))
        elif seen != end:
            uids = self._account.uids(folder, seen.uid + 1, end.uid)
            for summary in self._account.summaries(folder, uids):
                yield summary
                self._history.advance(folder.name, Position(end.validity, summary.uid))
            self._history.advance(folder.name, end)

    def _arrived_outside_junk(self, folder: Folder, summary: Summary) -> None:
        key = header_digest(summary.header)
        record = self._history.record(key)
        was_interrupted = record == Record(State.MOVING, folder.name, uid=summary.uid)
        if (record is None or was_interrupted) and folder in self.roles.inboxes:
            self._score(folder, summary)
        elif record and record.state in (State.MOVED, State.JUNK):
            self._history.add_departure(key, folder.name, summary.uid)

    def _score(self, folder: Folder, summary: Summary) -> None:
        key = header_digest(summary.header)
        place = (folder.path, summary.uid, summary.header)
        try:
            score = self._filter.score(self._fetch(folder, summary.uid), folder.path)
        except Unreadable as error:
            self._report(Event("skipped", *place, reason=str(error)))
            return
        # Mail that has been read is where its owner wants it.
        if not self._rules.move_spam or score.verdict != "spam" or summary.is_read:
            self._history.remember(key, Record(State.KEPT))
            self._report(Event("scored", *place, score))
            return
        junk = self.roles.junk[0]
        validity = self._account.end(junk).validity
        # Written first, so that even after a crash the move is not taken for the owner's.
        self._history.remember(key, Record(State.MOVING, folder.name, uid=summary.uid))
        try:
            self._account.move(folder, summary.uid, junk)
        except FolderClosed as error:
            self._history.remember(key, Record(State.KEPT))
            self._report(Event("scored", *place, score, reason=f"not moved: {error}"))
        else:
            self._history.remember(key, Record(State.MOVED, junk.name, validity))
            self._report(Event("moved", *place, score))

    def _arrived_in_junk(self, folder: Folder, validity: int, summary: Summary) -> None:
        record = self._history.record(header_digest(summary.header))
        # A marked message that was never seen outside Junk was filed there by a filter.
        if record.state is State.KEPT if record else not _FILTER_MARK.search(summary.header):
            self._learn(folder, summary, "spam")
        self._note_in_junk(folder, validity, summary)

    def _note_in_junk(self, folder: Folder, validity: int, summary: Summary) -> None:
        key = header_digest(summary.header)
        state = State.MOVED if self._history.is_own_move(key) else State.JUNK
        self._history.remember(key, Record(state, folder.name, validity, summary.uid))

    def _settle(self, departure: Departure) -> None:
        record = self._history.record(departure.header_digest)
        junk = self.roles.named(record.folder) if record else None
        # If that very Junk folder is gone, it was renamed, which says nothing about its mail.
        if record and junk and self._account.end(junk).validity == record.validity:
            if not (record.uid and self._account.uids(junk, record.uid, record.uid)):
                self._rescued(departure)
            elif time.time() - departure.noticed < COPY_THEN_DELETE_SECONDS:
                return
        self._history.drop_departure(departure.header_digest)

    def _rescued(self, departure: Departure) -> None:
        """Learn ham, provided that the message still lies where it went."""
        if folder := self.roles.named(departure.folder):
            uids = self._account.uids(folder, departure.uid, departure.uid)
            for summary in self._account.summaries(folder, uids):
                if header_digest(summary.header) == departure.header_digest:
                    self._learn(folder, summary, "ham")
                    self._history.remember(departure.header_digest, Record(State.KEPT))

    def _learn(self, folder: Folder, summary: Summary, label: Label) -> None:
        place = (folder.path, summary.uid, summary.header)
        try:
            self._filter.learn(self._fetch(folder, summary.uid), folder.path, label)
        except Unreadable as error:
            self._report(Event("skipped", *place, reason=str(error)))
        else:
            self._report(Event("learned", *place, label=label))

    def _fetch(self, folder: Folder, uid: int) -> bytes:
        for _, message in self._account.messages(folder, [uid], LIMITS.message_bytes):
            if message is None:
                raise Unreadable(oversize(LIMITS))
            return message
        raise Unreadable("it left the folder before it could be read")
