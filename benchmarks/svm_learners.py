"""The CPU time of the SVM-based learners on word presence, with their default SVMs.

Run: python benchmarks/svm_learners.py
"""

import time

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.utils import resample

from mailtailor.features.matrix import presence, vocabulary
from mailtailor.features.starter import read_starter
from tpn2 import PEBL, BiasedSVM, RocchioSVM

MESSAGES, WORDS, LABELLED_SHARE = 2900, 20_000, 0.3


def main() -> None:
    mail = resample(list(read_starter()), replace=False, n_samples=MESSAGES, random_state=0)
    bags = [document.bag for document in mail]
    X = presence(bags, vocabulary(bags))
    X = X[:, np.sort(np.argsort(-X.sum(axis=0), kind="stable")[:WORDS])]
    spam = np.array([document.label == "spam" for document in mail])
    labelled = spam & (np.random.default_rng(0).random(len(spam)) < LABELLED_SHARE)

    print("| learner | CPU seconds | AUC on U |\n|---|---|---|")
    for learner in (PEBL(), RocchioSVM(), BiasedSVM(random_state=0)):
        started = time.process_time()
        learner.fit(X, labelled)
        seconds = time.process_time() - started
        auc = roc_auc_score(spam[~labelled], learner.decision_function(X[~labelled]))
        print(f"| `{type(learner).__name__}` | {seconds:.1f} | {auc:.3f} |")


if __name__ == "__main__":
    main()
