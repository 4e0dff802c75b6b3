import numpy as np
import pytest

from mailtailor.features.document import Bag
from mailtailor.features.minhash import BANDS, fingerprint


def bag_of(features, count=1):
    return Bag(np.sort(np.array(features, np.int64)), np.full(len(features), count, np.uint8))


@pytest.mark.parametrize("count", [1, 9])
def test_fingerprints_never_change(count):
    bag = bag_of([0, 7, 2**32 - 1], count)
    assert fingerprint(bag) == (1498973492, 1994180630, 104701564, 646998789)
    assert fingerprint(bag_of([])) == (999948170,) * BANDS


@pytest.mark.parametrize("ids_below", [2**32, 5000], ids=["hashes", "svmlight ids"])
@pytest.mark.parametrize("similarity", [0.1, 0.5, 0.8, 0.9])
def test_bands_agree_as_often_as_theory_says(similarity, ids_below):
    random, own = np.random.default_rng(0), round(100 * (1 - similarity))
    bands = []
    for _ in range(400):
        union = random.choice(ids_below, 200, replace=False)
        bands.append((fingerprint(bag_of(union[own:])), fingerprint(bag_of(union[:-own]))))
    left, right = np.array(bands, np.int32).swapaxes(0, 1)
    assert (left == right).mean() == pytest.approx(similarity**3, abs=0.04)
