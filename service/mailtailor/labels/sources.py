"""Which label a message has, and from what source.

A person's word stands. Short of that, the label follows from the set of all places where imports
have seen the message, so neither their order nor their number matters.
"""

from typing import NamedTuple

from mailtailor.mail.folders import FolderLabels
from mailtailor.mail.label import Label, Seen, Source


class Labelling(NamedTuple):
    """No label with the source "person" is one that they took back: no folder restores it."""

    label: Label | None
    source: Source | None


NO_LABEL = Labelling(None, None)


def implied_by(seen: Seen) -> Labelling:
    if Seen.LABELLED_IN_JUNK in seen:
        is_others = Seen.FILTER_MARK in seen and Seen.OUR_MARK not in seen
        return Labelling("spam", "filter" if is_others else "folder")
    if Seen.IN_SENT in seen:
        return Labelling("ham", "sent")
    if Seen.IN_HAM_FOLDER in seen:
        return Labelling("ham", "folder")
    if Seen.IN_JUNK not in seen or Seen.OUR_MARK in seen:  # or our mistake would confirm itself
        return NO_LABEL
    if Seen.FILTER_MARK in seen:
        return NO_LABEL if Seen.ELSEWHERE in seen else Labelling("spam", "filter")
    # Seen in both places, it was junked or it was rescued. That is too little to overrule on.
    return Labelling("spam", "filter" if Seen.ELSEWHERE in seen else "folder")


def after_upload(old: Labelling, stated: Label | None, seen: Seen) -> Labelling:
    if stated:
        return Labelling(stated, "person")
    return old if old.source == "person" else implied_by(seen)


def after_correction(label: Label | None, seen: Seen) -> Labelling:
    return Labelling(label, "person") if label or implied_by(seen).label else NO_LABEL


def of_unsourced(label: Label, folder: str | None) -> tuple[Source, Seen]:
    """For a label stored before labels had sources: its folder's if that explains it."""
    folders = FolderLabels()
    if label == "ham" and folders.is_sent(folder):
        return "sent", Seen.IN_SENT
    if label == "spam" and folders.label(folder) == "spam":
        return "folder", Seen.LABELLED_IN_JUNK
    return "person", Seen(0)
