"""Following one account: score what arrives, and learn from what its owner moves."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Protocol

from mailtailor.imap.account import Account, Folder, Position, Summary, Withheld
from mailtailor.imap.client import Refusal
from mailtailor.imap.history import Departure, History, Record, State
from mailtailor.imap.junking import Filer, who_junked
from mailtailor.imap.retries import Retries
from mailtailor.imap.roles import Rules, assign_roles
from mailtailor.mail.containers import ContainerLimits
from mailtailor.mail.containers.items import oversize
from mailtailor.mail.correspondence import head_of
from mailtailor.mail.filter_marks import may_be_filtered
from mailtailor.mail.label import Label

LIMITS = ContainerLimits()
# Some programs move a message in two steps: they copy it, and then delete the original.
COPY_THEN_DELETE_SECONDS = 600
# So many of a folder's newest messages are noted at the start. Older ones are told by their date.
NEWEST_UIDS = 100

_IN_JUNK = {State.MOVING: State.MOVED, State.MOVED: State.MOVED, State.FILED: State.FILED}


class Unreadable(Exception):
    """This one message cannot be scored or learned. The others can."""


class _NotYet(Exception):
    """The server has withheld this one message."""


@dataclass(frozen=True)
class Score:
    id: str
    score: float
    verdict: str
    watch_only: bool = False


class Filter(Protocol):
    def score(self, message: bytes, folder: str) -> Score: ...
    def learn(self, message: bytes, folder: str, label: Label, is_sure: bool) -> None:
        """Unless it `is_sure`, the label counts as a folder's does, and not as a person's."""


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
        self._retries = Retries()
        self.roles = assign_roles(account, rules)

    def look(self) -> None:
        """Deal with all that has happened since the last look.

        A position advances only once its message is dealt with, so an interruption loses nothing.
        """
        self.roles = assign_roles(self._account, self._rules)
        began, positions = time.time(), self._history.positions()
        if self._history.last_look() is None:
            self._note_newest()
        if positions:
            self._catch_up(positions)
        else:
            self._begin()
        self._history.finish_look(began)

    def wait(self, seconds: float) -> None:
        inbox = self.roles.inboxes[0]
        if seen := self._history.positions().get(inbox.name):
            self._account.wait(inbox, seen, seconds)

    def _begin(self) -> None:
        positions = {f.name: self._pass_over(f) for f in [*self.roles.junk, *self.roles.inboxes]}
        for folder in self.roles.others:
            with suppress(Refusal):
                positions[folder.name] = self._pass_over(folder)
        self._history.begin(positions)

    def _note_newest(self) -> None:
        for folder in [*self.roles.inboxes, *self.roles.others]:
            with suppress(Refusal):
                last = self._account.end(folder).uid
                for summary in self._summaries(folder, max(last - NEWEST_UIDS, 1), last):
                    if self._history.record(summary.digest) is None:
                        self._history.remember(summary.digest, Record(State.NOTED))

    def _pass_over(self, folder: Folder) -> Position:
        """Learn nothing from what the folder holds, but know its junk, should any be rescued."""
        end = self._account.end(folder)
        if folder in self.roles.junk:
            for summary in self._summaries(folder, 1, end.uid):
                self._note_in_junk(folder, end.validity, summary)
        return end

    def _catch_up(self, positions: dict[str, Position]) -> None:
        for folder in self.roles.others:
            with suppress(Refusal):
                self._follow(folder, positions.get(folder.name))
        for folder in [*self.roles.inboxes, *self.roles.junk]:
            self._follow(folder, positions.get(folder.name))
        for departure in self._history.departures():
            if self._retries.is_due(departure.folder, departure.uid):
                with suppress(_NotYet):
                    self._settle(departure)

    def _follow(self, folder: Folder, seen: Position | None) -> None:
        end = self._account.end(folder)
        if seen is None and folder in self.roles.others:
            seen = Position(end.validity, 0)  # just made, perhaps to hold rescued mail
        if seen is None or seen.validity != end.validity:
            self._history.advance(folder.name, self._pass_over(folder))
            return
        owed = self._history.withheld(folder.name, seen)
        owed = [uid for uid in owed if self._retries.is_due(folder.name, uid)]
        new = self._account.uids(folder, seen.uid + 1, end.uid)
        if len(new) < end.uid - seen.uid and folder not in self.roles.junk:
            self._history.note_missed_mail()
        withheld = []
        for summary in self._account.summaries(folder, owed + new):
            try:
                self._arrived(folder, end.validity, summary, is_late=summary.uid <= seen.uid)
            except _NotYet:
                withheld.append(summary.uid)
            reached, done = seen._replace(uid=max(seen.uid, summary.uid)), {summary.uid}
            self._history.advance(folder.name, reached, done, done.intersection(withheld))
        if owed or seen != end:
            self._history.advance(folder.name, end, owed, withheld)

    def _arrived(
        self, folder: Folder, validity: int, summary: Summary | Withheld, *, is_late: bool
    ) -> None:
        if isinstance(summary, Withheld):
            raise self._postpone(folder, summary, b"")
        if folder in self.roles.junk:
            self._arrived_in_junk(folder, validity, summary, is_late)
        else:
            self._arrived_outside_junk(folder, summary)

    def _arrived_outside_junk(self, folder: Folder, summary: Summary) -> None:
        record = self._history.record(summary.digest)
        is_new = record in (None, Record(State.NOTED))
        was_interrupted = record == Record(State.MOVING, folder.name, uid=summary.uid)
        if is_new:
            self._history.remember(summary.digest, Record(State.NOTED))
        if (is_new or was_interrupted) and folder in self.roles.inboxes:
            self._score(folder, summary)
        elif record and record.state in (State.MOVED, State.FILED, State.JUNK):
            self._history.add_departure(summary.digest, folder.name, summary.uid)

    def _score(self, folder: Folder, summary: Summary) -> None:
        key = summary.digest
        place = (folder.path, summary.uid, summary.header)
        try:
            score = self._filter.score(self._fetch(folder, summary), folder.path)
        except Unreadable as error:
            self._report(Event("skipped", *place, reason=str(error)))
            return
        # Mail that has been read is where its owner wants it.
        is_due = self._rules.move_spam and score.verdict == "spam" and not summary.is_read
        if not is_due or score.watch_only:
            self._history.remember(key, Record(State.KEPT))
            self._report(Event("scored", *place, score, reason="watch-only" if is_due else None))
            return
        junk = self.roles.junk[0]
        validity = self._account.end(junk).validity
        # Written first, so that even after a crash the move is not taken for the owner's.
        self._history.remember(key, Record(State.MOVING, folder.name, uid=summary.uid))
        try:
            self._account.move(folder, summary.uid, junk)
        except Refusal as error:
            self._history.remember(key, Record(State.KEPT))
            self._report(Event("scored", *place, score, reason=f"not moved: {error}"))
        else:
            self._history.remember(key, Record(State.MOVED, junk.name, validity))
            self._report(Event("moved", *place, score))

    def _arrived_in_junk(
        self, folder: Folder, validity: int, summary: Summary, is_late: bool
    ) -> None:
        # Mail that was withheld came before the last look, which so says nothing about it.
        last_look = None if is_late else self._history.last_look()
        filer = who_junked(summary, self._history.record(summary.digest), last_look)
        if filer in (Filer.OWNER, Filer.EITHER):
            self._learn(folder, summary, "spam", is_sure=filer is Filer.OWNER)
        elif filer is Filer.FILTER and not may_be_filtered(head_of(summary.header), folder.path):
            self._history.remember(summary.digest, Record(State.FILED))
        self._note_in_junk(folder, validity, summary)

    def _note_in_junk(self, folder: Folder, validity: int, summary: Summary) -> None:
        record = self._history.record(summary.digest)
        state = _IN_JUNK.get(record.state, State.JUNK) if record else State.JUNK
        self._history.remember(summary.digest, Record(state, folder.name, validity, summary.uid))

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
                if isinstance(summary, Withheld):
                    raise self._postpone(folder, summary, b"")
                if summary.digest == departure.header_digest:
                    self._learn(folder, summary, "ham")
                    self._history.remember(departure.header_digest, Record(State.KEPT))

    def _learn(self, folder: Folder, summary: Summary, label: Label, is_sure: bool = True) -> None:
        place = (folder.path, summary.uid, summary.header)
        try:
            self._filter.learn(self._fetch(folder, summary), folder.path, label, is_sure)
        except Unreadable as error:
            self._report(Event("skipped", *place, reason=str(error)))
        else:
            reason = None if is_sure else "by its folder: the server may have filed it"
            self._report(Event("learned", *place, label=label, reason=reason))

    def _summaries(self, folder: Folder, first: int, last: int) -> Iterator[Summary]:
        found = self._account.summaries(folder, self._account.uids(folder, first, last))
        return (summary for summary in found if isinstance(summary, Summary))

    def _fetch(self, folder: Folder, summary: Summary) -> bytes:
        for _, message in self._account.messages(folder, [summary.uid], LIMITS.message_bytes):
            if isinstance(message, Withheld):
                raise self._postpone(folder, message, summary.header)
            if message is None:
                raise Unreadable(oversize(LIMITS))
            return message
        raise Unreadable("it left the folder before it could be read")

    def _postpone(self, folder: Folder, withheld: Withheld, header: bytes) -> _NotYet:
        if not self._retries.has_failed(folder.name, withheld.uid):
            reason = f"{withheld.reason}; it will be asked for again"
            self._report(Event("skipped", folder.path, withheld.uid, header, reason=reason))
        self._retries.fail(folder.name, withheld.uid)
        return _NotYet()
