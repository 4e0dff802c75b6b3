"""Running each method over the same folds, and measuring it on the rows it did not train on."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mailtailor.comparing.cost import selection_seconds, training_seconds
from mailtailor.comparing.estimators import has_svm
from mailtailor.comparing.folds import Fold, check_classes, count_folds, split
from mailtailor.comparing.plan import Plan
from mailtailor.comparing.trial import Outcome, Trial
from mailtailor.errors import Invalid
from mailtailor.evaluation.metrics import Quality, measure


@dataclass(frozen=True)
class Result:
    method: str
    labels: str  # those that it saw
    quality: Quality  # of all folds' test rows together
    seconds: float  # of CPU, to train and score one fold
    svm: str | None  # the kernel and C that most folds used
    warnings: list[str]


def compare(
    trial: Trial,
    methods: Sequence[str],
    plan: Plan,
    progress: Callable[[str, float], None] = lambda method, done: None,
) -> list[Result]:
    """The results of `methods`, or of all that suit the data, best AUC first."""
    methods = list(dict.fromkeys(methods or trial.methods))
    _check(trial, methods, plan)
    labelled = trial.default_labelled if plan.labelled is None else plan.labelled
    runs = len(methods) * count_folds(plan, len(trial.truth))
    results, done = [], 0
    for method in methods:
        tested, outcomes, start = [], [], time.process_time()
        for fold in split(plan, trial.truth, labelled):
            progress(method, done / runs)
            outcomes.append(_run(trial, method, fold, plan))
            tested.append(trial.truth[fold.test])
            done += 1
        seconds = (time.process_time() - start) / len(outcomes)
        quality = measure(
            np.concatenate(tested),
            np.concatenate([outcome.margins for outcome in outcomes]),
            ["spam" if called else "ham" for outcome in outcomes for called in outcome.called],
        )
        settings = Counter(str(outcome.setting) for outcome in outcomes if outcome.setting)
        svm = settings.most_common(1)[0][0] if settings else None
        said = sorted({outcome.warning for outcome in outcomes if outcome.warning})
        labels = trial.labels_of(method, labelled)
        results.append(Result(method, labels, quality, seconds, svm, said))
    return sorted(results, key=lambda result: -(result.quality.auc or 0))


def _run(trial: Trial, method: str, fold: Fold, plan: Plan) -> Outcome:
    try:
        # Solvers warn of constant columns and slow convergence, once for each of many fits.
        with warnings.catch_warnings(action="ignore"):
            return trial.run(method, fold, plan)
    except ValueError as error:
        raise Invalid(f"{method} cannot be trained: {error}") from error


def _check(trial: Trial, methods: Sequence[str], plan: Plan) -> None:
    for method in methods:
        if method not in trial.methods:
            raise Invalid(
                f"There is no method {method!r} for this kind of data. "
                f"Choose from {', '.join(trial.methods)}."
            )
        trial.check_params(method, plan)
    known = {name for method in methods for name in trial.params_of(method, plan)}
    for name in plan.params.keys() - known:
        offered = ", ".join(sorted(known)) or "none"
        raise Invalid(f"No chosen method has the parameter {name!r}. They have: {offered}.")
    if plan.svm_settings and not any(map(has_svm, methods)):
        raise Invalid("No chosen method has an SVM whose kernel and C can be set.")
    check_classes(plan, trial.truth, trial.class_names)
    _check_time(trial, methods, plan)


def _check_time(trial: Trial, methods: Sequence[str], plan: Plan) -> None:
    folds = count_folds(plan, len(trial.truth))
    selecting = len(methods) * selection_seconds(trial.size, plan.keep or trial.default_keep, plan)
    training = {method: training_seconds(method, trial.size, plan) for method in methods}
    one_fold = selecting + sum(training.values())
    minutes = folds * one_fold / 60
    if minutes <= plan.max_minutes:
        return
    slowest = max(training, key=training.__getitem__)
    if one_fold / 60 <= plan.max_minutes:
        cause = f"{plan.validation} trains each method {folds:,} times. Use fewer folds or holdout"
    elif selecting > training[slowest]:
        cause = f"{plan.selection} has {trial.size.columns:,} features to try. Use --select filter"
    else:
        cause = (
            f"{slowest} is slow on {trial.size.rows:,} rows. "
            "Use fewer rows, methods or values of C, or only the linear kernel"
        )
    length = f"{minutes / 60:,.0f} hours" if minutes >= 120 else f"{minutes:.1f} minutes"
    raise Invalid(f"This would take roughly {length}: {cause}, or raise --max-minutes.")
