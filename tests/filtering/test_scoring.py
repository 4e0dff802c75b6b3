from hypothesis import given
from hypothesis import strategies as st

from mailtailor.filtering.scoring import score_of
from mailtailor.filtering.service import ModelCache
from tests.support.made_up import about


@given(st.floats(-2000, 2000))
def test_scores_never_saturate(margin):
    assert 0 < score_of(margin) < score_of(margin + 1e-6) < 1


def test_the_model_cache_drops_the_model_used_longest_ago(api):
    api.add_public_mail()
    api.upload("alice", about("garden", count=1))
    api.train()
    api.train()
    cache = ModelCache(size=2)
    with api.service.db.reading() as tx:
        first, second = cache.get(tx, 1), cache.get(tx, 2)
        cache.get(tx, 1)
        cache.get(tx, 3)
        assert cache.get(tx, 1) is first
        assert cache.get(tx, 2) is not second
