"""Positive-unlabelled learners as scikit-learn estimators."""
