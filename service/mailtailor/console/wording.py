"""The service's terms in plain words."""

from datetime import UTC, datetime

from pydantic import ByteSize

from mailtailor.reports.rendering import counted

# A redirect names one of these, so that no address can put words of its own on a page.
NOTICES = {
    "deleted": "The user has been deleted, with their mail, labels, models and keys.",
    "ended": "Your session has ended. Sign in again to go on where you were.",
    "saved": "Saved.",
    "signed-out": "You have signed out.",
}
STAGES = {
    "pool": "Learning from shared mail",
    "adaptive": "Adapting to this mailbox",
    "scoring": "Scoring the mailbox",
    "first-opinion": "First opinion, from shared mail",
    "sorting": "Sorting by the mailbox's own words",
    "final": "Final model, past its threshold",
    "nbm": "Naive Bayes on public mail",
    "nbmp": "Positive naive Bayes",
    "pebl": "PEBL",
}
# For each reason but the model: a few words for a table, and what follows "decided by".
REASONS = {
    "label": ("your label", "a label on this message"),
    "denied": ("denied sender", "a rule that denies this sender"),
    "allowed": ("allowed sender", "a rule that allows this sender"),
    "near-copy": ("near copy", "a label on a message that is nearly the same"),
    "reply": ("reply", "the sent mail that it answers"),
    "correspondent": ("correspondent", "earlier mail to this sender, or a rescue of theirs"),
}
FAILURES = {403: "Not allowed", 404: "Not found", 413: "Too large", 503: "Try again shortly"}
UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def failure(status: int) -> str:
    return FAILURES.get(status, "That didn't work")


def reason(name: str) -> str:
    return REASONS[name][0]


def decided_by(name: str) -> str:
    return f"decided by {REASONS[name][1]}"


def stage(name: str) -> str:
    return STAGES.get(name, name.capitalize())


def age(moment: datetime) -> str:
    seconds = int((datetime.now(UTC) - moment).total_seconds())
    for unit, length in UNITS:
        if seconds >= length:
            return f"{counted(seconds // length, unit)} ago"
    return "just now"


def size(count: int) -> str:
    return ByteSize(count).human_readable(separator=" ")
