import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC

from tpn2 import DecisionDAG


class CountingNearestMean(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_, self.decisions_ = np.array([X[y == 0].mean(), X[y == 1].mean()]), 0
        return self

    def predict(self, X):
        self.decisions_ += len(X)
        return np.abs(X - self.means_).argmin(axis=1)


def test_a_row_meets_one_classifier_fewer_than_there_are_classes():
    X, y = [[3], [0], [4], [1], [2]], list("abcde")
    dag = DecisionDAG(CountingNearestMean()).fit(X, y)
    assert dag.predict(X).tolist() == y
    assert len(dag.estimators_) == 10
    assert sum(pair.decisions_ for pair in dag.estimators_.values()) == 5 * 4


def test_it_agrees_with_voting_where_one_class_wins_all_its_pairs():
    X, y = load_iris(return_X_y=True)
    votes = OneVsOneClassifier(SVC()).fit(X, y).predict(X)
    assert (DecisionDAG(SVC()).fit(X, y).predict(X) == votes).all()
