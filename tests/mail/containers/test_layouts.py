"""Each layout gives the same messages and folders as a folder, a tar and a zip."""

import gzip
import io
import os
import tarfile

import pytest

from mailtailor.mail.containers import NotMail, RawMessage, Skipped, read_path
from tests.support.containers import emlx_of, letter, mbox_of, read, tar_of, write_files, zip_of

A, B, C, D = map(letter, "ABCD")
QUOTING = letter("Quoting", ">From here on")
BANNER = b"Microsoft Mail Internet Headers Version 2.0\r\n"
APPLE = "V10/Junk.mbox/6F1C/Data"

LAYOUTS = {
    "Maildir++": (
        {
            "Maildir/cur/1.host:2,S": A,
            "Maildir/new/2.host": B,
            "Maildir/tmp/3.host": letter("Half deliv"),
            "Maildir/.Junk/cur/4.host:2,": gzip.compress(C),
            "Maildir/.Junk/maildirfolder": b"",
            "Maildir/.Lists.B&APw-ro/cur/5.host:2,RS": D,
            "Maildir/dovecot-uidlist": b"3 V1 N3\n",
            "Maildir/dovecot.index.log": b"\x01\x03",
            "Maildir/subscriptions": b"Junk\n",
        },
        {A: "INBOX", B: "INBOX", C: "Junk", D: "Lists/Büro"},
    ),
    "Maildir with plain subfolders": (
        {"Maildir/cur/1": A, "Maildir/new/2": B, "Maildir/Sent/cur/3": C},
        {A: "INBOX", B: "INBOX", C: "Sent"},
    ),
    "moved out of Junk, not yet expunged": ({".Junk/cur/1:2,ST": A}, {A: None}),
    "one Maildir message that looks like two": (
        {"Sent/cur/1": mbox_of(A, B)},
        {mbox_of(A, B): "Sent"},
    ),
    "eml": (
        {"Spam/a.eml": A, "Work/spam.EML": B, "Work/.DS_Store": b"\0", "__MACOSX/a.eml": b"\0"},
        {A: "Spam", B: "Work"},
    ),
    "an mbox named .eml": (
        {"Spam/all.eml": mbox_of(A, B), "Sent/one.eml": mbox_of(QUOTING)},
        {A: "Spam", B: "Spam", mbox_of(QUOTING): "Sent"},
    ),
    "mbox files named as in IMAP": ({"Envoy&AOk-s": mbox_of(A)}, {A: "Envoyés"}),
    "Outlook's banner": ({"Junk/a.txt": BANNER + A}, {BANNER + A: "Junk"}),
    "numbered files": ({"spam/0001.7848dd": mbox_of(A), "inbox/7": B}, {A: "spam", B: "inbox"}),
    "Thunderbird": (
        {"Junk": mbox_of(A, B), "Trash": b"", "Junk.msf": b"// <!--", "Inbox.sbd/Work": mbox_of(C)},
        {A: "Junk", B: "Junk", C: "Inbox/Work"},
    ),
    "mbox files": (
        {"old/Sent.mbox.gz": gzip.compress(mbox_of(A)), "mail/new/2025.mbox": mbox_of(B, C)},
        {A: "old/Sent", B: "mail/new/2025", C: "mail/new/2025"},
    ),
    "Apple Mail's store": (
        {
            f"{APPLE}/Messages/1.emlx": emlx_of(A),
            f"{APPLE}/2/Messages/2.partial.emlx": emlx_of(B),
            f"{APPLE}/Attachments/2/2/forwarded.eml": C,
            "V10/Junk.mbox/Info.plist": b"<?xml",
        },
        {A: "Junk", B: "Junk"},
    ),
    "Apple Mail's export": (
        {"Junk.mbox/mbox": mbox_of(A), "Junk.mbox/table_of_contents": b"\0"},
        {A: "Junk"},
    ),
    "long and foreign names": ({f"Отправленные/{'x' * 120}.eml": A}, {A: "Отправленные"}),
}
PACKERS = {
    "tar": tar_of,
    "pax.gz": lambda files: tar_of(files, "gz", tarfile.PAX_FORMAT),
    "tar.bz2": lambda files: tar_of(files, "bz2"),
    "tar.xz": lambda files: tar_of({f"./{name}": data for name, data in files.items()}, "xz"),
    "zip": zip_of,
    "Windows zip": lambda files: zip_of({n.replace("/", "\\"): d for n, d in files.items()}),
}


