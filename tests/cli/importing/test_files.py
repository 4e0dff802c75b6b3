import bz2
import gzip
import json

import httpx
import pytest

from mailtailor.cli.importing import uploader
from mailtailor.stamping import Rating, stamp
from tests.support.containers import (
    emlx_of,
    letter,
    mbox_of,
    takeout_entry,
    tar_of,
    write_files,
    zip_of,
)
from tests.support.delivery import as_addressed
from tests.support.made_up import message

MAILDIR = {
    "Maildir/cur/1:2,S": letter("Lunch"),
    "Maildir/new/2": letter("News"),
    "Maildir/.Junk/cur/3": letter("Pills"),
    "Maildir/.Sent/cur/4": letter("Reply"),
    "Maildir/.Trash/cur/5": letter("Old"),
}
LABELS = {"Lunch": None, "News": None, "Pills": "spam", "Reply": "ham", "Old": None}
ROWS = b"\xef\xbb\xbf# counts\r\n+1 7:2 3:1\r\n\r\n-1 4:1\r\nnonsense\r\n0 5:1\r\n"


@pytest.fixture
def maildir(tmp_path):
    return write_files(tmp_path, MAILDIR) / "Maildir"


@pytest.fixture
def file(tmp_path):
    return lambda data, name="mail": write_files(tmp_path, {name: data}) / name


def totals(report):
    return report["added"], report["duplicates"], report["skipped_count"]


def test_folders_give_labels_and_a_second_run_keeps_a_correction(commands, maildir):
    printed = commands.run("import", maildir, "--user", commands.user).out
    assert "Added 5, already known 0, skipped 0." in printed
    assert [commands.user, "Junk", "spam", "1", "0"] in map(str.split, printed.splitlines())
    assert commands.stored("label") == LABELS

    route = f"/v1/users/{commands.user}/messages/{commands.stored('id')['Reply']}/label"
    commands.api.ok("PUT", route, json={"label": "spam"})
    assert totals(commands.imported(maildir)) == (0, 5, 0)
    assert commands.stored("label") == LABELS | {"Reply": "spam"}


def test_what_our_own_verdict_filed_in_junk_gets_no_label(commands, tmp_path):
    spam, ham = Rating("spam", 7.0, "base"), Rating("ham", 0.0, "base")
    files = {
        "Maildir/.Junk/cur/1": stamp(letter("Stored"), spam),
        "Maildir/.Junk/cur/2": stamp(letter("Moved"), ham) + b"MAILTAILOR_SPAM\n",
        "Maildir/.Ham/cur/3": stamp(letter("Rescued"), spam),
    }
    commands.imported(write_files(tmp_path, files))
    assert commands.stored("label") == {"Stored": None, "Moved": "spam", "Rescued": "ham"}


def test_an_address_as_it_was_written_finds_the_user(commands, maildir):
    commands.run("import", maildir, "--user", as_addressed(commands.user))
    assert totals(commands.imported(maildir)) == (0, 5, 0)


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        (["--no-folder-labels"], dict.fromkeys(LABELS)),
        (["--label", "none"], dict.fromkeys(LABELS)),
        (["--label", "ham"], dict.fromkeys(LABELS, "ham")),
        (["--spam-folder", "trash"], LABELS | {"Old": "spam"}),
        (["--ham-folder", "Inbox"], LABELS | {"Lunch": "ham", "News": "ham"}),
    ],
)
def test_other_labels(commands, maildir, options, labels):
    commands.imported(maildir, *options)
    assert commands.stored("label") == labels


@pytest.mark.parametrize("pack", [zip_of, lambda files: tar_of(files, "gz")])
def test_an_archive_gives_the_same_imported_or_uploaded(commands, file, pack):
    commands.imported(file(pack(MAILDIR)))
    commands.api.ok("POST", f"/v1/users/2{commands.user}/mailbox", content=pack(MAILDIR))
    assert commands.stored("label") == commands.stored("label", f"2{commands.user}") == LABELS
    assert commands.stored("id") == commands.stored("id", f"2{commands.user}")


