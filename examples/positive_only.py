"""Do positive-only learners come close to supervised ones, with a fraction of the labels?

Run: python examples/positive_only.py [--labelled SHARE] [--repeats N] [--rows N]

Each cell is the mean AUC / F1 on a test half. pulearn joins the table if it is installed.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, OneClassSVM
from sklearn.utils import resample

from mailtailor.features.matrix import presence, vocabulary
from mailtailor.features.starter import read_starter
from tpn2 import PEBL, BiasedSVM, KernelNB, PositiveMultinomialNB, PositiveNB, RocchioSVM, SpyEM

PRIORS = ("naive", "iterative", "search", "combined")
ALL, FEW, POSITIVES_ALONE = "all", "P and U", "P"


@dataclass(frozen=True)
class Problem:
    name: str
    X: Any
    y: Any
    is_text: bool = False


def problems(rows: int | None) -> Iterator[Problem]:
    def sample(*arrays: Any) -> Any:
        count = min(rows or len(arrays[0]), len(arrays[0]))
        return resample(*arrays, replace=False, n_samples=count, random_state=0)

    X, digit = sample(*load_digits(return_X_y=True))
    yield Problem("digit 3", X, digit == 3)
    X, benign = sample(*load_breast_cancer(return_X_y=True))
    yield Problem("breast cancer", X, benign == 0)
    mail = sample(list(read_starter()))
    bags = [document.bag for document in mail]
    spam = np.array([document.label == "spam" for document in mail])
    yield Problem("mail", presence(bags, vocabulary(bags)), spam, is_text=True)


def learners(is_text: bool, seed: int) -> Iterator[tuple[str, str, Any]]:
    """The labels that each gets, its name, and the learner with the scaling that suits it."""

    def scaled(learner: Any) -> Any:
        return make_pipeline(TfidfTransformer() if is_text else StandardScaler(), learner)

    def bayes() -> Any:
        # Smoothed as the positive learners are. With less, a constant pixel decides alone.
        return MultinomialNB(alpha=0.1) if is_text else GaussianNB(var_smoothing=0.01)

    def counted(learner: Any) -> Any:
        return learner if is_text else scaled(learner)

    def svm(**options: Any) -> Any:
        return LinearSVC(dual=False, **options) if is_text else SVC(**options)

    for labels in (ALL, FEW):
        suffix = "" if labels == ALL else ", U as negative"
        yield labels, f"naive Bayes{suffix}", counted(bayes())
        if not is_text:
            yield labels, f"`KernelNB`{suffix}", scaled(KernelNB())
        yield labels, f"SVM{suffix}", scaled(svm())
    one_class = OneClassSVM(kernel="linear" if is_text else "rbf", nu=0.1)
    yield POSITIVES_ALONE, "one-class SVM", scaled(one_class)
    positive_bayes: Any = PositiveMultinomialNB if is_text else PositiveNB
    for prior in PRIORS:
        yield FEW, f"positive NB, `{prior}`", counted(positive_bayes(prior, random_state=seed))
    if not is_text:
        for prior in PRIORS:
            kernels = positive_bayes(prior, density="kernel", random_state=seed)
            yield FEW, f"positive kernel NB, `{prior}`", scaled(kernels)
    yield FEW, "`SpyEM`", counted(SpyEM(bayes(), random_state=seed))
    yield FEW, "`PEBL`", scaled(PEBL(svm(class_weight="balanced")))
    yield FEW, "`RocchioSVM`", scaled(RocchioSVM(svm(class_weight="balanced")))
    yield FEW, "`BiasedSVM`", scaled(BiasedSVM(svm(), random_state=seed))
    if find_spec("pulearn"):
        pulearn = import_module("pulearn")
        calibrated = CalibratedClassifierCV(svm(), cv=3)
        elkan_noto = pulearn.ElkanotoPuClassifier(calibrated, 0.2, random_state=seed)
        if is_text:  # it takes no sparse matrix
            elkan_noto = make_pipeline(TruncatedSVD(200, random_state=seed), elkan_noto)
        yield FEW, "pulearn, Elkan-Noto SVM", scaled(elkan_noto)
        balanced = svm(class_weight="balanced")
        bagging = pulearn.BaggingPuClassifier(balanced, oob_score=False, random_state=seed)
        yield FEW, "pulearn, bagged SVM", scaled(bagging)
        if not is_text:
            yield FEW, "pulearn, positive NB", pulearn.PositiveNaiveBayesClassifier()


def scores_of(model: Any, X: Any) -> Any:
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    if hasattr(model, "predict_log_proba"):  # probabilities near 1 would tie
        return np.diff(model.predict_log_proba(X)).ravel()
    return model.predict_proba(X)[:, 1]


def trial(problem: Problem, share: float, seed: int) -> Iterator[tuple[str, str, float, float]]:
    X, X_test, y, y_test = train_test_split(
        problem.X, problem.y, test_size=0.5, stratify=problem.y, random_state=seed
    )
    positives = np.random.default_rng(seed).permutation(np.flatnonzero(y))
    known = np.isin(np.arange(len(y)), positives[: round(share * len(positives))])
    given = {ALL: (X, y.astype(int)), FEW: (X, known.astype(int)), POSITIVES_ALONE: (X[known],)}
    for labels, name, learner in learners(problem.is_text, seed):
        learner.fit(*given[labels])
        auc = roc_auc_score(y_test, scores_of(learner, X_test))
        yield labels, name, auc, f1_score(y_test, learner.predict(X_test) == 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=float, default=0.3, help="share of the positives")
    parser.add_argument("--repeats", type=int, default=5, help="random splits to average")
    parser.add_argument("--rows", type=int, help="the most rows of each problem to use")
    arguments = parser.parse_args()
    names = []
    results: dict[tuple[str, str], dict[str, list[tuple[float, float]]]] = {}
    for problem in problems(arguments.rows):
        names.append(problem.name)
        for seed in range(arguments.repeats):
            for labels, learner, auc, f1 in trial(problem, arguments.labelled, seed):
                row = results.setdefault((learner, labels), defaultdict(list))
                row[problem.name].append((auc, f1))

    print("| learner | labels |", " | ".join(names), "|")
    print("|---" * (2 + len(names)) + "|")
    for heading, row in results.items():
        cells = [
            "{:.3f} / {:.2f}".format(*np.mean(row[name], axis=0)) if row[name] else ""
            for name in names
        ]
        print("|", " | ".join([*heading, *cells]), "|")


if __name__ == "__main__":
    main()
