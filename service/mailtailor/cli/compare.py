"""`mailtailor compare`"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from mailtailor.cli.output import (
    AsJson,
    Exit,
    Failure,
    note,
    print_json,
    print_table,
    progress_bar,
    say,
)
from mailtailor.comparing import comparison
from mailtailor.comparing.labelled_mail import is_svmlight, read_labelled
from mailtailor.comparing.mail_trial import MailTrial
from mailtailor.comparing.plan import Kernel, Plan, Selection, Validation
from mailtailor.comparing.table import read_table
from mailtailor.comparing.table_trial import TableTrial
from mailtailor.comparing.trial import Trial
from mailtailor.mail.document import Document, Label
from mailtailor.mail.starter import read_starter

SKIPPED_SHOWN = 10

Paths = list[Path] | None
Names = list[str] | None
Sources = Mapping[Label | None, Sequence[Path]]


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a number.")
    return value


def compare(
    files: Annotated[
        Paths, typer.Argument(help="One CSV of numbers, or labelled svmlight files.")
    ] = None,
    spam: Annotated[Paths, typer.Option(help="A file or folder of spam.")] = None,
    ham: Annotated[Paths, typer.Option(help="A file or folder of ham.")] = None,
    public_spam: Annotated[Paths, typer.Option(help="In place of the starter corpus.")] = None,
    public_ham: Annotated[Paths, typer.Option(help="In place of the starter corpus.")] = None,
    public: Annotated[Paths, typer.Option(help="Labelled svmlight to start from.")] = None,
    label_column: Annotated[
        str | None, typer.Option(help="CSV: by default label, class, target or the last.")
    ] = None,
    positive: Annotated[str | None, typer.Option(help="CSV: the positive class's label.")] = None,
    ignore: Annotated[Names, typer.Option(help="CSV: a column to leave out.")] = None,
    methods: Annotated[
        Names, typer.Option("--method", help="By default, all that suit the data.")
    ] = None,
    params: Annotated[
        Names, typer.Option("--param", metavar="NAME=VALUE", help="Such as p=0.3.")
    ] = None,
    labelled: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            callback=_finite,
            help="Share of labels left visible. By default 0 for mail and 0.3 for CSV.",
        ),
    ] = None,
    validation: Annotated[
        Validation, typer.Option(help="How rows are set aside for testing.")
    ] = Plan.validation,
    folds: Annotated[int, typer.Option(min=2, help="Folds, or bootstrap samples.")] = Plan.folds,
    test_share: Annotated[
        float, typer.Option(min=0.01, max=0.99, callback=_finite, help="For holdout.")
    ] = Plan.test_share,
    select: Annotated[Selection | None, typer.Option(help="Select features in each fold.")] = None,
    keep: Annotated[int | None, typer.Option(min=1, help="Features to select.")] = None,
    kernels: Annotated[
        list[Kernel] | None, typer.Option("--kernel", help="Give several to search them.")
    ] = None,
    costs: Annotated[
        list[float] | None,
        typer.Option("--cost", "-C", min=1e-6, max=1e6, help="The SVM's C. Several are searched."),
    ] = None,
    max_ham_lost: Annotated[
        float,
        typer.Option(min=0.0001, max=0.2, callback=_finite, help="Sets the spam threshold."),
    ] = Plan.max_ham_lost,
    max_minutes: Annotated[
        float, typer.Option(min=0, help="Refuse what looks like taking longer.")
    ] = Plan.max_minutes,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the folds.")] = Plan.seed,
    as_json: AsJson = False,
) -> None:
    """Find the method that suits your mail: hide its labels, and measure each. Needs no server."""
    if keep and not select:
        raise Failure("--keep needs --select.", Exit.USAGE)
    plan = Plan(
        validation=validation,
        folds=folds,
        test_share=test_share,
        labelled=labelled,
        selection=select,
        keep=keep,
        kernels=kernels or (),
        costs=costs or (),
        params=dict(param.partition("=")[::2] for param in params or []),
        max_ham_lost=max_ham_lost,
        max_minutes=max_minutes,
        seed=seed,
    )
    own: Sources = {None: files or [], "spam": spam or [], "ham": ham or []}
    shared: Sources = {None: public or [], "spam": public_spam or [], "ham": public_ham or []}
    skipped: list[str] = []
    trial: Trial
    if csv := _the_csv(own, shared):
        table = read_table(csv, label_column, positive, ignore or ())
        note(table.reading)
        trial = TableTrial(table)
    elif label_column or positive or ignore:
        raise Failure("--label-column, --positive and --ignore are for CSV.", Exit.USAGE)
    else:
        trial = _mail_trial(own, shared, skipped)

    with progress_bar() as bar:
        line = bar.add_task("", total=1)
        results = comparison.compare(
            trial,
            [name.strip() for names in methods or [] for name in names.split(",")],
            plan,
            lambda method, done: bar.update(line, description=method, completed=done),
        )
    _print(results, trial, plan, as_json)
    if skipped:
        raise typer.Exit(Exit.PARTLY)


def _the_csv(own: Sources, shared: Sources) -> Path | None:
    paths = [path for sources in (own, shared) for each in sources.values() for path in each]
    if not any(own.values()):
        raise Failure("Give mail with --spam and --ham, svmlight files, or a CSV.", Exit.USAGE)
    others = [path for path in (*own[None], *shared[None]) if not is_svmlight(path)]
    if not others:
        return None
    if len(paths) > 1 or others[0].is_dir() or others[0].suffix in (".mbox", ".eml"):
        raise Failure(
            f"{others[0]} is not svmlight. Give mail with --spam and --ham, and a CSV on its own.",
            Exit.USAGE,
        )
    return others[0]


def _mail_trial(own: Sources, shared: Sources, skipped: list[str]) -> MailTrial:
    kinds = {is_svmlight(p) for each in (*own.values(), *shared.values()) for p in each}
    if len(kinds) > 1:
        raise Failure("svmlight cannot be mixed with mail.", Exit.USAGE)
    if any(shared.values()):
        return MailTrial(_read(own, skipped), _read(shared, skipped))
    if True in kinds:
        raise Failure("svmlight needs labelled rows to start from: give --public.", Exit.USAGE)
    return MailTrial(_read(own, skipped), list(read_starter()))


def _read(sources: Sources, skipped: list[str]) -> list[Document]:
    mail = read_labelled(sources)
    for reason in mail.skipped[:SKIPPED_SHOWN]:
        note(f"Skipped {reason}")
    if mail.skipped or mail.duplicates:
        note(f"Left out {len(mail.skipped):,} unusable and {mail.duplicates:,} repeated messages.")
    skipped += mail.skipped
    return mail.documents


def _print(results: list[comparison.Result], trial: Trial, plan: Plan, as_json: bool) -> None:
    positives, negatives = int(trial.truth.sum()), int((~trial.truth).sum())
    if as_json:
        counts = {"positives": positives, "negatives": negatives}
        print_json(counts | {"validation": plan.validation, "results": list(map(asdict, results))})
        return
    positive, negative = trial.class_names
    say(f"{positives:,} {positive} and {negatives:,} {negative}, by {plan.validation}.")
    lost = "Ham lost" if negative == "ham" else "False pos."
    headers = ["Method", "Labels", "AUC", "F1", lost, "Recall", "Seconds", "SVM"]
    rows = [
        [r.method, r.labels, (q := r.quality).auc, q.f1, q.ham_lost, q.recall, r.seconds, r.svm]
        for r in results
    ]
    shown = len(headers) if plan.svm_settings else -1
    print_table(headers[:shown], (row[:shown] for row in rows))
    for result in results:
        for warning in result.warnings:
            note(f"{result.method}: {warning}")