def filed(items):
    return sorted((item.data, item.folder) for item in items)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_as_an_archive(layout):
    files, expected = LAYOUTS[layout]
    for name, pack in PACKERS.items():
        assert filed(read(pack(files))) == sorted(expected.items()), name


@pytest.mark.parametrize("layout", LAYOUTS)
def test_as_a_folder(layout, tmp_path):
    files, expected = LAYOUTS[layout]
    assert filed(read_path(write_files(tmp_path, files))) == sorted(expected.items())


@pytest.mark.parametrize(
    ("files", "named", "folder"),
    [
        ({"Junk/a.eml": A}, "Junk", "Junk"),
        ({"Junk/a.eml": A}, "Junk/a.eml", None),
        ({"spam.eml": mbox_of(A)}, "spam.eml", None),
        ({"Junk.mbox": mbox_of(A)}, "Junk.mbox", "Junk"),
        ({"Junk.mbox/mbox": mbox_of(A)}, "Junk.mbox", "Junk"),
        ({".Junk/cur/1": A}, ".Junk", "Junk"),
        ({".Junk/cur/1": A}, ".Junk/cur", "Junk"),
        ({".Junk/cur/1": A}, ".Junk/cur/1", "Junk"),
        ({"spam/cur/1": A, "spam/.Sent/cur/.keep": b""}, "spam", "INBOX"),
        ({"spam/Work/a.eml": A}, "spam", "Work"),
        ({"tmp/a": A}, "tmp", None),
    ],
)
def test_the_folder_of_a_path_that_is_named(files, named, folder, tmp_path):
    items = read_path(write_files(tmp_path, files) / named)
    assert [item.folder for item in items] == [folder]


def test_other_files_in_a_folder_are_reported_and_end_nothing(tmp_path):
    files = {"a.msg": b"\xd0\xcf\x11\xe0", "b.html": b"<html>", "c.zip": zip_of({"a.eml": A})}
    msg, html, message = read_path(write_files(tmp_path, files))
    assert "Outlook" in msg.reason
    assert msg.source == str(tmp_path / "a.msg")
    assert "not mail" in html.reason
    assert message == RawMessage(A, None, f"{tmp_path}/c.zip: a.eml")


def test_links_and_pipes_in_a_folder_are_not_followed(tmp_path):
    write_files(tmp_path, {"bo/cur/1": A, "ada/cur/2": B})
    (tmp_path / "ada/cur/3").symlink_to(tmp_path / "bo/cur/1")
    (tmp_path / "ada/.Stolen").symlink_to(tmp_path / "bo")
    os.mkfifo(tmp_path / "ada/cur/4")
    items = list(read_path(tmp_path / "ada"))
    assert [item.data for item in items if isinstance(item, RawMessage)] == [B]
    assert sum(isinstance(item, Skipped) for item in items) == 3


def test_a_folder_without_mail_is_refused(tmp_path):
    with pytest.raises(NotMail, match="holds no mail"):
        list(read_path(tmp_path))


def test_a_hostile_folder_name_is_tamed():
    [item] = read(tar_of({"x" * 300 + "/\x1b[2J\udcff/a.eml": A}))
    assert item.folder == "x" * 194 + "/\ufffd[2J\ufffd"


@pytest.mark.parametrize("ends", [b"\n", b"\r\n"])
def test_emlx_alone_even_with_changed_line_ends(ends):
    assert [item.data for item in read(emlx_of(A).replace(b"\n", ends))] == [A.replace(b"\n", ends)]


@pytest.mark.parametrize(("stored", "folder"), [(b"\xc3\xa9", "Envoyés"), (b"\x82e", "Envoyées")])
def test_a_zip_that_does_not_say_how_its_names_are_encoded(stored, folder):
    [item] = read(zip_of({"Envoy##s/a.eml": A}).replace(b"##", stored))
    assert item.folder == folder


def test_a_hard_link_in_a_tar_is_reported(tmp_path):
    write_files(tmp_path, {"cur/1": A, ".Junk/cur/.keep": b""})
    (tmp_path / ".Junk/cur/1").hardlink_to(tmp_path / "cur/1")
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.add(tmp_path, "Maildir")
    message, link = read(packed.getvalue())
    assert (message.data, link.source) == (A, "Maildir/cur/1")
    assert "--hard-dereference" in link.reason
