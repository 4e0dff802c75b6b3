"""A model scores the same once stored, and however the messages are batched."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailtailor.features.document import FEATURE_BITS, Bag
from mailtailor.scoring import model_format
from mailtailor.scoring.linear import Linear
from mailtailor.scoring.model import AdaptedModel, LinearModel, Thresholds

REFUSALS = (ValueError, LookupError, TypeError, EOFError)  # an import calls the model damaged
THRESHOLDS = Thresholds(0, np.array([0.001, 0.1]), np.array([1.0, 0.0]))
FEATURES = st.sets(st.integers(0, 30) | st.integers(0, 2**FEATURE_BITS - 1)).map(sorted)


def linear(features):
    chance = np.random.default_rng(len(features))
    weights, scales = chance.normal(size=len(features)), chance.uniform(1, 9, len(features))
    rounded = map(model_format.rounded, (weights, scales))
    return Linear(np.array(features, np.int64), *rounded, intercept=0.1, padding=3.0)


BASE = LinearModel(linear(range(0, 30, 2)), THRESHOLDS, is_base=True)


def adapted(personal, correction):
    opinions = linear(personal), linear(correction), BASE.linear
    return AdaptedModel(*opinions, leak=0.2, support=0.1, unsure_width=0.3, thresholds=THRESHOLDS)


def bag(features):
    return Bag(np.array(features, np.int64), np.ones(len(features), np.uint8))


@given(FEATURES, FEATURES, st.lists(FEATURES, max_size=4))
def test_margins_are_the_same_once_stored_and_in_any_batch(personal, correction, mail):
    model, bags = adapted(personal, correction), list(map(bag, [personal, correction, *mail]))
    stored = model_format.from_bytes(model_format.to_bytes(model), lambda: BASE)
    model_format.check(stored)
    assert stored.thresholds.spam_above(0.01) == pytest.approx(0.5)
    margins = stored.margins(bags).tolist()
    assert margins == [model.margins([one])[0] for one in bags]
    assert margins == pytest.approx([model.terms(one).sum() for one in bags])


def test_a_model_of_the_largest_usual_size_stays_under_200_kb():
    features = np.unique(np.random.default_rng(0).integers(2**32, size=32_000))
    model = adapted(features[:28_000], features[-12_000:])
    assert len(model_format.to_bytes(model)) < 200_000


def test_a_damaged_model_is_refused_or_else_can_score():
    blob = model_format.to_bytes(adapted([1, 2, 2**35], [2, 7]))
    with pytest.raises(REFUSALS):
        model_format.from_bytes(blob.replace(b"0.3", b"9" * 400), lambda: BASE)
    for place in range(len(blob)):
        with pytest.raises(REFUSALS):
            model_format.from_bytes(blob[:place], lambda: BASE)
        for byte in b"-9e\xff":
            model = None
            with suppress(*REFUSALS):
                damaged = blob[:place] + bytes([byte]) + blob[place + 1 :]
                model_format.check(read := model_format.from_bytes(damaged, lambda: BASE))
                model = read
            if model:
                assert np.isfinite(model.margins([bag([1, 2, 7])])).all()
