"""Where an upload's labels come from: the request, else the row itself, else the folder."""

from dataclasses import dataclass, field
from typing import Literal

from mailtailor.features.document import Document
from mailtailor.mail.folders import FolderLabels, is_trash
from mailtailor.mail.label import Label


@dataclass(frozen=True)
class LabelRules:
    label: Label | Literal["none"] | None = None
    folder: str | None = None  # for messages whose container names none
    folders: FolderLabels = field(default_factory=FolderLabels)

    def folder_of(self, document: Document) -> str | None:
        return document.folder or self.folder

    def label_of(
        self, document: Document, old_label: Label | None = None, old_folder: str | None = None
    ) -> Label | None:
        """A folder speaks only as a message arrives in it, and never turns ham into spam.

        So importing a mailbox again doesn't undo a correction. Mail that has left Junk, other
        than for Trash, is no longer known to be spam.
        """
        if self.label == "none":
            return old_label
        if stated := self.label or document.label:
            return stated
        folder = self.folder_of(document)
        if old_label == "ham" or folder in (None, old_folder):
            return old_label
        meaning = self.folders.label(folder)
        if meaning == "spam" and document.called_spam:  # or a mistake of ours would confirm itself
            return old_label
        rescued = self.folders.label(old_folder) == "spam" and not is_trash(folder or "")
        return meaning or (None if rescued else old_label)
