"""`mailtailor evaluate`"""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from mailtailor.cli.client import ApiKey, Client, Url, path
from mailtailor.cli.output import AsJson, note, print_json, print_table, say
from mailtailor.cli.sending import part_for
from mailtailor.errors import Exit, Failure
from mailtailor.label_file import read_labels
from mailtailor.reports.evaluation import FIGURES, MODELS, evaluation_report

Paths = list[Path] | None


def evaluate(
    files: Annotated[
        Paths, typer.Argument(help="Labelled svmlight, or archives with Junk and Sent folders.")
    ] = None,
    user: Annotated[str | None, typer.Option("--user", "-u", help="Whose model.")] = None,
    spam: Annotated[Paths, typer.Option(help="A file or folder of spam.")] = None,
    ham: Annotated[Paths, typer.Option(help="A file or folder of ham.")] = None,
    labels: Annotated[
        Path | None, typer.Option(help="CSV about stored mail: id, label and optionally user.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Also write the result, with charts, as one HTML file.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: ApiKey = None,
) -> None:
    """Measure users' models against true labels, beside the base model."""
    mail = {"files": files or [], "spam": spam or [], "ham": ham or []}
    if bool(labels) == any(mail.values()):
        raise Failure("Give either --labels, or mail with --ham and --spam.", Exit.USAGE)
    if files and (spam or ham):  # as when the shell expands --spam spam/*
        raise Failure(f"{files[0]} has no --spam or --ham. Give those a folder.", Exit.USAGE)
    client = Client(url, key)
    if labels:
        body = {"users": read_labels(str(labels), labels.read_bytes(), user)}
        result = client.call("POST", path("evaluations"), json=body)
    elif user:
        result = _of_mail(client, user, mail)
    else:
        raise Failure("Name the user whose model is measured with --user.", Exit.USAGE)
    if as_json:
        print_json(result)
    else:
        _print(result)
    if report:
        report.write_text(evaluation_report(result), encoding="utf-8")
        note(f"Wrote {report}.")
    if result["skipped"]:
        raise typer.Exit(Exit.PARTLY)


def _of_mail(client: Client, user: str, mail: Mapping[str, list[Path]]) -> dict[str, Any]:
    """In the shape of an evaluation of many users, so that --json always prints the same."""
    with ExitStack() as stack:
        parts = [
            (field, stack.enter_context(part_for(source)))
            for field, sources in mail.items()
            for source in sources
        ]
        one = client.call("POST", path("users", user, "evaluations"), files=parts)
    mean = {model: {figure: one[model][figure] for figure in FIGURES} for model in MODELS}
    return {"mean": mean, "users": {user: one}, "skipped": {}}


def _print(result: Mapping[str, Any]) -> None:
    rows = (
        (name, e["spam"], e["ham"], _auc(e["personal"]), _auc(e["base"]), _mistakes(e))
        for name, e in result["users"].items()
    )
    print_table(("User", "Spam", "Ham", "AUC (95%)", "Base AUC", "Lost/missed"), rows)
    say("")
    print_table(
        ("Mean over users" if len(result["users"]) > 1 else "", "Personal", "Base"),
        (
            (title, *(result["mean"][m][figure] for m in MODELS))
            for figure, title in FIGURES.items()
            if any(result["mean"][m][figure] is not None for m in MODELS)
        ),
    )
    for name, e in result["users"].items():
        if not e["spam"]:
            lost, (low, high) = e["personal"]["ham_lost"], e["personal"]["ham_lost_interval"]
            say(f"{name} would lose {lost:.2%} of this wanted mail (95%: {low:.2%} to {high:.2%}).")
        if e["labelled"] or e["unusable"]:
            note(f"{name}: left out {e['labelled']} that they labelled, {e['unusable']} unusable.")
    for name, reason in result["skipped"].items():
        note(f"{name} is left out. {reason}")


def _auc(quality: Mapping[str, Any]) -> str:
    if quality["auc"] is None:
        return "-"
    low, high = quality["auc_interval"]
    return f"{quality['auc']:.3f} ({low:.3f}-{high:.3f})"


def _mistakes(evaluation: Mapping[str, Any]) -> str:
    confusion = evaluation["personal"]["confusion"]
    return f"{confusion['false_positives']}/{confusion['false_negatives']}"
