"""A comparison's results as rows of text, as JSON and as one HTML file."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mailtailor import reports
from mailtailor.comparing.comparison import Result
from mailtailor.comparing.plan import Plan, Validation
from mailtailor.comparing.trial import Trial


@dataclass(frozen=True)
class ComparisonReport:
    trial: Trial
    plan: Plan
    results: Sequence[Result]

    @property
    def summary(self) -> str:
        (positives, negatives), (positive, negative) = self._counts, self.trial.class_names
        return f"{positives:,} {positive} and {negatives:,} {negative}. {self._procedure}."

    @property
    def warnings(self) -> list[str]:
        return [f"{r.method}: {warning}" for r in self.results for warning in r.warnings]

    def table(self, *, wide: bool = False) -> tuple[list[str], list[list[str]]]:
        """Headers and rows. Unless `wide`, only what fits a terminal."""
        is_mail = self.trial.class_names[1] == "ham"
        columns: list[tuple[str, Callable[[Result], str], bool]] = [
            ("Method", lambda r: r.method, True),
            ("Labels", lambda r: r.labels, True),
            ("AUC", lambda r: f"{r.quality.auc:.4f}", True),
            ("95% interval", _interval, wide and self._has_interval),
            ("F1", lambda r: f"{r.quality.f1:.3f}", True),
            ("Ham lost" if is_mail else "FPR", lambda r: f"{r.quality.ham_lost:.2%}", True),
            ("Recall", lambda r: f"{r.quality.recall:.1%}", True),
            ("At 1%", lambda r: f"{r.quality.caught_at_1pct:.1%}", wide or is_mail),
            ("Time", lambda r: f"{r.seconds:.2f} s", True),
            ("SVM", lambda r: r.svm or "", wide and bool(self.plan.svm_settings)),
        ]
        shown = {header: cell for header, cell, is_shown in columns if is_shown}
        return list(shown), [[cell(result) for cell in shown.values()] for result in self.results]

    def to_json(self) -> dict[str, Any]:
        results = [asdict(result) for result in self.results]
        for result in results:
            result |= result.pop("quality")
            if not self._has_interval:
                result["auc_interval"] = None
        counts = dict(zip(("positives", "negatives"), self._counts, strict=True))
        return counts | {"validation": self.plan.validation, "results": results}

    def to_html(self) -> str:
        positive, negative = self.trial.class_names
        curves = [
            reports.Curve(r.method, [(p.ham_lost, p.spam_caught) for p in r.quality.roc])
            for r in self.results
        ]
        key = (
            f"Best AUC first. 'At 1%' is the recall at the threshold that calls 1% of the "
            f"{negative} rows {positive}. Time is the CPU time of one fold."
        )
        axes = "" if negative == "ham" else "Spam is the positive class, and ham the negative."
        parts = [
            reports.section("Methods", reports.table(*self.table(wide=True)), note=key),
            reports.section("ROC curves", reports.roc_chart(curves), note=axes),
        ]
        if self.warnings:
            parts.append(reports.section("Warnings", note=" ".join(self.warnings)))
        return reports.document("Comparison of methods", *parts, lead=self.summary)

    @property
    def _counts(self) -> tuple[int, int]:
        return int(self.trial.truth.sum()), int((~self.trial.truth).sum())

    @property
    def _has_interval(self) -> bool:
        """Bootstrap tests a row many times, and the interval would take each for a new row."""
        return self.plan.validation is not Validation.BOOTSTRAP

    @property
    def _procedure(self) -> str:
        plan = self.plan
        validation = {
            Validation.HOLDOUT: f"Holdout of {100 * plan.test_share:g}%",
            Validation.K_FOLD: f"{plan.folds}-fold validation",
            Validation.LEAVE_ONE_OUT: "Leave-one-out",
            Validation.BOOTSTRAP: f"{plan.folds} bootstrap samples",
        }[plan.validation]
        if not plan.selection:
            return validation
        keep = min(plan.keep or self.trial.default_keep, self.trial.size.columns)
        return f"{validation}, {keep:,} features by {plan.selection}"


def _interval(result: Result) -> str:
    assert result.quality.auc_interval  # a comparison has both classes
    return "{:.3f} to {:.3f}".format(*result.quality.auc_interval)
