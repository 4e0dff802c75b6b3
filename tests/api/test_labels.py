import math

import pytest

from tests.support.made_up import about, message

WORDS = " ".join(f"meeting{n}" for n in range(50))
ORIGINAL = message(f"{WORDS} monday")
STORED_COPY = message(f"{WORDS} tuesday")
LATER_COPY = message(f"{WORDS} wednesday")
OTHERS = about("garden", "meeting", count=30) + about("offer", count=20)


@pytest.fixture
def alice(api):
    api.add_public_mail()
    api.upload("alice", [ORIGINAL, STORED_COPY, *OTHERS])
    api.train(method="svm")
    return api


def id_of(api, mail):
    return api.classify("alice", [mail])[0]["id"]


def label(api, mail, value):
    path = f"/v1/users/alice/messages/{id_of(api, mail)}/label"
    answer = api.ok("PUT", path, json={"label": value}) if value else api.ok("DELETE", path)
    return answer["changed"]


def state(api):
    return api.scores("alice"), api.classify("alice", [ORIGINAL, LATER_COPY, *OTHERS])


def verdicts(api, user="alice"):
    return [item["verdict"] for item in api.classify(user, [ORIGINAL, STORED_COPY, LATER_COPY])]


def test_a_label_acts_at_once_on_the_message_and_its_near_copies_alone(alice):
    before = alice.scores("alice")
    assert verdicts(alice) == ["ham"] * 3
    label(alice, ORIGINAL, "spam")
    assert verdicts(alice) == ["spam"] * 3
    changed = {
        m["id"]: (m["verdict"], m["decided_by"]) for m in alice.scores("alice") if m not in before
    }
    assert changed == {
        id_of(alice, ORIGINAL): ("spam", "label"),
        id_of(alice, STORED_COPY): ("spam", "near-copy"),
    }
    assert verdicts(alice, "bob") == ["ham"] * 3


def test_setting_it_twice_changes_nothing(alice):
    assert label(alice, ORIGINAL, "spam")
    once = state(alice)
    assert not label(alice, ORIGINAL, "spam")
    assert state(alice) == once
    assert alice.ok("GET", "/v1/users/alice")["labels"] == 1


def test_spam_then_ham_equals_ham_and_forgetting_restores(alice):
    untouched = state(alice)
    label(alice, ORIGINAL, "ham")
    ham = state(alice)
    label(alice, ORIGINAL, None)
    assert state(alice) == untouched != ham
    label(alice, ORIGINAL, "spam")
    label(alice, ORIGINAL, "ham")
    assert state(alice) == ham


def test_retraining_keeps_it(alice):
    label(alice, ORIGINAL, "spam")
    alice.train()
    assert verdicts(alice) == ["spam"] * 3
    stored = alice.ok("GET", f"/v1/users/alice/messages/{id_of(alice, STORED_COPY)}")
    assert (stored["verdict"], stored["model_version"]) == ("spam", 2)


def test_where_near_copies_disagree_ham_wins(alice):
    label(alice, ORIGINAL, "spam")
    label(alice, STORED_COPY, "ham")
    assert verdicts(alice) == ["spam", "ham", "ham"]


def test_a_label_in_an_upload_reaches_earlier_and_later_copies(alice):
    alice.upload("alice", [ORIGINAL], label="spam")
    alice.upload("alice", [LATER_COPY])
    assert {m["decided_by"] for m in alice.scores("alice", search="Hello")} == {
        "label",
        "near-copy",
    }
    assert [m["verdict"] for m in alice.scores("alice", search="Hello")] == ["spam"] * 3


def test_deleting_a_message_takes_its_label_along(alice):
    label(alice, ORIGINAL, "spam")
    alice.ok("DELETE", f"/v1/users/alice/messages/{id_of(alice, ORIGINAL)}")
    assert [m["verdict"] for m in alice.scores("alice", search="Hello")] == ["ham"]
    user = alice.ok("GET", "/v1/users/alice")
    assert (user["messages"], user["labels"]) == (51, 0)


def test_only_stored_messages_take_a_label(alice):
    path = f"/v1/users/alice/messages/{id_of(alice, LATER_COPY)}/label"
    assert "no stored message" in alice.problem(404, "PUT", path, json={"label": "spam"})


def test_an_explanation_adds_up_to_the_margin(alice):
    base_score = alice.classify("nobody", [LATER_COPY])[0]["score"]
    label(alice, ORIGINAL, "spam")
    alice.train()
    (item,) = alice.classify("alice", [LATER_COPY], explain=True)
    terms = item["explanation"]
    assert math.fsum(term["weight"] for term in terms) == pytest.approx(item["margin"], abs=1e-9)
    assert terms[0]["kind"] == "label"
    assert "meeting7" in {term.get("word") for term in terms}
    assert item["base_score"] == base_score


LONG = " ".join(f"meeting{n}" for n in range(150))


@pytest.mark.parametrize(
    ("labelled", "other", "carried_over"),
    [
        pytest.param(
            message(f"{LONG} https://bank.example.net/"),
            message(f"{LONG} https://bank.example.org/"),
            [],
            id="the notice that phishing copied",
        ),
        pytest.param(
            message(f"pills {WORDS}", sender="a@example.org"),
            message(f"thanks that works now {WORDS}", sender="b@example.org"),
            ["ham"],
            id="another short post above the same footer",
        ),
        pytest.param(
            message(f"{LONG} https://pills.example/", sender="a@example.org"),
            message(f"{LONG} https://pills.example/", sender="b@example.net"),
            ["spam"],
            id="the same spam from another sender",
        ),
        pytest.param(
            message(f"{LONG} https://bank.example/", sender="news@bank.co.uk"),
            message(f"{LONG} https://bank.example/", sender="news@thief.co.uk"),
            ["spam"],
            id="another owner under the same public suffix",
        ),
        pytest.param(
            message(f"{LONG} https://bank.example/ https://ad.example/", sender="a@bank.example"),
            message(f"{LONG} https://bank.example/", sender="b@mail.bank.example"),
            ["ham"],
            id="the bank again, with fewer links",
        ),
    ],
)
def test_which_labels_carry_over_to_a_copy(alice, labelled, other, carried_over):
    for label in ("ham", "spam"):
        alice.upload("alice", [labelled], label=label)
        expected = label if label in carried_over else None
        assert alice.classify("alice", [other])[0]["by_label"] == expected
