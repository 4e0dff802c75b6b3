"""What Gmail, Microsoft 365 and others are reported to do, played by a proxy before Dovecot."""

import re
from types import SimpleNamespace

import pytest

from mailtailor.cli import watch as watch_module
from mailtailor.imap import retries
from mailtailor.imap.watcher import Watcher
from tests.support.containers import letter
from tests.support.dovecot import HOST, PASSWORD
from tests.support.imap_proxy import HANG_UP, running_proxy
from tests.support.mail_program import JUNK, SENT

pytestmark = pytest.mark.servers

DONE = b"TAG OK Done\r\n"
FAULTS = {
    "NO": b"TAG NO Some messages could not be FETCHed (Failure)\r\n",
    "BAD": b"TAG BAD [SERVERBUG] Try again later\r\n",
    "nothing": DONE,
    "no body": b"* 2 FETCH (UID 2)\r\n" + DONE,
    "NIL": b"* 2 FETCH (UID 2 BODY[] NIL BODY[HEADER] NIL)\r\n" + DONE,
    "empty": b"* 2 FETCH (UID 2 BODY[] {0}\r\n)\r\n" + DONE,
    "hang-up": HANG_UP,
}
TOO_MANY = b"TAG NO [ALERT] Too many simultaneous connections. (Failure)\r\n"
INVALID = b"TAG NO [AUTHENTICATIONFAILED] Invalid credentials\r\n"


@pytest.fixture
def proxy(imap_server):
    with running_proxy(imap_server) as running:
        yield running


@pytest.fixture
def account(imap_server, commands, owner, proxy):
    return f"imaps://{commands.user}@{HOST}:{proxy.port}", "--ca-file", imap_server.certificate


def withholding(uid, item, reply):
    def answer(command):
        fetch = re.match(rb"UID FETCH (\S+) (.*)", command)
        return reply if fetch and b"%d" % uid in fetch[1].split(b",") and item in fetch[2] else None

    return answer


def refusing(start, reply):
    return lambda command: reply if command.startswith(start) else None


def sources(report):
    return [skip["source"] for skip in report["skipped"]]


@pytest.mark.parametrize(
    ("item", "fault"), [*((b"BODY", fault) for fault in FAULTS), (b"SIZE", "NO")]
)
def test_an_import_goes_past_a_withheld_message_and_comes_back_for_it(
    commands, owner, account, proxy, item, fault
):
    owner.put("INBOX", *map(letter, "ABC"))
    owner.put("Work", letter("D"))
    proxy.answer = withholding(2, item, FAULTS[fault])
    for added in (3, 0):
        report = commands.imported(*account, expect=4 if added else 1)
        assert (report["added"], report["duplicates"]) == (added, 0)
        assert sources(report) == ["INBOX, UID 2"]
    proxy.behave()
    assert commands.imported(*account)["added"] == 1
    assert commands.imported(*account)["duplicates"] == 0
    assert sorted(commands.stored("id")) == list("ABCD")


def test_a_file_that_dovecot_cannot_read_is_asked_for_until_it_is_deleted(
    commands, owner, account, imap_server
):
    owner.put("INBOX", *map(letter, "ABC"))
    files = imap_server.maildir(commands.user).glob("[cn][ue][rw]/*")
    [broken] = [file for file in files if b"Subject: B" in file.read_bytes()]
    broken.chmod(0)
    report = commands.imported(*account, expect=4)
    assert (report["added"], sources(report)) == (2, ["INBOX, UID 2"])
    owner.client.select_folder("INBOX")
    owner.client.delete_messages(2)
    owner.client.expunge()
    assert commands.imported(*account)["skipped"] == []


@pytest.mark.parametrize(
    ("item", "fault"), [(b"HEADER", "NO"), (b"HEADER", "NIL"), (b"[]", "empty"), (b"[]", "hang-up")]
)
def test_watch_goes_past_a_withheld_message_and_comes_back_for_it(owner, proxy, watch, item, fault):
    owner.put("INBOX", *map(letter, "ABC"))
    proxy.answer = withholding(2, item, FAULTS[fault])
    assert [event[0] for event in watch()] == ["scored", "skipped", "scored"]
    assert [event[0] for event in watch()] == ["skipped"]
    proxy.behave()
    assert [event[:2] for event in watch()] == [("scored", "B")]
    assert watch() == []


def test_a_withheld_correction_is_learned_later(owner, proxy, watch):
    owner.put("INBOX", letter("A"))
    watch()
    for source, target, label in [("INBOX", JUNK, "spam"), (JUNK, "Work", "ham")]:
        owner.move("A", source, target)
        proxy.answer = withholding(1, b"[]", DONE)
        assert watch() == [("skipped", "A", None)]
        proxy.behave()
        assert watch() == [("learned", "A", label)]


def test_a_running_watch_asks_again_less_and_less_often(monkeypatch):
    schedule, asked = retries.Retries(), []
    for second in range(40):
        monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=lambda now=second: now))
        if schedule.is_due("INBOX", 2):
            asked.append(second)
            schedule.fail("INBOX", 2)
    assert asked == [0, 1, 3, 7, 15, 31]


