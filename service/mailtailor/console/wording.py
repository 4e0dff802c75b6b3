"""The service's terms in plain words."""

from datetime import UTC, datetime

from pydantic import ByteSize

from mailtailor.mail.label import Rule
from mailtailor.reports.rendering import counted
from mailtailor.store.deliveries import Delivery
from mailtailor.store.models import BASE_VERSION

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
    "denied": ("blocked sender", "a rule that blocks this sender"),
    "allowed": ("allowed sender", "a rule that allows this sender"),
    "near-copy": ("near copy", "a label on a message that is nearly the same"),
    "reply": ("reply", "the sent mail that it answers"),
    "correspondent": ("correspondent", "earlier mail to this sender, or a rescue of theirs"),
}
LABELLED = {
    "ham": "Marked as wanted. The filter learns from it.",
    "spam": "Marked as spam. The filter learns from it.",
    None: "The mark is taken back.",
}
NOT_STORED = "This message is no longer stored, so it can't be marked. A sender rule still works."
FAILURES = {403: "Not allowed", 404: "Not found", 413: "Too large", 503: "Try again shortly"}
UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def failure(status: int) -> str:
    return FAILURES.get(status, "That didn't work")


def reason(name: str) -> str:
    return REASONS[name][0]


def decided_by(name: str) -> str:
    return f"decided by {REASONS[name][1]}"


def why(delivery: Delivery) -> str:
    """What decided its verdict, and what came of that."""
    if delivery.reason == "model":
        version = delivery.model_version
        model = "base model" if version == BASE_VERSION else f"model version {version}"
        words = {"ham": "looked wanted", "unsure": "left it in doubt", "spam": "looked like spam"}
        cause = f"Its words {words[delivery.verdict]} ({model})."
    else:
        cause = f"Decided by {REASONS[delivery.reason][1]}."
    if delivery.verdict != "spam":
        return cause
    if delivery.flagged:
        return f"{cause} It was flagged."
    return f"{cause} It was not flagged{', in watch-only mode' if delivery.watch_only else ''}."


def ruled(sender: str, rule: Rule | None) -> str:
    if rule is None:
        return f"The rule for {sender} is removed."
    return f"Mail from {sender} is now {'always allowed' if rule == 'allow' else 'called spam'}."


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
