import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mailtailor.store.database import now
from tests.support.letters import ALICE, correct, letter, reason, stored, write_to

BOB, CAROL = "bob@example.net", "carol@example.com"
ASKED = "Message-ID: <question@example.org>"
ANSWER = "In-Reply-To: <question@example.org>"
FAILED = "Authentication-Results: mx.example.org; spf=pass;\n dmarc=fail header.from=example.net"


def test_whoever_the_user_wrote_to_is_ham_at_once(api):
    earlier = letter(BOB)
    api.upload(ALICE, [earlier])
    assert reason(api, letter(BOB)) == stored(api, earlier)["reason"] == "model"
    write_to(api, '"Bob, B." <Bob@Example.net>', f"Cc: team: {CAROL};", "Bcc: dan+x@example.com")
    for sender in (f"Robert <{BOB}>", CAROL, "dan@example.com"):
        assert reason(api, letter(sender)) == "correspondent"
    assert (stored(api, earlier)["reason"], stored(api, earlier)["verdict"]) == (
        "correspondent",
        "ham",
    )
    assert reason(api, letter("bobby@example.net")) == "model"
    assert reason(api, letter(BOB), user="someone-else") == "model"


@pytest.mark.parametrize("field", [ANSWER, "References: <a@b>\n <question@example.org> <c@d>"])
def test_a_reply_is_ham_whoever_sends_it(api, field):
    reply = letter(CAROL, field)
    api.upload(ALICE, [reply])
    question = write_to(api, BOB, ASKED)
    assert reason(api, reply) == stored(api, reply)["reason"] == "reply"
    assert reason(api, letter(CAROL)) == "model"
    api.ok("DELETE", f"/v1/users/{ALICE}/messages/{stored(api, question)['id']}")
    assert reason(api, reply) == stored(api, reply)["reason"] == "model"


def test_the_next_letter_of_a_rescued_customer_is_ham(api):
    first = letter(BOB, "X-Spam: Yes")
    api.upload(ALICE, [first], folder="Junk")
    correct(api, first, "ham")
    assert reason(api, letter(BOB)) == "correspondent"
    correct(api, first, None)
    assert reason(api, letter(BOB)) == "model"


@pytest.mark.parametrize("marking", [{"label": "spam"}, {"folder": "Junk"}])
def test_marking_as_spam_ends_the_trust_until_the_user_renews_it(api, marking):
    question = write_to(api, BOB, ASKED, "Date: Mon, 5 Jan 2015 10:00:00 +0000")
    api.upload(ALICE, [letter(BOB, "Date: Mon, 1 Jan 2001 10:00:00 +0000")], **marking)
    api.upload(ALICE, [question], folder="Sent")
    assert reason(api, letter(BOB)) == reason(api, letter(BOB, ANSWER)) == "model"
    api.upload(ALICE, [letter(BOB)], label="ham")
    assert reason(api, letter(BOB)) == "correspondent"
    api.upload(ALICE, [letter(BOB)], **marking)
    assert reason(api, letter(BOB)) == "model"
    write_to(api, BOB, f"Date: 1 Jan {now().year + 1} 10:00:00 +0000")
    assert reason(api, letter(BOB)) == "correspondent"
    api.upload(ALICE, [letter(BOB)], **marking)  # that wrong date does not outlast this
    assert reason(api, letter(BOB)) == "model"


def test_neither_a_filter_nor_a_forger_ends_the_trust(api):
    write_to(api, BOB)
    api.upload(ALICE, [letter(BOB, "X-Spam: Yes")], folder="Junk")
    api.upload(ALICE, [letter(BOB, FAILED)], label="spam")
    api.upload(ALICE, [letter(BOB)], label="spam", dmarc="fail")
    assert reason(api, letter(BOB)) == "correspondent"


@pytest.mark.parametrize(
    "field",
    [
        "Auto-Submitted: auto-replied",
        "X-Autoreply: yes",
        "Precedence: bulk",
        "Content-Type: multipart/report; report-type=disposition-notification",
    ],
)
def test_an_automatic_reply_earns_no_trust(api, field):
    write_to(api, BOB, ASKED, field)
    assert reason(api, letter(BOB)) == reason(api, letter(BOB, ANSWER)) == "model"
    write_to(api, BOB, "Auto-Submitted:  no")
    assert reason(api, letter(BOB)) == "correspondent"