def test_one_message_is_the_same_in_every_container(commands, file):
    message = letter("Plans", "From here on\n>From there")
    quoted = mbox_of(letter("Plans", ">From here on\n>>From there"))
    forms = [
        message,
        b"\xef\xbb\xbf" + message.replace(b"\n", b"\r\n"),
        emlx_of(message),
        quoted,
        gzip.compress(quoted),
        zip_of({"a.eml": b"From ada@example.org Mon Mar  2 09:15:00 2026\n" + message}),
    ]
    assert totals(commands.imported(*(file(d, str(n)) for n, d in enumerate(forms)))) == (1, 5, 0)


def test_takeout(commands, file):
    entries = [("Spam", "Pills"), ("Chat", "Hi"), ("Sent,Opened", "Reply"), ("Spam", "Pills")]
    path = file(zip_of({"Takeout/Mail/All.mbox": b"".join(takeout_entry(*e) for e in entries)}))
    assert totals(commands.imported(path)) == (2, 1, 1)
    assert commands.stored("label") == {"Pills": "spam", "Reply": "ham"}


def test_skips_are_named_across_batches_and_end_nothing(commands, file, monkeypatch):
    monkeypatch.setattr(uploader, "BATCH_MESSAGES", 2)
    junk = b"\x00\x01\n"
    mbox = file(mbox_of(junk, junk, letter("One"), junk, letter("Two")))
    pdf = file(b"%PDF-1.7", "\x1b[2Jscan.pdf")
    report = commands.imported(pdf, mbox, expect=4)
    assert totals(report) == (2, 0, 4)
    sources = [skip["source"] for skip in report["skipped"]]
    assert sources == [str(pdf), *(f"{mbox}, message {n}" for n in (1, 2, 4))]

    complaints = commands.run("import", pdf, mbox, "-u", commands.user, expect=4).err
    assert "\ufffd[2Jscan.pdf: it is a PDF" in complaints
    assert all(f"{mbox}, message {n}: not mail" in complaints for n in (1, 2, 4))


def test_nothing_readable_is_a_failure_and_creates_no_user(commands, file):
    printed = commands.run("import", file(b"!BDN"), "--user", commands.user, expect=1)
    assert "readpst" in printed.err
    commands.api.problem(404, "GET", f"/v1/users/{commands.user}")


def test_an_interrupted_import_reports_and_can_be_run_again(commands, file, monkeypatch):
    mbox = file(mbox_of(*map(letter, range(5))))
    monkeypatch.setattr(uploader, "BATCH_MESSAGES", 2)
    add = uploader.Uploader.add

    def add_until_interrupted(self, item):
        if item.source.endswith("message 4"):
            raise KeyboardInterrupt
        add(self, item)

    with monkeypatch.context() as patch:
        patch.setattr(uploader.Uploader, "add", add_until_interrupted)
        assert totals(commands.imported(mbox, expect=130)) == (2, 0, 0)
    assert totals(commands.imported(mbox)) == (3, 2, 0)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_server_with_lower_limits_gets_smaller_batches(commands, file, make_api, monkeypatch):
    strict = make_api(max_upload_size=2000)
    monkeypatch.setattr(httpx, "Client", lambda **_: strict.http)
    mbox = file(mbox_of(*map(letter, range(20)), letter("Big", "x" * 3000)))
    report = commands.imported(mbox, expect=4)
    assert totals(report) == (20, 0, 1)
    assert report["skipped"][0]["source"].endswith("message 21")


def test_the_limits_are_settings(commands, file, monkeypatch):
    monkeypatch.setenv("MAILTAILOR_MAX_ARCHIVE_ENTRIES", "2")
    [skip] = commands.imported(file(zip_of(MAILDIR)), expect=1)["skipped"]
    assert "more than 2 entries" in skip["reason"]


def test_standard_input(server, commands):
    data = gzip.compress(mbox_of(letter("One"), letter("Two")))
    assert "Added 2," in server.cli("import", "--user", commands.user, input=data).stdout


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_svmlight(commands, file, pack):
    report = commands.imported(file(pack(ROWS)), "--space", "imported", expect=4)
    assert totals(report) == (3, 0, 1)
    assert report["skipped"][0]["reason"].startswith("line 5:")
    assert commands.api.ok("GET", f"/v1/users/{commands.user}")["space"] == "imported"


