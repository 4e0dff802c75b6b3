"""What an upload says about labels: by its request, by the row itself, and by the folder."""

from dataclasses import dataclass, field
from typing import Literal

from mailtailor.features.document import Document
from mailtailor.labels.incoming import Incoming
from mailtailor.mail.filter_marks import may_be_filtered
from mailtailor.mail.folders import FolderLabels, is_trash
from mailtailor.mail.label import Label, Seen
from mailtailor.stamping import is_stamped_as_spam


@dataclass(frozen=True)
class LabelRules:
    label: Label | Literal["none"] | None = None
    folder: str | None = None  # for messages whose container names none
    folders: FolderLabels = field(default_factory=FolderLabels)
    dmarc_failed: bool = False  # as the caller found

    def folder_of(self, document: Document) -> str | None:
        return document.folder or self.folder

    def stated(self, document: Document) -> Label | None:
        return None if self.label == "none" else self.label or document.label

    def label_of(self, document: Document) -> Label | None:
        """By this upload alone, whoever filed the message."""
        if self.label == "none":
            return None
        return self.stated(document) or self.folders.label(self.folder_of(document))

    def seen(self, mail: Incoming) -> Seen:
        folder = self.folder_of(mail.document)
        if not folder or self.label == "none" or not self.folders.enabled:
            return Seen(0)
        match self.folders.label(folder):
            case "ham":
                return Seen.IN_SENT if self.folders.is_sent(folder) else Seen.IN_HAM_FOLDER
            case "spam" if is_stamped_as_spam(mail.raw):
                return Seen.IN_JUNK | Seen.OUR_MARK
            case "spam" if may_be_filtered(mail.head, folder):
                return Seen.IN_JUNK | Seen.FILTER_MARK
            case "spam":
                return Seen.IN_JUNK
            case _:
                return Seen(0) if is_trash(folder) else Seen.ELSEWHERE
