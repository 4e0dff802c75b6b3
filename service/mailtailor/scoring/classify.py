"""Scoring mail without storing it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from mailtailor import metrics
from mailtailor.accounts.users import find_user
from mailtailor.errors import Invalid, TooLarge
from mailtailor.features.document import Document
from mailtailor.features.reading import read_messages, words_of
from mailtailor.labels.address_book import address_book
from mailtailor.labels.decisions import Decision, decide, decide_all
from mailtailor.labels.incoming import Incoming
from mailtailor.labels.near_copies import NO_LABELS
from mailtailor.mail.label import Label, Reason
from mailtailor.mail.unreadable import Unreadable
from mailtailor.scoring import scorers
from mailtailor.scoring.recipients import Recipient, recipient_named
from mailtailor.scoring.scorers import LABEL_TERMS, ModelKind, Scorer, Verdict, score_of
from mailtailor.scoring.watch_only import is_watch_only
from mailtailor.service import Service
from mailtailor.store.database import Transaction
from mailtailor.store.users import User
from mailtailor.uploads import Entry, Upload

MOST_EXPLAINED = 1000
_BY_LABEL = ("label", "near-copy")


@dataclass(frozen=True, slots=True)
class Term:
    """One part of a margin: a word, the model's intercept, the user's label, or who sent it."""

    kind: Literal["word", "intercept", "label", "sender"]
    weight: float
    word: str | None = None


@dataclass(slots=True)
class Scored:
    """`reason` says what decided. If a label of this message or a near copy, `by_label` has it.

    In watch-only mode `verdict` is "unsure", on which nothing acts, and `watched_verdict` is set.
    """

    id: str
    score: float
    verdict: Verdict
    margin: float
    model: ModelKind
    model_version: int
    spam_threshold: float
    by_label: Label | None
    reason: Reason
    watched_verdict: Verdict | None = None
    base_score: float | None = None
    explanation: list[Term] | None = None


@dataclass(slots=True)
class Unscored:
    error: str


class Judged(NamedTuple):
    """A result, with what it takes to keep its message."""

    user: User | None
    mail: Incoming
    scored: Scored


def classify(
    service: Service,
    name: str,
    upload: Upload,
    *,
    explain: bool = False,
    dmarc_failed: bool = False,
) -> list[Scored | Unscored]:
    """One result for each message, in order. A name that no user has gets the base model."""
    most = MOST_EXPLAINED if explain else service.settings.max_messages_per_classify
    outcomes = judge_upload(service, name, upload, most, explain=explain, dmarc_failed=dmarc_failed)
    return [outcome.scored if isinstance(outcome, Judged) else outcome for outcome in outcomes]


def classify_message(
    service: Service, recipient: Recipient, raw: bytes, *, dmarc_failed: bool = False
) -> Scored:
    """As `classify`, for one message."""
    return judge_for(service, recipient, raw, dmarc_failed=dmarc_failed).scored


def judge_upload(
    service: Service,
    name: str,
    upload: Upload,
    most: int,
    *,
    explain: bool = False,
    dmarc_failed: bool = False,
) -> Iterator[Judged | Unscored]:
    count, outcomes = 0, []
    verdicts: Counter[tuple[Verdict, ModelKind]] = Counter()
    for entries in upload.batches(service.settings):
        if (count := count + len(entries)) > most:
            raise TooLarge(f"Send at most {most:,} messages in one request.")
        with service.db.reading() as tx:
            user = find_user(tx, name)
            space = upload.space_for(name, user.space if user else None)
            outcomes = _judge(service, tx, user, space, entries, explain, dmarc_failed)
        verdicts.update(_kind(o.scored) for o in outcomes if isinstance(o, Judged))
        yield from outcomes
    if not count:
        raise Invalid("There is nothing to classify: the upload is empty.")
    if count == 1 and upload.share.number == 0 and isinstance(outcomes[0], Unscored):
        raise Invalid(f"The message cannot be read: {outcomes[0].error}.")
    for kind, number in verdicts.items():
        metrics.VERDICTS.labels(*kind).inc(number)


def judge_for(
    service: Service, recipient: Recipient, raw: bytes, *, dmarc_failed: bool = False
) -> Judged:
    (document,) = read_messages([raw], service.settings.reading_limits)
    return _judge_one(service, recipient, document, raw, dmarc_failed)


def judge_message(
    service: Service, names: Sequence[str], raw: bytes, *, dmarc_failed: bool = False
) -> list[Judged]:
    """One message for each of its recipients. It is read once."""
    (document,) = read_messages([raw], service.settings.reading_limits)
    recipients = (recipient_named(service, name) for name in names)
    return [_judge_one(service, each, document, raw, dmarc_failed) for each in recipients]


def _judge_one(
    service: Service,
    recipient: Recipient,
    document: Document | Unreadable,
    raw: bytes,
    dmarc_failed: bool,
) -> Judged:
    name, user, scorer, book, watch_only = recipient
    if scorer is None or isinstance(document, Unreadable) or b"\n" not in raw:
        upload = Upload.of_message(raw)  # this way names the cause
        (judged,) = judge_upload(service, name, upload, 1, dmarc_failed=dmarc_failed)
        assert isinstance(judged, Judged)
        return judged
    mail = Incoming(document, raw, service.settings.authserv_ids, dmarc_failed)
    if book is None or book.has_labels or book.is_own(mail.sender):
        with service.db.reading() as tx:
            user = user if book else find_user(tx, name)  # a book is kept under their revision
            (decision,) = decide_all(tx, user, book or address_book(service, tx, user), [mail])
    else:
        decision = decide(mail, NO_LABELS, book)
    scored = _scored(scorer, document, scorer.margins([mail], [decision.override])[0], decision)
    metrics.VERDICTS.labels(*_kind(scored)).inc()
    return Judged(user, mail, _as_watched(scored) if watch_only else scored)


def _scored(scorer: Scorer, document: Document, margin: float, decision: Decision) -> Scored:
    model = scorer.kind, scorer.version, score_of(scorer.spam_above)
    why = decision.override if decision.reason in _BY_LABEL else None, decision.reason
    return Scored(document.id, score_of(margin), scorer.verdict(margin), margin, *model, *why)


def _as_watched(scored: Scored) -> Scored:
    return replace(scored, verdict="unsure", watched_verdict=scored.verdict)


def _kind(scored: Scored) -> tuple[Verdict, ModelKind]:
    return scored.watched_verdict or scored.verdict, scored.model


def _judge(
    service: Service,
    tx: Transaction,
    user: User | None,
    space: str,
    entries: Sequence[Entry],
    explain: bool,
    dmarc_failed: bool,
) -> list[Judged | Unscored]:
    scorer = scorers.live_scorer(service, tx, user, space)
    if scorer is None:
        raise scorers.no_model(space)
    base = scorers.base_scorer(service, tx, user, scorer) if explain else None
    mail = [
        Incoming(content, raw, service.settings.authserv_ids, dmarc_failed)
        for content, raw, _ in entries
        if isinstance(content, Document)
    ]
    decisions = decide_all(tx, user, address_book(service, tx, user), mail)
    margins = scorer.margins(mail, [d.override for d in decisions])
    outcomes = zip(mail, margins, decisions, strict=True)
    watch_only = is_watch_only(service, tx, user)

    results: list[Judged | Unscored] = []
    for content, raw, _ in entries:
        if not isinstance(content, Document):
            results.append(Unscored(content.reason))
            continue
        incoming, margin, decision = next(outcomes)
        scored = _scored(scorer, content, margin, decision)
        if base:
            words = words_of(raw, service.settings.reading_limits)
            scored = replace(
                scored,
                base_score=score_of(base.margins([content], [None])[0]),
                explanation=_terms(scorer, content, words, decision),
            )
        elif watch_only:  # an explanation is for a person, who wants the verdict as it is
            scored = _as_watched(scored)
        results.append(Judged(user, incoming, scored))
    return results


def _terms(
    scorer: Scorer, document: Document, words: dict[int, str], decision: Decision
) -> list[Term]:
    """Strongest first. The weights add up to the margin."""
    *of_features, intercept = scorer.model.terms(document.bag).tolist()
    weights = zip(document.bag.features.tolist(), of_features, strict=True)
    terms = [Term("word", w, words.get(f, str(f))) for f, w in weights if w]
    terms.append(Term("intercept", intercept))
    if decision.override:
        weight = LABEL_TERMS[decision.override]
        terms.append(Term("label" if decision.reason in _BY_LABEL else "sender", weight))
    return sorted(terms, key=lambda term: -abs(term.weight))
