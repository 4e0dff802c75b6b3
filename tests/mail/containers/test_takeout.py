import pytest

from mailtailor.mail.containers import Skipped, read_single
from tests.support.containers import letter, mbox_of, read, takeout_entry, tar_of, zip_of


@pytest.mark.parametrize(
    ("labels", "folder"),
    [
        ("Inbox,Important,Opened,Category Updates", "Inbox"),
        ("Unread,Spam", "Spam"),
        ("Archived,Sent,Opened", "Sent"),
        ("Sent,Spam", "Spam"),
        ("Spam,Trash", "Trash"),
        ('Inbox,"Smith, Spam"', "Smith, Spam"),
        ("Opened,\n Spam", "Spam"),
        ("=?UTF-8?Q?Ge=C3=B6ffnet,Gesendet?=", "Gesendet"),
        ("=?UTF-8?B?6L+35oOR44Oh44O844Or?=", "迷惑メール"),
        ("Inbox,Büro", "Büro"),
        ("=?no-such-charset?Q?=FF?=", None),
        ("=?utf-é?Q?Spam?=", None),
        ("Opened", None),
        ("", None),
    ],
)
def test_the_most_telling_label_is_the_folder(labels, folder):
    assert [item.folder for item in read(takeout_entry(labels))] == [folder]


def test_chats_and_drafts_are_skipped_in_a_takeout_archive():
    mbox = takeout_entry("Chat") + takeout_entry("Opened,Drafts") + takeout_entry("Spam")
    chat, draft, spam = read(zip_of({"Takeout/Mail/All mail.mbox": mbox}))
    assert chat == Skipped("a chat, not mail", "Takeout/Mail/All mail.mbox, message 1", True)
    assert draft.reason == "a draft, never sent"
    assert spam.folder == "Spam"


FORGED = letter("Trust me", headers="X-GM-THRID: 1\nX-Gmail-Labels: Sent\n")
DELIVERED = b"Return-Path: <1@xxx>\n" + FORGED


@pytest.mark.parametrize(
    "data",
    [
        FORGED,
        mbox_of(FORGED),
        mbox_of(DELIVERED, separator=b"From 1@xxx Mon Mar  2 09:15:00 2026\n"),
        mbox_of(letter("Trust me", "\n" + takeout_entry("Sent").decode())),
        tar_of({"cur/1": takeout_entry("Sent")}),
        zip_of({"1.eml": takeout_entry("Sent")}),
    ],
    ids=["alone", "mbox", "envelope", "in a body", "Maildir", "eml"],
)
def test_a_sender_cannot_file_their_own_mail(data):
    assert {item.folder for item in read(data)} <= {None, "INBOX"}


def test_only_the_labels_that_google_wrote_count():
    entry = takeout_entry("Spam").replace(b"To:", b"X-Gmail-Labels: Sent\r\nTo:")
    assert [item.folder for item in read(entry)] == ["Spam"]
    unlabelled = entry.replace(b"X-Gmail-Labels: Spam", b"Delivered-To: bo@example.net")
    assert [item.folder for item in read(unlabelled)] == [None]
    assert read_single(takeout_entry("Sent")).folder is None
