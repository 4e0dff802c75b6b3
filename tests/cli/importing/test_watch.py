import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from mailtailor.imap.account import Account
from tests.support.containers import letter
from tests.support.delivery import as_addressed
from tests.support.dovecot import free_ports
from tests.support.mail_program import JUNK, TRASH
from tests.support.programs import PATIENCE_SECONDS, eventually
from tests.support.server import MAILTAILOR

pytestmark = pytest.mark.servers

LUNCH = letter("Lunch", "I wrote the patch, but I think the kernel build is broken again.")
PILLS = letter(
    "Pills",
    "Click here for your FREE offer! Money back guarantee. NewTask now and receive cash, lowest "
    "mortgage rates, credit and insurance. To be removed from our mailing list click below.",
).replace(b"Ada <ada@example.org>", b"offers@example.com")


def test_by_default_it_only_reports(commands, owner, watch):
    owner.put("INBOX", LUNCH, PILLS)
    before = owner.flags("INBOX")
    assert watch() == [("scored", "Lunch", "ham"), ("scored", "Pills", "spam")]
    assert watch() == []
    assert owner.flags("INBOX") == before
    assert commands.stored("label") == {"Lunch": None, "Pills": None}


def test_in_watch_only_mode_spam_is_recorded_and_not_moved(commands, owner, watch):
    commands.run("users", "add", commands.user, "--watch-only", "on")
    owner.put("INBOX", PILLS)
    assert watch("--move-spam") == [("scored", "Pills", "spam")]
    (record,) = commands.api.ok("GET", f"/v1/users/{commands.user}/deliveries")["items"]
    assert (record["verdict"], record["flagged"]) == ("spam", False)


def test_an_address_as_it_was_written_finds_the_user(commands, owner, watch):
    owner.put("INBOX", LUNCH)
    assert watch("--user", as_addressed(commands.user)) == [("scored", "Lunch", "ham")]
    assert commands.stored("label") == {"Lunch": None}


def test_it_learns_from_moves_but_not_from_emptying_junk(commands, owner, watch):
    owner.put("INBOX", LUNCH)
    watch()
    for source, target, learned, label in [
        ("INBOX", JUNK, True, "spam"),
        (JUNK, "Just made", True, "ham"),
        ("Just made", "INBOX", False, "ham"),
        ("INBOX", JUNK, True, "spam"),
        (JUNK, f"{JUNK}.Old", False, "spam"),
        (f"{JUNK}.Old", JUNK, False, "spam"),
        (JUNK, TRASH, False, "spam"),
    ]:
        owner.move("Lunch", source, target)
        assert watch() == [("learned", "Lunch", label)] * learned
        assert commands.stored("label") == {"Lunch": label}


def test_old_mail_is_left_alone_until_it_is_moved(commands, owner, account):
    owner.put("INBOX", PILLS)
    owner.put(JUNK, LUNCH)
    arguments = ["watch", *account, "--user", commands.user, "--once", "--move-spam"]
    assert commands.run(*arguments).out == commands.run(*arguments).out == ""
    owner.move("Pills", "INBOX", JUNK)
    owner.move("Lunch", JUNK, "INBOX")
    assert commands.run(*arguments).out.count("learned") == 2
    assert commands.stored("label") == {"Lunch": "ham", "Pills": "spam"}


def test_its_own_moves_teach_nothing_and_a_rescue_is_final(commands, owner, account, watch):
    owner.put("INBOX", LUNCH, PILLS)
    assert watch("--move-spam") == [("scored", "Lunch", "ham"), ("moved", "Pills", "spam")]
    assert owner.subjects("INBOX") == ["Lunch"]
    assert rb"\Seen" not in owner.flags(JUNK)["Pills"]
    assert watch("--move-spam") == []
    commands.imported(*account)
    assert commands.stored("label") == {"Lunch": None, "Pills": None}

    owner.move("Pills", JUNK, "INBOX")
    assert watch("--move-spam") == [("learned", "Pills", "ham")]
    assert watch("--move-spam") == []
    assert owner.subjects("INBOX") == ["Lunch", "Pills"]


@pytest.mark.parametrize("moved", [True, False], ids=["after the move", "before the move"])
def test_a_crash_around_its_own_move_teaches_nothing(commands, owner, watch, monkeypatch, moved):
    move = Account.move

    def crash(*arguments):
        if moved:
            move(*arguments)
        raise ConnectionResetError

    owner.put("INBOX", PILLS)
    with monkeypatch.context() as patch:
        patch.setattr(Account, "move", crash)
        watch("--move-spam", expect=3)
    watch("--move-spam")
    assert owner.subjects(JUNK) == ["Pills"]
    assert commands.stored("label") == {"Pills": None}


def test_mail_that_has_been_read_is_not_moved(owner, watch):
    owner.put("INBOX", PILLS, flags=[r"\Seen"])
    assert watch("--move-spam") == [("scored", "Pills", "spam")]


def test_what_a_filter_delivers_to_junk_teaches_nothing_until_it_is_rescued(owner, watch):
    owner.put(JUNK, b"X-Spam-Flag: YES\n" + LUNCH)
    assert watch() == []
    owner.move("Lunch", JUNK, "INBOX")
    assert watch() == [("learned", "Lunch", "ham")]


def test_what_the_server_files_without_a_mark_is_nobodys_label(commands, owner, account, watch):
    owner.put(JUNK, LUNCH)
    assert watch() == []
    commands.imported(*account)
    assert commands.stored("label") == {"Lunch": None}
    owner.move("Lunch", JUNK, "INBOX")
    assert watch() == [("learned", "Lunch", "ham")]


