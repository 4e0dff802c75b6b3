"""One message with its verdict, its text and the words that decided. Nothing is stored."""

from dataclasses import dataclass
from itertools import chain, islice

from mailtailor.accounts.users import find_user
from mailtailor.errors import Invalid
from mailtailor.features.document import Document
from mailtailor.features.reading import text_of
from mailtailor.mail.pasted import as_message
from mailtailor.scoring import scorers
from mailtailor.scoring.classify import Scored, classify
from mailtailor.scoring.scorers import Verdict
from mailtailor.service import Service
from mailtailor.store.spaces import MAIL
from mailtailor.uploads import Upload


@dataclass(frozen=True)
class Inspection:
    scored: Scored
    base_verdict: Verdict
    sender: str
    sender_name: str
    subject: str
    text: str


def inspect_text(service: Service, name: str, pasted: str) -> Inspection:
    raw = as_message(pasted, service.settings.max_mime_depth)
    return inspect(service, name, Upload.of_message(raw))


def inspect(service: Service, name: str, upload: Upload) -> Inspection:
    if upload.is_svmlight:
        raise Invalid("This is svmlight, which has no words to show. Try a message of mail.")
    entries = list(islice(chain.from_iterable(upload.batches(service.settings)), 2))
    if len(entries) != 1:
        raise Invalid(f"This holds {'several messages' if entries else 'nothing'}. Try just one.")
    document, raw, _ = entries[0]
    if not isinstance(document, Document):
        raise Invalid(f"The message cannot be read: {document.reason}.")
    (scored,) = classify(service, name, Upload.of_message(raw), explain=True)
    assert isinstance(scored, Scored)  # it has just been read
    text = text_of(raw, service.settings.reading_limits)
    base_verdict = _base_verdict(service, name, document)
    return Inspection(
        scored, base_verdict, document.sender, document.sender_name, document.subject, text
    )


def _base_verdict(service: Service, name: str, document: Document) -> Verdict:
    """Each model has thresholds of its own, so two scores alone would say little."""
    with service.db.reading() as tx:
        user = find_user(tx, name)
        if (live := scorers.live_scorer(service, tx, user, MAIL)) is None:
            raise scorers.no_model(MAIL)
        base = scorers.base_scorer(service, tx, user, live)
    return base.verdict(base.margins([document], [None])[0])
