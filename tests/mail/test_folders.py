import pytest

from mailtailor.mail.folders import JUNK_NAMES, SENT_NAMES, TRASH_NAMES, FolderLabels, is_trash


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


@pytest.mark.parametrize(
    ("junk", "sent", "trash"),
    [
        ("E-mail de Lixo", "Itens Enviados", "Itens Eliminados"),
        ("Wiadomości-śmieci", "Elementy wysłane", "Elementy usunięte"),
        ("Uønsket e-post", "Sendte elementer", "Slettede elementer"),
        ("[Gmail]/Roskaposti", "[Gmail]/Lähetetyt viestit", "[Gmail]/Roskakori"),
        ("Nevyžádaná pošta", "Odeslaná pošta", "Koš"),
        ("垃圾郵件", "寄件備份", "垃圾桶"),
        ("정크 메일", "보낸 편지함", "지운 편지함"),
        ("İSTENMEYEN", "GÖNDERİLMİŞ ÖĞELER", "çöp kutusu"),
        ("迷惑ﾒｰﾙ", "送信済みトレイ", "ごみ箱"),
        ("Junk_Email", "sent-mail", "Удалённые"),
        ("Junk-1", "[Gmail].Sent Mail", "Trash-1"),
    ],
)
def test_names_in_other_languages_and_spellings(junk, sent, trash):
    labels = FolderLabels()
    assert [labels.label(name) for name in (junk, sent, f"{trash}/{junk}")] == ["spam", "ham", None]
    assert labels.is_sent(sent)
    assert is_trash(trash)


def test_no_name_has_two_meanings():
    assert {FolderLabels().label(name) for name in JUNK_NAMES} == {"spam"}
    assert {FolderLabels().label(name) for name in SENT_NAMES} == {"ham"}
    assert {FolderLabels().label(name) for name in TRASH_NAMES} == {None}
