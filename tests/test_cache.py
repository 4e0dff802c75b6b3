from mailtailor.cache import Cache


def test_the_value_used_longest_ago_is_dropped():
    cache = Cache(size=2)
    first, second = cache.get(1, object), cache.get(2, object)
    cache.get(1, object)
    cache.get(3, object)
    assert cache.get(1, object) is first
    assert cache.get(2, object) is not second
