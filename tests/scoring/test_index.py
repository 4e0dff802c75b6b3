import numpy as np

from mailtailor.scoring.index import Index


def test_the_table_finds_what_the_search_does():
    features = np.unique(np.random.default_rng(0).integers(2**40, size=5000))
    index, asked = Index(features), np.concatenate([features, features + 1, [0, 2**40]])
    for _ in ("by search", "by table"):
        found = features[index.places(asked)] == asked
        assert found.tolist() == np.isin(asked, features).tolist()
