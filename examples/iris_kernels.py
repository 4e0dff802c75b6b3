"""SVM kernels on Iris: each class against the rest, and three ways to tell all three apart.

Run: python examples/iris_kernels.py [--folds N] [--repeats N]

Each cell is the mean error. In brackets stands the error that was reported for 10 folds.
"""

import argparse
from typing import Any

from sklearn.datasets import load_iris
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tpn2 import DecisionDAG

# Each kernel, with the errors that S. Papapostolou (2017) reports for the three classes.
KERNELS = {
    "linear": (SVC(kernel="linear"), (0, 0.28, 0.04)),
    "RBF, gamma 1": (SVC(gamma=1), (0, 0.04, 0.0533)),
    "RBF, gamma 2": (SVC(gamma=2), (0, 0.0267, 0.04)),
    "polynomial, degree 3": (SVC(kernel="poly", degree=3, gamma=1, coef0=1), (0, 0.0733, 0.06)),
    "polynomial, degree 2": (SVC(kernel="poly", degree=2, gamma=1, coef0=1), (0, 0.04, 0.0533)),
    "sigmoid, a = 1": (SVC(kernel="sigmoid", gamma=1, coef0=-1), (0, 0.2667, 0.2667)),
    "sigmoid, a = 0.5": (SVC(kernel="sigmoid", gamma=0.5, coef0=-1), (0.0067, 0.1867, 0.1733)),
    "sigmoid, a = 0.25": (SVC(kernel="sigmoid", gamma=0.25, coef0=-1), (0, 0.0533, 0.0533)),
}
SCHEMES = {
    "one against all": OneVsRestClassifier,
    "one against one": OneVsOneClassifier,
    "DAG": DecisionDAG,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3, help="shuffles to average")
    arguments = parser.parse_args()
    folds = RepeatedStratifiedKFold(
        n_splits=arguments.folds, n_repeats=arguments.repeats, random_state=0
    )
    iris = load_iris()

    def error(classifier: Any, y: Any) -> float:
        pipeline = make_pipeline(StandardScaler(), classifier)
        return float(1 - cross_val_score(pipeline, iris.data, y, cv=folds).mean())

    print("| kernel |", " | ".join([*iris.target_names, *SCHEMES]), "|")
    print("|---" * 7 + "|")
    for name, (svm, reported) in KERNELS.items():
        alone = [
            f"{error(svm, iris.target == index):.3f} ({theirs:.3f})"
            for index, theirs in enumerate(reported)
        ]
        together = [f"{error(way(svm), iris.target):.3f}" for way in SCHEMES.values()]
        print("|", " | ".join([name, *alone, *together]), "|")


if __name__ == "__main__":
    main()
