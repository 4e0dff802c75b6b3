"""Carrying out one task: learn a model, then make it and its scores live together."""

import time
from contextlib import suppress

from mailtailor.errors import NotFound
from mailtailor.logs import audit
from mailtailor.scoring import model_format, rescoring, scorers, stored_scores
from mailtailor.scoring.model import Model
from mailtailor.service import Service
from mailtailor.store import locks, models, spaces, tasks, users
from mailtailor.store.database import Transaction
from mailtailor.store.models import TrainingReport
from mailtailor.store.tasks import Task
from mailtailor.training import dataset, validation
from mailtailor.training.dataset import Shared
from mailtailor.training.inertness import warning_if_inert
from mailtailor.training.methods.base import base_model
from mailtailor.training.methods.inputs import UNLABELLED, Learned, Mailbox
from mailtailor.training.methods.registry import learn
from mailtailor.training.queue import BASE_RECIPE

# The share of a task's progress that is reached when learning starts, and when it ends.
LOADED, LEARNED = 0.1, 0.9


class Abandoned(Exception):
    """The task was cancelled, its user deleted, or its lease given to another worker."""


def run_task(service: Service, task: Task) -> None:
    if task.user_id is None:
        _train_base(service, task)
    else:
        _train_user(service, task, task.user_id)


def stored_base(tx: Transaction, shared: Shared) -> int:
    if known := models.base_with(tx, shared.signature):
        return known
    report = TrainingReport([corpus.name for corpus in shared.corpora])
    arrays = model_format.base_to_bytes(base_model(shared.public))
    return models.add(tx, arrays, BASE_RECIPE, report, signature=shared.signature)


def _train_base(service: Service, task: Task) -> None:
    with service.db.writing() as tx:
        locks.take(tx, "jobs")
        if changed_at := spaces.changed(tx).get(task.space):
            users.note_new_corpora(tx, task.space, changed_at)
    shared = dataset.shared_for(service, task)
    base_model(shared.public)  # cached: the slow part happens outside the transaction
    with service.db.writing() as tx:
        _require_held(tasks.succeed(tx, task, models.BASE_VERSION))
        spaces.set_base(tx, task.space, stored_base(tx, shared), changed_at)
    audit("model.trained", job=task.job_id, space=task.space, version=models.BASE_VERSION)


def _train_user(service: Service, task: Task, user_id: int) -> None:
    def progress(stage: str, done: float) -> None:
        share = LOADED + (LEARNED - LOADED) * done
        with service.db.writing() as tx:
            _require_held(tasks.report(tx, task, stage=stage, progress=share))

    started = time.monotonic()
    with service.db.writing() as tx:
        users.note_training(tx, [user_id])  # first, so that mail arriving from now on counts as new
    shared = dataset.shared_for(service, task)
    with service.db.reading() as tx:
        mailbox = dataset.mailbox_of(tx, user_id, shared.feature_version)
    base_model(shared.public)
    learned = learn(task.recipe.method, task.recipe.params, shared.background, mailbox, progress)
    held_back = task.automatic and _is_clearly_worse(service, task, shared, mailbox, learned.model)
    progress("scoring", 1)
    report = TrainingReport(
        corpora=[corpus.name for corpus in shared.corpora],
        messages=len(mailbox.bags),
        labels=int((mailbox.labels != UNLABELLED).sum()),
        seconds=round(time.monotonic() - started, 3),
        spam_share=learned.spam_share,
        warning=validation.HELD_BACK if held_back else _warning(service, shared, mailbox, learned),
        stages=learned.stages,
    )
    _publish(service, task, shared, user_id, learned.model, report, held_back)


def _warning(service: Service, shared: Shared, mailbox: Mailbox, learned: Learned) -> str | None:
    with service.db.reading() as tx:
        tolerance = scorers.tolerance(service, users.get(tx, mailbox.user))
    new, base = (
        scorers.scorer_of(model, tolerance, 0, 0)
        for model in (learned.model, base_model(shared.public))
    )
    warnings = learned.warning, warning_if_inert(new, base, mailbox, shared.public)
    return " ".join(filter(None, warnings)) or None


def _is_clearly_worse(
    service: Service, task: Task, shared: Shared, mailbox: Mailbox, model: Model
) -> bool:
    with service.db.reading() as tx:
        if (user := users.get(tx, mailbox.user)) is None or user.model_id is None:
            return False
        live = scorers.stored_scorer(service, tx, user, user.model_id)
        live_base = scorers.base_scorer(service, tx, user, live)
    if model_format.is_outdated(live.model):
        return False

    def scorer_of(model: Model) -> scorers.Scorer:
        return scorers.scorer_of(model, scorers.tolerance(service, user), 0, 0)

    def train(mailbox: Mailbox) -> scorers.Scorer:
        recipe = task.recipe
        return scorer_of(learn(recipe.method, recipe.params, shared.background, mailbox).model)

    return validation.is_clearly_worse(scorer_of(model), live, live_base, mailbox, train)


def _publish(
    service: Service,
    task: Task,
    shared: Shared,
    user_id: int,
    model: Model,
    report: TrainingReport,
    held_back: bool,
) -> None:
    arrays = model_format.to_bytes(model)
    with service.db.writing() as tx:
        if (user := users.get(tx, user_id, lock=True)) is None:
            raise Abandoned
        version = user.last_version + 1
        _require_held(tasks.succeed(tx, task, version, report.warning))
        base_id = stored_base(tx, shared)
        model_id = models.add(
            tx, arrays, task.recipe, report, user_id=user.id, version=version, base_id=base_id
        )
        live_id = user.model_id if held_back else model_id
        users.change(tx, user.id, last_version=version, model_id=live_id)
        if not held_back:
            scorer = scorers.scorer_of(model, scorers.tolerance(service, user), model_id, version)
            stored_scores.rescore(tx, user, scorer)
        old = models.of_user(tx, user.id)[service.settings.keep_models :]
        models.remove(tx, [record.id for record in old if record.id != live_id])
    audit("model.trained", job=task.job_id, user=user.name, version=version, live=not held_back)
    with suppress(NotFound):
        rescoring.catch_up(service, user)  # or the next listing would


def _require_held(held: bool) -> None:
    if not held:
        raise Abandoned
