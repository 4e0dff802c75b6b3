"""Importing an IMAP account: read-only, and only what has arrived since the last time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mailtailor.cli.imap_options import history_of
from mailtailor.cli.importing.meter import Meter
from mailtailor.cli.importing.uploader import BATCH_MESSAGES, Uploader
from mailtailor.imap.account import Account, Folder, Position, Summary, Withheld, header_digest
from mailtailor.imap.client import Refusal
from mailtailor.imap.history import History
from mailtailor.imap.login import Login, connect
from mailtailor.imap.roles import find_folder
from mailtailor.mail.containers import RawMessage, Skipped
from mailtailor.mail.containers.items import oversize

# Mail that arrived during the last run may have been read in its folder, but not yet in All Mail.
OVERLAP_UIDS = 50


def import_account(login: Login, uploader: Uploader, meter: Meter, *, rescan: bool) -> None:
    plan, folders = uploader.plan, uploader.plan.folders
    # With other labels asked for, mail that was read before has something new to tell.
    rules = (plan.label, folders.enabled, sorted(folders.spam), sorted(folders.ham))
    reader = f"import {uploader.address} {rules}"
    with history_of(login.address, reader) as history, connect(login) as account:
        _Import(account, history, uploader, meter, rescan).run(login.address.folder)


@dataclass(frozen=True)
class _Work:
    folder: Folder
    start: Position  # where the last run ended
    uids: list[int]  # those that it was refused, and the new ones


class _Import:
    def __init__(
        self, account: Account, history: History, uploader: Uploader, meter: Meter, rescan: bool
    ) -> None:
        self._account = account
        self._history = history
        self._uploader = uploader
        self._meter = meter
        self._positions = {} if rescan else history.positions()
        self._filed: set[bytes] = set()  # the header digests of mail that has a folder

    def run(self, only: str | None) -> None:
        folders = self._account.folders()
        if only:
            views, chosen = [], [find_folder(folders, only)]
        else:
            views = [folder for folder in folders if folder.is_all_mail]
            chosen = [folder for folder in folders if folder.holds_own_mail]
        # All Mail's end is fixed first, so that whatever it shows is found in its folder too.
        all_mail, works = self._plan(views), self._plan(chosen)
        self._meter.expect(sum(len(work.uids) for work in works + all_mail))
        for work in works:
            self._read(work)
        for view in all_mail:
            if view.uids:
                self._note_filed(view, works, [folder for folder in folders if folder.is_drafts])
                self._read(view, unfiled_only=True)

    def _plan(self, folders: Sequence[Folder]) -> list[_Work]:
        works = []
        for folder in folders:
            try:
                end, start = self._account.end(folder), self._positions.get(folder.name)
                if not start or start.validity != end.validity:
                    start = Position(end.validity, 0)
                owed = self._history.withheld(folder.name, start)
                new = self._account.uids(folder, start.uid + 1, end.uid)
                works.append(_Work(folder, start, owed + new))
            except Refusal as error:
                self._report_closed(folder, error)
        return works

    def _read(self, work: _Work, *, unfiled_only: bool = False) -> None:
        folder = work.folder
        try:
            for first in range(0, len(work.uids), BATCH_MESSAGES):
                some = work.uids[first : first + BATCH_MESSAGES]
                withheld = self._send(folder, self._unfiled(folder, some) if unfiled_only else some)
                reached = work.start._replace(uid=max(work.start.uid, some[-1]))
                self._history.advance(folder.name, reached, done=some, withheld=withheld)
        except Refusal as error:
            self._uploader.flush()
            self._report_closed(folder, error)

    def _send(self, folder: Folder, uids: Sequence[int]) -> list[int]:
        """Gives the UIDs to ask for again. The others are stored, skipped for good, or gone."""
        uploader, withheld = self._uploader, []
        limits = uploader.plan.limits
        labels = folder.labels(uploader.plan.folders)
        for uid, data in self._account.messages(folder, uids, limits.message_bytes):
            source = f"{folder.path}, UID {uid}"
            if isinstance(data, Withheld):
                withheld.append(uid)
                uploader.add(Skipped(f"{data.reason}; the next run asks for it again", source))
            elif data is None:
                uploader.add(Skipped(oversize(limits), source))
            else:
                self._filed.add(digest := header_digest(data))
                # What `watch` moved to Junk, or saw the server put there, is nobody's label.
                is_verdict = self._history.was_filtered(digest)
                message = RawMessage(data, folder.path, source)
                uploader.add(message, replace(labels, enabled=False) if is_verdict else labels)
            self._meter.show(uploader.name, advance=1)
        uploader.flush()
        return withheld

    def _note_filed(self, view: _Work, works: Sequence[_Work], drafts: Sequence[Folder]) -> None:
        """Add what All Mail may show besides this run's mail: drafts, and that of earlier runs."""
        read_before = {work.folder: work.start.uid for work in works}
        for folder in [*read_before, *drafts]:
            try:
                if folder in drafts:
                    first, last = 1, self._account.end(folder).uid
                else:
                    last = read_before[folder]
                    first = max(last - OVERLAP_UIDS, 1) if view.start.uid else 1
                found = self._account.summaries(folder, self._account.uids(folder, first, last))
                self._filed.update(s.digest for s in found if isinstance(s, Summary))
            except Refusal as error:
                self._report_closed(folder, error)

    def _unfiled(self, view: Folder, uids: Sequence[int]) -> list[int]:
        found = self._account.summaries(view, uids)
        unfiled = [s.uid for s in found if isinstance(s, Withheld) or s.digest not in self._filed]
        self._meter.show(self._uploader.name, advance=len(uids) - len(unfiled))
        return unfiled

    def _report_closed(self, folder: Folder, error: Refusal) -> None:
        self._uploader.add(Skipped(f"the folder cannot be opened: {error}", folder.path))
