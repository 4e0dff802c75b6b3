"""What the folder that a message lies in says about it."""

import unicodedata
from dataclasses import dataclass

from mailtailor.mail.label import Label


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip().removeprefix("inbox.")


def _names(listing: str) -> frozenset[str]:
    return frozenset(map(_fold, listing.split(",")))


SPAM_FOLDERS = _names(
    "Junk, Spam, Junk E-mail, Junk Email, Junk Mail, Junk-E-Mail, Bulk Mail, Spamverdacht,"
    "Courrier indésirable, Indésirables, Correo no deseado, Posta indesiderata, Lixo Eletrônico,"
    "Ongewenste e-mail, Skräppost, Спам, Нежелательная почта, 迷惑メール, 垃圾邮件, 스팸함"
)
SENT_FOLDERS = _names(
    "Sent, Sent Items, Sent Mail, Sent Messages, sent-mail, Gesendet, Gesendete Elemente,"
    "Gesendete Objekte, Envoyés, Éléments envoyés, Messages envoyés, Enviados, Elementos enviados,"
    "Itens Enviados, Posta inviata, Verzonden items, Skickat, Wysłane, Отправленные, 送信済み,"
    "送信済みメール, 已发送, 보낸편지함"
)
HAM_FOLDERS = SENT_FOLDERS | _names("Ham")
TRASH_FOLDERS = _names(
    "Trash, Bin, Deleted Items, Deleted Messages, Papierkorb, Gelöschte Elemente, Corbeille,"
    "Éléments supprimés, Papelera, Cestino, Lixeira, Prullenbak, Kosz, Корзина, ゴミ箱"
)


@dataclass(frozen=True)
class FolderLabels:
    """Junk means spam and Sent means ham; `spam`, `ham` and `sent` name more such folders.

    A folder is a path with `/` between its levels. Only the last level counts, as
    `Junk/Rescued` is no junk, and nothing under Trash does. An extra name may be that level or
    the whole path, and wins over the usual names.
    """

    enabled: bool = True
    spam: tuple[str, ...] = ()
    ham: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()

    def label(self, folder: str | None) -> Label | None:
        if not self.enabled or not folder:
            return None
        path = _fold(folder)
        name = path.rpartition("/")[2]
        if any(_fold(extra) in (path, name) for extra in self.ham + self.sent):
            return "ham"
        if any(_fold(extra) in (path, name) for extra in self.spam):
            return "spam"
        if is_trash(folder):
            return None
        if name in SPAM_FOLDERS:
            return "spam"
        return "ham" if name in HAM_FOLDERS else None

    def is_sent(self, folder: str | None) -> bool:
        """Whether it holds what its owner wrote, unlike other folders of ham."""
        path = _fold(folder or "")
        name = path.rpartition("/")[2]
        is_named = name in SENT_FOLDERS or any(_fold(extra) in (path, name) for extra in self.sent)
        return is_named and self.label(folder) == "ham"


def is_trash(folder: str) -> bool:
    """Whether this is Trash, or a folder that was dropped into it."""
    return not TRASH_FOLDERS.isdisjoint(_fold(folder).split("/"))