def test_svmlight_with_cr_for_line_ends(commands, file):
    report = commands.imported(file(ROWS.replace(b"\n", b"")), expect=4)
    assert totals(report) == (3, 0, 1)
    assert report["skipped"][0]["reason"].startswith("line 5:")


def test_times_of_day_are_svmlight_only_if_asked_for(commands, file):
    times = file(b"1 12:30\n1 14:45\n")
    assert "--space" in commands.imported(times, expect=1)["skipped"][0]["reason"]
    route, form = f"/v1/users/{commands.user}/mailbox", {"files": ("a.txt", times.read_bytes())}
    assert "name their space" in commands.api.problem(422, "POST", route, files=form)
    assert commands.api.ok("POST", route, files=form, params={"space": "times"})["added"] == 2
    assert totals(commands.imported(times, "--space", "times")) == (0, 2, 0)


def test_a_form_splits_an_mbox_named_eml_and_names_the_file_of_each_skip(commands):
    files = [
        ("files", ("all.eml", mbox_of(letter("A"), b"\x01\n", letter("B")), "message/rfc822")),
        ("files", ("notes.txt", b"Dear reader")),
        ("files", ("old.zip", zip_of({"cur/1": b"\x01", "cur/2": b"CRYPTED\x03\x07"}))),
    ]
    receipt = commands.api.ok("POST", f"/v1/users/{commands.user}/mailbox", files=files)
    assert receipt["added"] == 2
    places = ["all.eml, message 2: ", "notes.txt: ", "old.zip: cur/1: ", "old.zip: cur/2: "]
    for skip, place in zip(receipt["skipped"], places, strict=True):
        assert skip["reason"].startswith(place)


def test_svmlight_whose_first_row_is_bad(commands, file):
    assert totals(commands.imported(file(b"my data\n+1 1:1\n"), expect=4)) == (1, 0, 1)


def test_svmlight_does_not_mix_with_mail(commands, file, maildir):
    commands.imported(maildir)
    printed = commands.run("import", file(ROWS), "--user", commands.user, expect=1)
    assert "cannot be mixed" in printed.err


def test_a_corpus_takes_labels_from_folders(commands, tmp_path):
    files = {"spam/1.eml": letter("Pills"), "ham/2.eml": letter("Hi"), "other/3.eml": letter("?")}
    folder = write_files(tmp_path, files)
    report = json.loads(commands.run("import", folder, "--corpus", "mine", "--json", expect=4).out)
    commands.api.ok("DELETE", "/v1/corpora/mine")
    assert {row["label"]: row["added"] for row in report["folders"]} == {"spam": 1, "ham": 1}
    assert "no label" in report["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["."], "--user, --corpus and --tree"),
        ([".", "--user", "a", "--corpus", "b"], "--user, --corpus and --tree"),
        (["no-such-file", "--user", "a"], "no file or folder"),
        ([__file__, "--tree"], "takes folders"),
        ([".", "-u", "a", "--label", "ham", "--spam-folder", "x"], "no effect"),
        (["imaps://127.0.0.1", "-u", "a"], "imaps://LOGIN@HOST"),
        (["imaps://a:hunter2@127.0.0.1", "-u", "a"], "--password-file"),
        (["imaps://a@127.0.0.1", "-u", "a"], "No password"),
    ],
)
def test_mistakes_in_the_command(commands, arguments, cause):
    printed = commands.run("import", *arguments, expect=2)
    assert cause in printed.err
    assert "hunter2" not in printed.err


def test_the_report_counts_only_the_labels_that_were_given(commands, tmp_path):
    (junk := tmp_path / "Junk").mkdir()
    (junk / "1.eml").write_bytes(message("pills"))
    (junk / "2.eml").write_bytes(b"X-Spam-Status: Yes, tests=MAILTAILOR_SPAM\n" + message("code"))
    rows = commands.imported(tmp_path)["folders"]
    assert [(row["label"], row["added"]) for row in rows] == [("spam", 1), (None, 1)]
