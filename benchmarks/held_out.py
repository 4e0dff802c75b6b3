"""The base model on model-written mail of a kind or a language that it was not trained on.

Run: python benchmarks/held_out.py

The templates are left out, since they repeat kinds and languages.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from mailtailor.features.starter import read_starter
from mailtailor.training.methods.base import base_model
from mailtailor.training.methods.inputs import Public

sys.path.append(str(Path(__file__).parents[1]))
from scripts.build_modern import WRITTEN, read_mbox

FOLDS = 4
MAIL = [(path, each) for path in sorted(WRITTEN.glob("*/*/*.mbox")) for each in read_mbox(path)]
CLASSIC = list(read_starter())


def measure(group_of: Callable[[Path], str | None], embeddings: bool) -> str:
    """Each fold of groups is held out in turn. Mail of no group is always trained on."""
    groups = sorted({group for path, _ in MAIL if (group := group_of(path))})
    margins, spam, lost = [], [], {}
    for fold in range(FOLDS):
        held = groups[fold::FOLDS]
        public = CLASSIC + [each for path, each in MAIL if group_of(path) not in held]
        labels = np.array([each.label == "spam" for each in public], np.int8)
        model = base_model(Public([each.bag for each in public], labels, is_mail=embeddings))
        for group in held:
            mail = [each for path, each in MAIL if group_of(path) == group]
            over = model.margins([each.bag for each in mail]) - model.thresholds.spam_above(0.005)
            is_spam = np.array([each.label == "spam" for each in mail])
            margins += over.tolist()
            spam += is_spam.tolist()
            if not is_spam.all():
                lost[group] = np.mean(over[~is_spam] > 0)
    called, truth, worst = np.array(margins) > 0, np.array(spam), max(lost, key=lost.get)
    figures = roc_auc_score(truth, margins), called[~truth].mean(), called[truth].mean()
    return "{:.3f} | {:.3f} | {:.2f}".format(*figures) + f" | {worst}, {lost[worst]:.3f}"


def language(path: Path) -> str | None:
    return None if path.parts[-3] == "en" else path.parts[-3]


if __name__ == "__main__":
    print("| held out | embeddings | AUC | lost | caught | most lost |")
    for name, group_of in ("languages", language), ("kinds", lambda path: path.stem):
        for embeddings in (True, False):
            print(f"| {name} | {embeddings} | {measure(group_of, embeddings)} |", flush=True)
