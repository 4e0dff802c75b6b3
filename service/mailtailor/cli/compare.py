"""`mailtailor compare`. Imports that load scikit-learn wait, to keep --help quick."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from mailtailor.cli.output import AsJson, note, print_json, print_table, progress_bar, say
from mailtailor.comparing.labelled_mail import is_svmlight, read_labelled
from mailtailor.comparing.plan import Kernel, Plan, Selection, Validation
from mailtailor.comparing.table import read_table
from mailtailor.errors import Exit, Failure
from mailtailor.features.document import Document
from mailtailor.features.starter import STARTER_FILES, read_starter
from mailtailor.label_file import read_labels
from mailtailor.mail.label import Label

if TYPE_CHECKING:
    from mailtailor.comparing.report import ComparisonReport
    from mailtailor.comparing.trial import Trial

SKIPPED_SHOWN = 10
MAIL_SUFFIXES = (".eml", ".mbox", ".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
HOW_TO_GIVE = (
    "Give mail with --spam and --ham or with --labels, labelled svmlight, or one CSV of numbers."
)

Paths = list[Path] | None
Names = list[str] | None
Sources = Mapping[Label | None, Sequence[Path]]


def compare(
    files: Annotated[
        Paths, typer.Argument(help="Mail with --labels, labelled svmlight, or one CSV of numbers.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(help="CSV about the mail in FILES: id and label.")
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
            help="Share of labels left visible. By default 0 for mail and 0.3 for CSV.",
        ),
    ] = None,
    validation: Annotated[
        Validation, typer.Option(help="How rows are set aside for testing.")
    ] = Plan.validation,
    folds: Annotated[
        int | None,
        typer.Option(min=2, help=f"Folds or bootstrap samples; {Plan.folds} by default."),
    ] = None,
    test_share: Annotated[
        float | None,
        typer.Option(min=0.01, max=0.99, help=f"For holdout; {Plan.test_share} by default."),
    ] = None,
    select: Annotated[Selection | None, typer.Option(help="Select features in each fold.")] = None,
    keep: Annotated[int | None, typer.Option(min=1, help="Features to select.")] = None,
    kernels: Annotated[
        list[Kernel] | None, typer.Option("--kernel", help="Give several to search them.")
    ] = None,
    costs: Annotated[
        list[float] | None,
        typer.Option(
            "--cost",
            "-C",
            min=1e-6,
            max=1e6,
            help="The SVM's C. Several are searched.",
        ),
    ] = None,
    max_ham_lost: Annotated[
        float | None,
        typer.Option(
            min=0.0001,
            max=0.2,
            help=f"Mail: sets the spam threshold; {Plan.max_ham_lost} by default.",
        ),
    ] = None,
    max_minutes: Annotated[
        float, typer.Option(min=0, help="Refuse what looks like taking longer.")
    ] = Plan.max_minutes,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Of the folds.")] = Plan.seed,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write an HTML file with ROC curves.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the method that suits your mail: hide its labels, and measure each. Needs no server."""
    from mailtailor.comparing import comparison
    from mailtailor.comparing.mail_trial import MailTrial
    from mailtailor.comparing.report import ComparisonReport
    from mailtailor.comparing.table_trial import TableTrial

    own: Sources = {None: files or [], "spam": spam or [], "ham": ham or []}
    shared: Sources = {None: public or [], "spam": public_spam or [], "ham": public_ham or []}
    csv = _the_csv(own, shared, labels)
    has_folds = validation in (Validation.K_FOLD, Validation.BOOTSTRAP)
    for given, applies, message in (
        (keep, select, "--keep needs --select."),
        (folds, has_folds, "--folds needs --validation k-fold or bootstrap."),
        (test_share, validation is Validation.HOLDOUT, "--test-share is for holdout."),
        (labels, files, "--labels needs the mail that it is about."),
        (max_ham_lost, not csv, "--max-ham-lost is for mail."),
        (
            label_column or positive or ignore,
            csv,
            "--label-column, --positive and --ignore are for CSV.",
        ),
        (report, report and report.parent.is_dir(), f"There is no folder for {report}."),
    ):
        if given and not applies:
            raise Failure(message, Exit.USAGE)
    plan = Plan(
        validation=validation,
        folds=folds or Plan.folds,
        test_share=test_share or Plan.test_share,
        labelled=labelled,
        selection=select,
        keep=keep,
        kernels=kernels or (),
        costs=costs or (),
        params=dict(param.partition("=")[::2] for param in params or []),
        max_ham_lost=max_ham_lost or Plan.max_ham_lost,
        max_minutes=max_minutes,
        seed=seed,
    )
    skipped: list[str] = []
    trial: Trial
    if csv:
        table = read_table(csv, label_column, positive, ignore or ())
        note(table.reading)
        trial = TableTrial(table)
    else:
        known = _labels_by_id(labels) if labels else {}
        trial = MailTrial(*_own_and_public_mail(own, shared, known, skipped))

    with progress_bar() as bar:
        line = bar.add_task("", total=1)
        results = comparison.compare(
            trial,
            [name.strip() for names in methods or [] for name in names.split(",")],
            plan,
            lambda method, done: bar.update(line, description=method, completed=done),
        )
    _show(ComparisonReport(trial, plan, results), as_json, report)
    if skipped:
        raise typer.Exit(Exit.PARTLY)


