"""A spammer gains nothing by text that the recipient does not see."""

import pytest

HTML = "Subject: news\nContent-Type: text/html\n\n<p>{}</p>{}"
OFFER = " ".join(f"offer{n}" for n in range(30))
OWN_HAM = [" ".join(f"own{n + m}" for n in range(100)) for m in range(0, 100, 5)]


@pytest.mark.parametrize(
    "hiding", ["<div hidden>{}", "<font color=white>{}", "<span style='font-size:0'>{}"]
)
def test_hidden_words_of_the_users_own_ham_do_not_help_spam(api, hiding):
    api.add_public_mail()
    api.upload("alice", [HTML.format(ham, "").encode() for ham in OWN_HAM], label="ham")
    api.train()
    salts = "", hiding.format(OWN_HAM[0]), hiding.format("unheard of " * 100), OWN_HAM[0]
    plain, salted, padded, shown = api.classify(
        "alice", [HTML.format(OFFER, salt).encode() for salt in salts]
    )

    assert salted["verdict"] == plain["verdict"]
    assert salted["margin"] == padded["margin"] > shown["margin"]
