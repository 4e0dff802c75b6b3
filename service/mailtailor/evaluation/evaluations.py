"""Measuring a user's model, and the base model beside it. The true labels are never stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from mailtailor.accounts.users import current_user
from mailtailor.errors import Invalid
from mailtailor.evaluation.metrics import Figures, Quality, mean_of, measure, measure_ham
from mailtailor.features.document import Document
from mailtailor.labels.address_book import address_book
from mailtailor.labels.decisions import decide_all
from mailtailor.labels.incoming import Incoming, Mail
from mailtailor.labels.rules import LabelRules
from mailtailor.mail.label import Label
from mailtailor.scoring import scorers
from mailtailor.scoring.scorers import ModelKind, Scorer, score_of
from mailtailor.service import Service
from mailtailor.store import messages
from mailtailor.store.users import User
from mailtailor.turns import give_way
from mailtailor.uploads import Upload

# A message with its true label, or None for one that is unknown, unreadable or without a label.
Case = tuple[Mail, Label] | None


@dataclass(frozen=True)
class Evaluation:
    """Left out are `labelled` messages, which training has seen, and `unusable` ones."""

    spam: int
    ham: int
    labelled: int
    unusable: int
    model: ModelKind
    model_version: int
    spam_threshold: float
    personal: Quality
    base: Quality


@dataclass(frozen=True)
class Means:
    personal: Figures
    base: Figures


@dataclass(frozen=True)
class Evaluations:
    """`skipped` says why a user is not in the mean."""

    mean: Means
    users: dict[str, Evaluation]
    skipped: dict[str, str]


def evaluate_stored(service: Service, user: User, labels: Mapping[str, Label]) -> Evaluation:
    def batches() -> Iterator[list[Case]]:
        ids = sorted(labels)
        for start in range(0, len(ids), messages.BATCH):
            wanted = ids[start : start + messages.BATCH]
            with service.db.reading() as tx:
                found = {m.id: m for m in messages.words(tx, user.id, wanted)}
            yield [(found[id], labels[id]) if id in found else None for id in wanted]

    return _evaluate(service, user, batches())


def evaluate_mail(service: Service, user: User, upload: Upload, how: LabelRules) -> Evaluation:
    upload.space_for(user.name, user.space)
    batches = (
        [
            (Incoming(content, raw, service.settings.authserv_ids, how.dmarc_failed), label)
            if isinstance(content, Document) and (label := how.label_of(content))
            else None
            for content, raw, _ in entries
        ]
        for entries in upload.batches(service.settings)
    )
    return _evaluate(service, user, batches)


def evaluate_many(
    service: Service, labels: Sequence[tuple[User, Mapping[str, Label]]]
) -> Evaluations:
    done, skipped = {}, {}
    for user, theirs in labels:
        try:
            done[user.name] = evaluate_stored(service, user, theirs)
        except Invalid as problem:
            skipped[user.name] = problem.detail
    if any(evaluation.spam for evaluation in done.values()):
        for name in [name for name, evaluation in done.items() if not evaluation.spam]:
            del done[name]
            skipped[name] = "They have ham alone, and all means must be over the same users."
    if not done:
        raise Invalid(" ".join(f"{name}: {why}" for name, why in skipped.items()))
    personal, base = zip(*((e.personal, e.base) for e in done.values()), strict=True)
    return Evaluations(Means(mean_of(personal), mean_of(base)), done, skipped)


def _evaluate(service: Service, user: User, batches: Iterable[Sequence[Case]]) -> Evaluation:
    with service.db.reading() as tx:
        user = current_user(tx, user)
        if (live := scorers.live_scorer(service, tx, user, user.space)) is None:
            raise scorers.no_model(user.space)
        base = scorers.base_scorer(service, tx, user, live)

    results: dict[str, tuple[bool, float, float]] = {}  # so that a message counts once
    labelled: set[str] = set()
    unusable = 0
    for batch in batches:
        give_way()
        cases = [case for case in batch if case]
        unusable += len(batch) - len(cases)
        mail = [message for message, _ in cases]
        with service.db.reading() as tx:
            labelled |= {m.id for m in messages.words(tx, user.id, [m.id for m in mail]) if m.label}
            user = current_user(tx, user)
            decisions = decide_all(tx, user, address_book(service, tx, user), mail)
        margins = live.margins(mail, [decision.override for decision in decisions])
        base_margins = base.margins(mail, [None] * len(mail))
        for (message, label), ours, theirs in zip(cases, margins, base_margins, strict=True):
            if message.id not in labelled:
                results[message.id] = label == "spam", ours, theirs

    truth = [is_spam for is_spam, _, _ in results.values()]
    if all(truth):
        raise Invalid(
            f"An evaluation needs both classes, or ham alone, and this has {sum(truth)} spam and "
            f"0 ham. Left out: {len(labelled)} that the user has labelled, "
            f"and {unusable} that are not stored, unreadable or without a label."
        )
    return Evaluation(
        spam=sum(truth),
        ham=truth.count(False),
        labelled=len(labelled),
        unusable=unusable,
        model=live.kind,
        model_version=live.version,
        spam_threshold=score_of(live.spam_above),
        personal=_quality(live, truth, [ours for _, ours, _ in results.values()]),
        base=_quality(base, truth, [theirs for _, _, theirs in results.values()]),
    )


def _quality(scorer: Scorer, truth: list[bool], margins: list[float]) -> Quality:
    verdicts = [scorer.verdict(margin) for margin in margins]
    if not any(truth):
        return measure_ham(verdicts)
    return measure(truth, [score_of(margin) for margin in margins], verdicts)
