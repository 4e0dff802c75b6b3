"""Importing an IMAP account: read-only, and only what has arrived since the last time."""

from collections.abc import Sequence
from dataclasses import replace

from mailtailor.cli.imap_options import history_of
from mailtailor.cli.importing.meter import Meter
from mailtailor.cli.importing.uploader import BATCH_MESSAGES, Uploader
from mailtailor.imap.account import Account, Folder, FolderClosed, Position, header_digest
from mailtailor.imap.history import History
from mailtailor.imap.login import Login, connect
from mailtailor.imap.roles import find_folder
from mailtailor.mail.containers import RawMessage, Skipped
from mailtailor.mail.containers.items import oversize


def import_account(login: Login, uploader: Uploader, meter: Meter, *, rescan: bool) -> None:
    plan, folders = uploader.plan, uploader.plan.folders
    # With other labels asked for, mail that was read before has something new to tell.
    rules = (plan.label, folders.enabled, sorted(folders.spam), sorted(folders.ham))
    reader = f"import {uploader.address} {rules}"
    with history_of(login.address, reader) as history, connect(login) as account:
        positions = {} if rescan else history.positions()
        work = []
        for folder in _chosen(account.folders(), login.address.folder):
            try:
                end, seen = account.end(folder), positions.get(folder.name)
                first = seen.uid + 1 if seen and seen.validity == end.validity else 1
                work.append((folder, end.validity, account.uids(folder, first, end.uid)))
            except FolderClosed as error:
                uploader.add(Skipped(f"the folder cannot be opened: {error}", folder.path))
        meter.expect(sum(len(uids) for _, _, uids in work))
        for folder, validity, uids in work:
            for start in range(0, len(uids), BATCH_MESSAGES):
                some = uids[start : start + BATCH_MESSAGES]
                _send(account, folder, some, history, uploader, meter)
                history.advance(folder.name, Position(validity, some[-1]))


def _chosen(folders: list[Folder], name: str | None) -> list[Folder]:
    if name:
        return [find_folder(folders, name)]
    return [folder for folder in folders if folder.holds_own_mail]


def _send(
    account: Account,
    folder: Folder,
    uids: Sequence[int],
    history: History,
    uploader: Uploader,
    meter: Meter,
) -> None:
    limits = uploader.plan.limits
    labels = folder.labels(uploader.plan.folders)
    for uid, data in account.messages(folder, uids, limits.message_bytes):
        source = f"{folder.path}, UID {uid}"
        if data is None:
            uploader.add(Skipped(oversize(limits), source))
        else:
            # What `watch` moved to Junk is the model's own opinion, and no label.
            is_own = history.is_own_move(header_digest(data))
            message = RawMessage(data, folder.path, source)
            uploader.add(message, replace(labels, enabled=False) if is_own else labels)
        meter.show(uploader.name, advance=1)
    uploader.flush()
