"""`mailtailor watch`"""

import json
import signal
import time
from contextlib import suppress
from typing import Annotated, Any

import typer

from mailtailor.accounts.names import fold
from mailtailor.cli.client import ApiKey, Client, Refused, Url, UserOption, path
from mailtailor.cli.imap_options import CaFile, OAuth, PasswordFile, history_of, login_for
from mailtailor.cli.output import note, say
from mailtailor.errors import Exit, Failure
from mailtailor.features.document import Document
from mailtailor.features.reading import read_messages
from mailtailor.imap.login import Address, LoginDeferred, LoginRefused, connect
from mailtailor.imap.roles import Roles, Rules
from mailtailor.imap.watcher import Event, Score, Unreadable, Watcher
from mailtailor.mail.label import Label

LONGEST_PAUSE = 300  # seconds between attempts to reach a server that is down
PASSWORD_ATTEMPTS = 5  # in a row; many more could have the account locked


def watch(
    account: Annotated[str, typer.Argument(help="imaps://LOGIN@HOST")],
    user: UserOption,
    move_spam: Annotated[
        bool, typer.Option("--move-spam", help="Move new spam to Junk. Else only report it.")
    ] = False,
    folder: Annotated[
        list[str] | None, typer.Option(help="Score what arrives here. By default, INBOX.")
    ] = None,
    junk_folder: Annotated[
        str | None, typer.Option(help="By default, the one that the server marks as Junk.")
    ] = None,
    interval: Annotated[
        float, typer.Option(min=0.1, max=1500, help="Seconds between looks at all folders.")
    ] = 30,
    once: Annotated[bool, typer.Option("--once", help="Catch up, then exit.")] = False,
    password_file: PasswordFile = None,
    oauth: OAuth = False,
    ca_file: CaFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON each.")] = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Score an IMAP account's new mail, and learn from moves into and out of Junk."""
    address = Address.parse(account)
    inboxes = [name for name in (address.folder, *(folder or ())) if name]
    rules = Rules(list(dict.fromkeys(inboxes)) or ["INBOX"], junk_folder, move_spam)
    spam_filter = _UsersFilter(Client(url, key), user, move_spam)
    login = login_for(address, password_file, oauth, ca_file)
    report = _print_json if as_json else _print_line
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with suppress(KeyboardInterrupt), history_of(address, f"watch {fold(user)}") as history:
        has_run, pause, refusals = False, 1, 0
        while True:
            try:
                with connect(login) as mailbox:
                    watcher = Watcher(mailbox, history, spam_filter, rules, report)
                    watcher.look()
                    if once:
                        return
                    note(_describe(watcher.roles, move_spam))
                    while True:
                        has_run, pause, refusals = True, 1, 0
                        watcher.wait(interval)
                        watcher.look()
            except Failure as failure:
                if isinstance(failure, LoginRefused):
                    refusals += 1
                    may_be_renewed = oauth and password_file is not None
                    goes_on = may_be_renewed or (has_run and refusals < PASSWORD_ATTEMPTS)
                else:  # other trouble at the start is more likely a mistake than an outage
                    goes_on = isinstance(failure, LoginDeferred) or (has_run and _may_pass(failure))
                if once or not goes_on:
                    raise
                note(f"{failure} Trying again in {pause} s.")
                time.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)
            if password_file and password_file.is_file():  # a token may have been renewed
                with suppress(Failure):  # it is empty while being written
                    login = login_for(address, password_file, oauth, ca_file)


def _may_pass(failure: Failure) -> bool:
    is_busy = isinstance(failure, Refused) and (failure.status == 429 or failure.status >= 500)
    return is_busy or failure.code == Exit.UNREACHABLE


class _UsersFilter:
    def __init__(self, client: Client, user: str, move_spam: bool) -> None:
        self._client = client
        self._user = user
        self._move_spam = move_spam
        # Learn of a wrong address or key now, and not when the first mail comes.
        try:
            client.call("GET", path("users", user))
        except Refused as refusal:
            if refusal.status not in (403, 404):  # a key with less reach, or a new user
                raise

    def score(self, message: bytes, folder: str) -> Score:
        self._client.call("PUT", path("users", self._user), json={})  # or nothing would be kept
        [item] = self._post("deliveries", message, folder=folder, flagging=self._move_spam)["items"]
        watched = item["watched_verdict"]
        return Score(
            item["id"], item["score"], watched or item["verdict"], watch_only=bool(watched)
        )

    def learn(self, message: bytes, folder: str, label: Label, is_sure: bool) -> None:
        meaning = {"label": label} if is_sure else {f"{label}_folder": folder}
        self._post("mailbox", message, folder=folder, **meaning)

    def _post(self, route: str, message: bytes, **query: str | bool) -> Any:
        headers = {"Content-Type": "message/rfc822"}
        address = path("users", self._user, route)
        try:
            return self._client.call(
                "POST", address, params=query, content=message, headers=headers
            )
        except Refused as refusal:
            if refusal.status in (413, 422):
                raise Unreadable(str(refusal)) from refusal
            raise


def _describe(roles: Roles, move_spam: bool) -> str:
    inboxes = ", ".join(folder.path for folder in roles.inboxes)
    junk = ", ".join(folder.path for folder in roles.junk)
    learning = f"learning from {junk}" if junk else "with no Junk folder to learn from"
    moving = f"Spam is moved to {roles.junk[0].path}." if move_spam else "Nothing is moved."
    return f"Watching {inboxes}, {learning}. {moving}"


def _facts(event: Event) -> dict[str, Any]:
    facts = {"action": event.action, "folder": event.folder, "uid": event.uid}
    [heading] = read_messages([event.header])
    if isinstance(heading, Document):
        facts |= {"sender": heading.sender, "subject": heading.subject}
    if score := event.score:
        facts |= {"id": score.id, "score": score.score, "verdict": score.verdict}
    facts |= {"label": event.label, "reason": event.reason}
    return {name: value for name, value in facts.items() if value is not None}


def _print_json(event: Event) -> None:
    print(json.dumps(_facts(event)), flush=True)


def _print_line(event: Event) -> None:
    facts = _facts(event)
    outcome = f"{event.score.verdict} {event.score.score:.3f}" if event.score else event.label or ""
    about = f"{facts.get('sender', '')}: {facts.get('subject', '')}"
    reason = f" ({event.reason})" if event.reason else ""
    say(f"{event.action:8} {outcome:12} {event.folder} {event.uid}{reason}  {about}")