def _the_csv(own: Sources, shared: Sources, labels: Path | None) -> Path | None:
    """The table of numbers, if that is what was given."""
    if not any(own.values()):
        raise Failure(HOW_TO_GIVE, Exit.USAGE)
    others = [] if labels else [path for path in own[None] if not is_svmlight(path)]
    if not others:
        return None
    if len(_paths(own, shared)) > 1 or others[0].is_dir() or others[0].suffix in MAIL_SUFFIXES:
        raise Failure(f"{others[0]} has no labels. {HOW_TO_GIVE}", Exit.USAGE)
    return others[0]


def _paths(*all_sources: Sources) -> list[Path]:
    return [path for sources in all_sources for paths in sources.values() for path in paths]


def _labels_by_id(file: Path) -> dict[str, Label]:
    labels, *others = read_labels(str(file), file.read_bytes(), user="anyone").values()
    if others:
        raise Failure(f"{file} holds labels of several users. Compare one mailbox at a time.")
    return labels


def _own_and_public_mail(
    own: Sources, shared: Sources, labels: Mapping[str, Label], skipped: list[str]
) -> tuple[list[Document], list[Document]]:
    if not all(map(is_svmlight, shared[None])):
        raise Failure("--public takes svmlight. For mail: --public-spam, --public-ham.", Exit.USAGE)
    kinds = set(map(is_svmlight, _paths(own, shared)))
    if len(kinds) > 1:
        raise Failure("svmlight cannot be mixed with mail.", Exit.USAGE)
    if True in kinds and not any(shared.values()):
        raise Failure("svmlight needs labelled rows to start from: give --public.", Exit.USAGE)
    mail = _read(own, labels, skipped)
    return mail, _read(shared, {}, skipped) if _paths(shared) else [
        d for name in STARTER_FILES for d in read_starter(name)
    ]


def _read(sources: Sources, labels: Mapping[str, Label], skipped: list[str]) -> list[Document]:
    mail = read_labelled(sources, labels)
    for reason in mail.skipped[:SKIPPED_SHOWN]:
        note(f"Skipped {reason}")
    counts = {
        "unusable": len(mail.skipped),
        "repeated": mail.duplicates,
        "unlabelled": mail.unlabelled,
    }
    if left_out := [f"{count:,} {kind}" for kind, count in counts.items() if count]:
        note(f"Messages left out: {', '.join(left_out)}.")
    skipped += mail.skipped
    return mail.documents


def _show(report: "ComparisonReport", as_json: bool, file: Path | None) -> None:
    if as_json:
        print_json(report.to_json())
    else:
        say(report.summary)
        headers, rows = report.table()
        figures = [[*row[:2], *(Text(cell, justify="right") for cell in row[2:])] for row in rows]
        print_table(headers, figures)
        for result in report.results:
            if result.svm and report.plan.svm_settings:
                say(f"SVM of {result.method}: {result.svm}")
        for warning in report.warnings:
            note(warning)
    if file:
        file.write_text(report.to_html(), encoding="utf-8")
        note(f"Wrote {file}.")
