"""Evaluations, from the JSON that the API answers with."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from markupsafe import Markup

from mailtailor.reports.document import document, section, table
from mailtailor.reports.rendering import number, percent, render, signed
from mailtailor.reports.roc import Curve, Plane, roc_chart
from mailtailor.reports.spamminess import spamminess

Json = Mapping[str, Any]

FIGURES = {
    "auc": "AUC",
    "gini": "Gini",
    "caught_at_1pct": "Spam caught at 1% ham lost",
    "caught_at_0_1pct": "Spam caught at 0.1% ham lost",
    "ham_lost": "Ham lost",
    "recall": "Recall (spam caught)",
    "precision": "Precision",
    "specificity": "Specificity",
    "f1": "F1",
}
NOT_SHARES = ("auc", "gini", "f1")
MODELS = {"personal": "Personal model", "base": "Base model"}


class Stop(NamedTuple):
    """A position of the threshold slider: the messages called spam, and its place in the chart."""

    threshold: float
    ham: int
    spam: int
    x: float
    y: float
    spamminess: str


def evaluation_report(result: Json) -> str:
    """One file about all users of `POST /v1/evaluations`."""
    parts = []
    if len(result["users"]) > 1:
        parts.append(section("Mean over users", _figures(result["mean"])))
    if skipped := result["skipped"]:
        parts.append(render("skipped.html", skipped=skipped))
    parts += [evaluation_view(one, heading=name) for name, one in result["users"].items()]
    lead = "Each user's model against true labels, beside the base model that it was adapted from."
    return document("Evaluation", *parts, lead=lead)


def evaluation_view(evaluation: Json, heading: str = "") -> Markup:
    if not evaluation["spam"]:
        return render("ham_evaluation.html", heading=heading, evaluation=evaluation, models=MODELS)
    curves = [
        Curve(name, [(p["ham_lost"], p["spam_caught"]) for p in evaluation[model]["roc"]])
        for model, name in MODELS.items()
    ]
    stops, live = _stops(evaluation, Plane.around(curves))
    return render(
        "evaluation.html",
        heading=heading,
        evaluation=evaluation,
        models=MODELS,
        chart=roc_chart(curves, (live.ham / evaluation["ham"], live.spam / evaluation["spam"])),
        figures=_figures(evaluation),
        stops=stops,
        live=live,
    )


def _stops(evaluation: Json, plane: Plane) -> tuple[list[Stop], Stop]:
    """By rising threshold. The threshold in use is among them, though the curve may skip it."""
    ham, spam, quality = evaluation["ham"], evaluation["spam"], evaluation["personal"]

    def stop(threshold: float, lost: int, caught: int) -> Stop:
        written = signed(spamminess(threshold, evaluation["spam_threshold"]))
        return Stop(threshold, lost, caught, *plane.place(lost / ham, caught / spam), written)

    called = quality["confusion"]
    live = stop(evaluation["spam_threshold"], called["false_positives"], called["true_positives"])
    others = (
        stop(p["threshold"], round(p["ham_lost"] * ham), round(p["spam_caught"] * spam))
        for p in quality["roc"]
    )
    return sorted({live, *others}), live


def _figures(by_model: Json) -> Markup:
    def written(figure: str, value: float | None) -> str:
        return number(value, 4) if figure in NOT_SHARES else percent(value, 2)

    rows = (
        (title, *(written(figure, by_model[model][figure]) for model in MODELS))
        for figure, title in FIGURES.items()
    )
    return table(("Figure", "Personal", "Base"), rows)
