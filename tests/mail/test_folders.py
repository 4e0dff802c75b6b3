import pytest

from mailtailor.mail.folders import FolderLabels


@pytest.mark.parametrize(
    ("label", "folders"),
    [
        ("spam", ["Junk", "SPAM", "INBOX.Junk", "[Gmail]/Spam", "Junk E-mail", "Спам"]),
        ("ham", ["Sent", "Sent Items", "[Gmail]/Sent Mail", "Envoye\u0301s", "corpus/ham"]),
        (None, [None, "", "INBOX", "Trash", "Deleted Items", "Trash/Junk", "Trash/Sent"]),
        (None, ["Junk/Rescued", "Not spam", "Spam reports", "lists.spam"]),
    ],
)
def test_usual_names(label, folders):
    assert [FolderLabels().label(folder) for folder in folders] == [label] * len(folders)


def test_extra_names_add_to_the_usual_ones_and_win_over_them():
    labels = FolderLabels(spam=("quarantine",), ham=("Work/Spam",))
    assert labels.label("Mail/Quarantine") == "spam"
    assert labels.label("Work/Spam") == "ham"
    assert labels.label("Spam") == "spam"


def test_turned_off():
    assert FolderLabels(enabled=False, spam=("Junk",)).label("Junk") is None