def test_the_users_own_addresses_earn_no_trust(api):
    write_to(api, f"{ALICE}, al@example.org, work@example.com", ASKED)
    assert reason(api, letter("al@example.org")) == "correspondent"
    api.ok("PATCH", f"/v1/users/{ALICE}", json={"aliases": ["al@example.org"]})
    api.upload(ALICE, [letter("work@example.com", to=BOB)], folder="Sent")
    for own in (ALICE, "Alice+x@example.org", "al@example.org", "work@example.com"):
        assert reason(api, letter(own)) == reason(api, letter(own, ANSWER)) == "model"


def test_a_dmarc_failure_withdraws_every_kind_of_trust(api):
    write_to(api, BOB, ASKED)
    api.ok("PUT", f"/v1/users/{ALICE}/senders/example.com", json={"rule": "allow"})
    api.upload(ALICE, [notice := letter("bank@bank.example")], label="ham")
    trusted = {
        "correspondent": letter(BOB),
        "reply": letter("dan@example.net", ANSWER),
        "allowed": letter(CAROL),
        "near-copy": notice + b"again",
    }
    for why, mail in trusted.items():
        assert reason(api, mail) == reason(api, mail, dmarc="pass") == why
        assert reason(api, FAILED.replace("mx.", "their.").encode() + b"\n" + mail) == why
        assert reason(api, mail, dmarc="fail") == "model"
        api.upload(ALICE, [forged := FAILED.encode() + b"\n" + mail])
        assert reason(api, forged) == stored(api, forged)["reason"] == "model"


def test_an_explanation_shows_the_sender_as_a_term(api):
    write_to(api, BOB)
    (item,) = api.classify(ALICE, [letter(BOB)], explain=True)
    terms = item["explanation"]
    assert (item["reason"], item["by_label"], terms[0]["kind"]) == ("correspondent", None, "sender")
    assert sum(term["weight"] for term in terms) == pytest.approx(item["margin"])


STRANGER = "stranger@example.com"
# Nothing here is the user's word, and whatever claims to be Bob fails DMARC where it is checked.
CLAIMED_SENDERS = [
    STRANGER,
    ALICE,
    f'"{BOB}" <{STRANGER}>',
    f'"{BOB}" <>',
    f"=?utf-8?q?{BOB}?= <>",
    f"{STRANGER} ({BOB})",
    f"{BOB}, {STRANGER}",
    f"{BOB}\nFrom: {STRANGER}",
    f"{BOB}.example.com",
    "bob@exam\u200bple.net",
    f"{BOB}\n{FAILED}",
]
CLAIMS = [
    "Message-ID: <own@example.com>",
    "In-Reply-To: <own@example.com>",
    ASKED,
    f"Cc: {STRANGER}, other@example.com",
    f"Reply-To: {BOB}",
    f"Sender: {BOB}",
    "X-Gmail-Labels: Sent",
    "X-Spam-Status: No",
    "X-Spam: Yes",
    "Authentication-Results: mx.example.org; dmarc=pass",
]
strangers_mail = st.builds(
    lambda sender, claims: letter(sender, *claims),
    st.sampled_from(CLAIMED_SENDERS),
    st.lists(st.sampled_from(CLAIMS), unique=True),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(mail=strangers_mail, folders=st.lists(st.sampled_from(["INBOX", "Junk", "Trash"])))
def test_no_message_of_a_third_party_raises_its_own_trust(api, mail, folders):
    if not api.ok("GET", f"/v1/users/{ALICE}/senders")["items"]:
        write_to(api, f"{BOB}, {ALICE}", ASKED)
        api.ok("PUT", f"/v1/users/{ALICE}/senders/example.org", json={"rule": "allow"})
    for folder in folders[:2]:
        api.upload(ALICE, [mail], folder=folder)
    for item in api.classify(ALICE, [mail, mail + b"again", letter(STRANGER)]):
        assert item["reason"] == "model" or item["verdict"] == "spam"


def test_mail_that_was_delivered_into_sent_is_not_the_users(api):
    mail = letter(STRANGER, "Delivered-To: alice+Sent@example.org", ASKED, to=BOB)
    api.upload(ALICE, [mail], folder="Sent")
    assert stored(api, mail)["label"] is None
    assert reason(api, letter(BOB, ANSWER)) == "model"