def test_mail_that_was_never_scored_is_the_owners_if_it_lay_elsewhere(commands, owner, watch):
    owner.put("Lists", LUNCH)
    watch()
    owner.move("Lunch", "Lists", JUNK)
    owner.client.append(JUNK, PILLS, msg_time=datetime.now(UTC) - timedelta(days=1))
    assert watch() == [("learned", "Lunch", "spam"), ("learned", "Pills", "spam")]
    assert commands.stored("label_source") == {"Lunch": "person", "Pills": "person"}


def test_mail_that_may_have_passed_unseen_counts_as_its_folder_does(commands, owner, watch):
    owner.put("INBOX", PILLS)
    owner.move("Pills", "INBOX", JUNK)
    assert watch() == [("learned", "Pills", "spam")]
    assert commands.stored("label_source") == {"Pills": "folder"}
    owner.put(JUNK, LUNCH)
    assert watch() == []


def test_a_history_from_before_looks_were_kept_goes_on(commands, owner, watch):
    owner.put("INBOX", PILLS)
    watch()
    with closing(sqlite3.connect(commands.folder / "imap.db")) as history:
        history.executescript("DROP TABLE looks; DROP TABLE withheld")
    owner.move("Pills", "INBOX", JUNK)
    owner.put("INBOX", LUNCH)
    assert watch() == [("scored", "Lunch", "ham"), ("learned", "Pills", "spam")]


def test_a_move_in_two_steps(owner, watch):
    owner.put(JUNK, PILLS)
    watch()
    owner.copy("Pills", JUNK, "INBOX")
    assert watch("--move-spam") == []
    owner.flag_as_deleted("Pills", JUNK)
    assert watch("--move-spam") == [("learned", "Pills", "ham")]


def test_spam_that_is_sent_again_is_no_rescue(commands, owner, watch):
    owner.put("INBOX", b"Received: on Monday\nMessage-ID: <1@example.com>\n" + PILLS)
    watch()
    owner.move("Pills", "INBOX", JUNK)
    watch()
    owner.move("Pills", JUNK, TRASH)
    owner.put("INBOX", b"Received: on Friday\nMessage-ID: <1@example.com>\n" + PILLS)
    assert watch() == [("scored", "Pills", "spam")]
    assert commands.stored("label") == {"Pills": "spam"}


def test_renaming_junk_rescues_nothing(commands, owner, watch):
    owner.put("INBOX", PILLS)
    watch()
    owner.move("Pills", "INBOX", JUNK)
    watch()
    owner.client.rename_folder(JUNK, "Last year")
    assert watch() == watch() == []
    assert commands.stored("label") == {"Pills": "spam"}


def test_an_unreadable_message_holds_nothing_up(owner, watch):
    owner.put("INBOX", b"\x01 not mail\n", LUNCH)
    assert watch() == [("skipped", None, None), ("scored", "Lunch", "ham")]


def test_nothing_is_lost_while_the_service_is_down(owner, watch):
    owner.put("INBOX", LUNCH)
    watch()
    owner.move("Lunch", "INBOX", JUNK)
    assert watch("--url", f"http://127.0.0.1:{free_ports(1)[0]}", expect=3) == []
    assert watch() == [("learned", "Lunch", "spam")]


def test_a_refused_move_is_reported_and_holds_nothing_up(commands, owner, watch, imap_server):
    owner.put("INBOX", PILLS, LUNCH)
    owner.put("Closed")
    with imap_server.closed(commands.user, "Closed"):
        with imap_server.closed(commands.user, JUNK, "tmp", "new", "cur", mode=0o500):
            assert watch("--move-spam") == [("scored", "Pills", "spam"), ("scored", "Lunch", "ham")]
        owner.move("Pills", "INBOX", JUNK)
        assert watch("--move-spam") == [("learned", "Pills", "spam")]


def test_other_folders(commands, owner, account, watch):
    owner.put("Lists")
    owner.put("Quarantine")
    options = ["--folder", "Lists", "--junk-folder", "Quarantine", "--move-spam"]
    watch(*options)
    owner.put("Lists", PILLS)
    assert watch(*options) == [("moved", "Pills", "spam")]
    assert owner.subjects("Quarantine") == ["Pills"]
    arguments = ["watch", *account, "-u", commands.user, "--junk-folder", "inbox"]
    assert "cannot be both" in commands.run(*arguments, expect=1).err


def test_it_wakes_for_new_mail_reconnects_and_stops_cleanly(
    commands, owner, account, imap_server, tmp_path
):
    log = tmp_path / "log"
    command = [MAILTAILOR, "watch", *account, "--user", commands.user, "--interval", "1000"]
    with log.open("wb") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file)
    try:
        eventually(lambda: "Watching INBOX" in log.read_text(), "the watch to begin")
        owner.put("INBOX", LUNCH)
        eventually(lambda: "ada@example.org: Lunch" in log.read_text(), "the first score")
        owner.client.logout()
        kick = ["doveadm", "-c", imap_server.configuration, "kick", commands.user]
        subprocess.run(kick, check=True, capture_output=True)
        with imap_server.login(commands.user) as client:
            client.append("INBOX", PILLS)
        eventually(lambda: "Pills" in log.read_text(), "a score after the reconnection")
        assert "Trying again" in log.read_text()
    finally:
        process.terminate()
    assert process.wait(timeout=PATIENCE_SECONDS) == 0
