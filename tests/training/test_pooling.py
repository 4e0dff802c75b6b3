"""What one user's mail may do to another's model."""

import pytest

from tests.support.made_up import about, message

ALICE = about("garden", "meeting", count=30) + about("offer", count=20)
THEIRS = about("offer", "casino", count=30) + about("meeting", count=30, seed=1)
PROBE = [message(" ".join(f"casino{n}" for n in range(30)))]


def words_with_weight(api, method):
    api.train(users=["alice"], method=method)
    (item,) = api.classify("alice", PROBE, explain=True)
    return [
        term for term in item["explanation"] if term["kind"] == "word" and "casino" in term["word"]
    ]


@pytest.mark.parametrize("method", ["adaptive", "tpn2"])
def test_a_word_needs_two_other_users_who_are_in_the_pool(api, make_api, method):
    api.add_public_mail()
    api.upload("alice", ALICE)
    api.upload("bob", THEIRS)
    assert not words_with_weight(api, method)
    api.upload("carol", about("offer", "casino", count=30, seed=1))
    assert words_with_weight(api, method)
    assert not words_with_weight(make_api(pooling=False), method)
    api.ok("PATCH", "/v1/users/carol", json={"in_pool": False})
    assert not words_with_weight(api, method)


@pytest.mark.parametrize("method", ["adaptive", "tpn2"])
def test_guessed_words_do_not_show_what_one_other_user_holds(api, method):
    def terms():
        api.train(users=["alice"], method=method)
        return api.classify("alice", [guesses], explain=True)[0]["explanation"]

    guesses = message(" ".join(f"casino{n} chess{n} offer{n}" for n in range(30)))
    api.add_public_mail()
    api.upload("alice", [*ALICE, guesses])
    alone = terms()
    api.upload("bob", THEIRS)
    assert terms() == alone


def test_a_user_with_one_message_changes_nobodys_model(api):
    def margins():
        api.train(users=["alice"])
        return [item["margin"] for item in api.scores("alice")]

    api.add_public_mail()
    for name, mail in ("alice", ALICE), ("bob", THEIRS), ("carol", THEIRS[::-1][:50]):
        api.upload(name, mail)
    before = margins()
    api.upload("dave", about("garden", "casino", count=1))
    assert margins() == before


@pytest.mark.parametrize("method", ["adaptive", "tpn2"])
def test_another_users_labels_change_nothing(api, method):
    def margins():
        api.train(users=["alice"], method=method)
        return [item["margin"] for item in api.scores("alice")]

    api.add_public_mail()
    api.upload("alice", ALICE)
    api.upload("bob", THEIRS + ALICE)
    api.upload("carol", THEIRS + ALICE)
    before = margins()
    api.upload("bob", ALICE, label="spam")
    assert margins() == before


@pytest.mark.parametrize("topics", [("garden", "meeting"), ("garden", "offer")], ids="+".join)
def test_a_flood_of_anothers_ham_labelled_spam_loses_them_none(api, topics):
    """Labels stay with their owner, so the second flood reads like spam as well."""
    api.add_public_mail()
    api.upload("alice", ALICE)
    api.upload("mallory", about("meeting", count=50, seed=2))
    api.upload("mallory", about(*topics, count=500, seed=2), label="spam")
    api.upload("accomplice", about("meeting", count=50, seed=4) + about(*topics, count=100, seed=4))
    api.train(users=["alice"])
    ham = api.classify("alice", about("garden", "meeting", count=300, seed=3))
    spam = api.classify("alice", about("offer", count=50, seed=3))
    assert sum(item["verdict"] == "spam" for item in ham) <= 3
    assert sum(item["verdict"] == "spam" for item in spam) > 25
