"""A spammer gains nothing by text that the recipient does not see."""

from tests.support.made_up import about

HTML = "Subject: news\nContent-Type: text/html\n\n<p>{}</p>{}"
OFFER = " ".join(f"offer{n}" for n in range(30))
OWN_WORDS = " ".join(f"own{n}" for n in range(40))
HIDINGS = "<div hidden>{}", "<font color=white>{}", "<span style='font-size:0'>{}"


def test_hidden_words_of_the_users_own_ham_do_not_help_spam(api):
    api.add_public_mail()
    api.upload("alice", about("meeting", "own", count=30), label="ham")
    api.upload("alice", about("offer", count=20, seed=1))
    api.train()
    for hiding in HIDINGS:
        salts = "", hiding.format(OWN_WORDS), hiding.format("unheard " * 40), OWN_WORDS
        plain, salted, padded, shown = api.classify(
            "alice", [HTML.format(OFFER, salt).encode() for salt in salts]
        )
        assert (salted["model"], salted["verdict"]) == ("personal", plain["verdict"])
        assert salted["margin"] == padded["margin"] > shown["margin"]
