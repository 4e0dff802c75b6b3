"""The two classes of mail, and the grounds on which a message is put in one."""

from enum import Flag
from typing import Literal

Label = Literal["spam", "ham"]
Verdict = Literal["ham", "unsure", "spam"]

# Who set a label. "filter" is Junk that its owner may not have filed: it only teaches the model.
Source = Literal["person", "folder", "sent", "filter"]
Rule = Literal["allow", "deny"]
Reason = Literal["label", "denied", "allowed", "near-copy", "reply", "correspondent", "model"]


class Seen(Flag):
    """Where and how uploads have seen a message. Stored rows hold these numbers."""

    IN_JUNK = 1
    IN_SENT = 2
    IN_HAM_FOLDER = 4
    ELSEWHERE = 8  # but not in Trash, where junk goes too
    FILTER_MARK = 16  # on a copy in Junk
    OUR_MARK = 32  # likewise, or we flagged it at delivery
    LABELLED_IN_JUNK = 64  # before labels had sources, so perhaps by a person
    DELIVERED = 128  # it came as a delivery, and not by an import