def test_archived_mail_is_imported_once(commands, owner, account, proxy):
    filed = {"INBOX": letter("New"), SENT: letter("Reply"), "Skizzen": letter("Draft")}
    for folder, message in filed.items():
        owner.put(folder, message)
    assert commands.imported(*account)["added"] == 2
    owner.put("Alles", *filed.values(), letter("Archived"), letter("Pills"))
    owner.put(JUNK, letter("Pills"))
    report = commands.imported(*account)
    assert (report["added"], report["duplicates"]) == (2, 0)
    folders = {"New": "INBOX", "Reply": SENT, "Pills": JUNK, "Archived": "Alles"}
    assert commands.stored("folder") == folders
    proxy.commands.clear()
    commands.imported(*account)
    assert not any(b"FETCH" in command for command in proxy.commands)


def test_login_is_tried_where_plain_is_refused(commands, owner, account, proxy, monkeypatch):
    # LOGIN takes only ASCII, so Dovecot is given the real password in the stand-in's place.
    monkeypatch.setenv("MAILTAILOR_IMAP_PASSWORD", "stand-in")
    proxy.rewrite = lambda line: line.replace(b"stand-in", PASSWORD.encode())
    proxy.answer = refusing(b"AUTHENTICATE", INVALID)
    owner.put("INBOX", letter("A"))
    assert commands.imported(*account)["added"] == 1


def test_a_server_that_wants_an_id_gets_one(commands, owner, account, proxy):
    def answer(command):
        ids = sum(sent.startswith(b'ID ("name" "mailtailor"') for sent in proxy.commands)
        needed = {b"AUTHENTICATE": 1, b"EXAMINE": 2}.get(command.partition(b" ")[0], 0)
        return b"TAG NO Unsafe Login\r\n" if ids < needed else None

    owner.put("INBOX", letter("A"))
    proxy.answer = answer
    assert commands.imported(*account)["added"] == 1
    proxy.answer = refusing(b"ID ", b"TAG BAD Unknown command\r\n")
    assert commands.imported(*account, "--rescan")["duplicates"] == 1


def test_a_server_that_wants_oauth_says_so(commands, account, proxy):
    arguments = ["import", *account, "--user", commands.user]
    proxy.answer = refusing(b"AUTHENTICATE PLAIN", b"TAG NO AUTHENTICATE failed.\r\n")
    assert "--oauth" in commands.run(*arguments, expect=1).err

    proxy.commands.clear()
    proxy.edit = lambda line: line.replace(b"AUTH=PLAIN AUTH=XOAUTH2", b"LOGINDISABLED")
    assert re.search("takes no password.*--oauth", commands.run(*arguments, expect=1).err)
    assert not any(command.startswith((b"LOGIN", b"AUTH")) for command in proxy.commands)
    commands.run(*arguments, "--oauth")
    assert b"AUTHENTICATE OAUTHBEARER" in proxy.commands


@pytest.fixture
def run_watch(commands, account, monkeypatch):
    """Runs until it has scored a message. Each of its pauses calls `on_pause` and takes no time."""

    def run(*options, on_pause, on_wait=None, expect=0):
        def report(event):
            print(event.action)
            raise KeyboardInterrupt

        def wait(self, seconds, wait=Watcher.wait):
            if on_wait:
                on_wait()
            wait(self, seconds)

        monkeypatch.setattr(watch_module, "time", SimpleNamespace(sleep=on_pause))
        monkeypatch.setattr(watch_module, "_print_line", report)
        monkeypatch.setattr(Watcher, "wait", wait)
        return commands.run("watch", *account, "--user", commands.user, *options, expect=expect)

    return run


def test_watch_waits_while_there_are_too_many_connections(owner, proxy, watch, run_watch):
    pauses = []

    def on_pause(seconds):
        pauses.append(seconds)
        if len(pauses) == 7:
            proxy.behave()

    owner.put("INBOX", letter("A"))
    proxy.answer = refusing(b"AUTHENTICATE", TOO_MANY)
    assert watch(expect=3) == []
    assert run_watch(on_pause=on_pause).out == "scored\n"
    assert pauses == [1, 2, 4, 8, 16, 32, 64]


def test_watch_waits_for_a_new_token(owner, watch, run_watch, tmp_path):
    owner.put("INBOX", letter("A"))
    token, renewals = tmp_path / "token", iter(["", PASSWORD])
    token.write_text("expired")
    options = ["--oauth", "--password-file", token]
    printed = run_watch(*options, on_pause=lambda _: token.write_text(next(renewals), "utf-8"))
    assert printed.out == "scored\n"
    assert "may have expired" in printed.err


def test_watch_gives_up_on_a_password_that_was_changed(proxy, run_watch):
    def change_password():
        proxy.answer = refusing(b"AUTHENTICATE", INVALID)
        proxy.hang_up()

    printed = run_watch(on_pause=lambda _: None, on_wait=change_password, expect=1)
    assert printed.err.count("refused the login") == watch_module.PASSWORD_ATTEMPTS


@pytest.mark.parametrize("refused", [False, True], ids=["replies before the +", "refused"])
def test_watch_carries_on_whatever_idle_is_answered(owner, proxy, run_watch, refused):
    def answer(command):
        if command == b"IDLE" and proxy.commands.count(command) == 1:
            owner.put("INBOX", letter("A"))
        return b"TAG NO Not now\r\n" if refused and command == b"IDLE" else None

    proxy.answer = answer
    proxy.edit = lambda line: line.replace(
        b"+ idling", b"* OK Still here\r\n* 0 RECENT\r\n+ idling"
    )
    assert run_watch("--interval", "0.2", on_pause=pytest.fail).out == "scored\n"
