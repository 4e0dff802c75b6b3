"""Scoring mail without storing it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mailtailor import metrics
from mailtailor.accounts.users import find_user
from mailtailor.errors import Invalid, TooLarge
from mailtailor.features.document import Document
from mailtailor.features.reading import read_messages, words_of
from mailtailor.labels import near_copies
from mailtailor.mail.label import Label
from mailtailor.mail.unreadable import Unreadable
from mailtailor.scoring import scorers
from mailtailor.scoring.scorers import LABEL_TERMS, ModelKind, Scorer, Verdict, score_of
from mailtailor.service import Service
from mailtailor.store.database import Transaction
from mailtailor.store.spaces import MAIL
from mailtailor.store.users import User
from mailtailor.uploads import Entry, Upload

MOST_EXPLAINED = 1000


@dataclass(frozen=True, slots=True)
class Term:
    """One part of a margin: a word of the message, the model's intercept, or the user's label."""

    kind: Literal["word", "intercept", "label"]
    weight: float
    word: str | None = None


@dataclass(slots=True)
class Scored:
    """`by_label` is the user's label of this message or a near copy, which overrules the model."""

    id: str
    score: float
    verdict: Verdict
    margin: float
    model: ModelKind
    model_version: int
    spam_threshold: float
    by_label: Label | None
    base_score: float | None = None
    explanation: list[Term] | None = None


@dataclass(slots=True)
class Unscored:
    error: str


def classify(
    service: Service, name: str, upload: Upload, *, explain: bool = False
) -> list[Scored | Unscored]:
    """One result for each message, in order. A name that no user has gets the base model."""
    most = MOST_EXPLAINED if explain else service.settings.max_messages_per_classify
    results: list[Scored | Unscored] = []
    for entries in upload.batches(service.settings):
        if len(results) + len(entries) > most:
            raise TooLarge(f"Send at most {most:,} messages in one request.")
        with service.db.reading() as tx:
            user = find_user(tx, name)
            space = upload.space_for(name, user.space if user else None)
            results += _classify(service, tx, user, space, entries, explain)
    if not results:
        raise Invalid("There is nothing to classify: the upload is empty.")
    if len(results) == 1 and isinstance(results[0], Unscored):
        raise Invalid(f"The message cannot be read: {results[0].error}.")
    for kind, count in Counter(
        (r.verdict, r.model) for r in results if isinstance(r, Scored)
    ).items():
        metrics.VERDICTS.labels(*kind).inc(count)
    return results


def classify_message(service: Service, name: str, raw: bytes) -> Scored:
    """As `classify`, for one message on its way to delivery. Most often this needs no query."""
    user, scorer = _recipient(service, name)
    (document,) = read_messages([raw], service.settings.reading_limits)
    if scorer is None or isinstance(document, Unreadable) or b"\n" not in raw:
        (result,) = classify(service, name, Upload.of_message(raw))  # which names the cause
        assert isinstance(result, Scored)
        return result
    overrides: list[Label | None] = [None]
    if user and user.label_count:
        with service.db.reading() as tx:
            overrides = near_copies.overrides(tx, user, [document])
    scored = _scored(scorer, document, scorer.margins([document], overrides)[0], overrides[0])
    metrics.VERDICTS.labels(scored.verdict, scored.model).inc()
    return scored


def has_labels(service: Service, name: str) -> bool:
    """If so, classifying looks for near copies, of which there may be thousands."""
    user, _ = _recipient(service, name)
    return bool(user and user.label_count)


def _recipient(service: Service, name: str) -> tuple[User | None, Scorer | None]:
    def look_up(tx: Transaction) -> tuple[User | None, Scorer | None]:
        user = find_user(tx, name)
        takes_mail = user is None or user.space == MAIL
        return user, scorers.live_scorer(service, tx, user, MAIL) if takes_mail else None

    return service.memo.recall(("recipient", name), look_up)


def _scored(scorer: Scorer, document: Document, margin: float, override: Label | None) -> Scored:
    origin = scorer.kind, scorer.version, score_of(scorer.spam_above), override
    return Scored(document.id, score_of(margin), scorer.verdict(margin), margin, *origin)


def _classify(
    service: Service,
    tx: Transaction,
    user: User | None,
    space: str,
    entries: Sequence[Entry],
    explain: bool,
) -> list[Scored | Unscored]:
    scorer = scorers.live_scorer(service, tx, user, space)
    if scorer is None:
        raise scorers.no_model(space)
    base = scorers.base_scorer(service, tx, user, scorer) if explain else None
    documents = [content for content, _ in entries if isinstance(content, Document)]
    overrides = near_copies.overrides(tx, user, documents)
    outcomes = zip(scorer.margins(documents, overrides), overrides, strict=True)

    results: list[Scored | Unscored] = []
    for content, raw in entries:
        if not isinstance(content, Document):
            results.append(Unscored(content.reason))
            continue
        margin, override = next(outcomes)
        scored = _scored(scorer, content, margin, override)
        if base:
            words = words_of(raw, service.settings.reading_limits)
            scored = replace(
                scored,
                base_score=score_of(base.margins([content], [None])[0]),
                explanation=_terms(scorer, content, words, override),
            )
        results.append(scored)
    return results


def _terms(
    scorer: Scorer, document: Document, words: dict[int, str], override: Label | None
) -> list[Term]:
    """Strongest first. The weights add up to the margin."""
    of_features, intercept = scorer.model.terms(document.bag)
    weights = zip(document.bag.features.tolist(), of_features, strict=True)
    terms = [Term("word", float(w), words.get(f, str(f))) for f, w in weights if w]
    terms.append(Term("intercept", intercept))
    if override:
        terms.append(Term("label", LABEL_TERMS[override]))
    return sorted(terms, key=lambda term: -abs(term.weight))
