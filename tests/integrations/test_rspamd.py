import socket
from urllib.parse import quote

import pytest

from tests.support.deliveries import listed
from tests.support.delivery import (
    EXAMPLES,
    HAM,
    SPAM,
    as_addressed,
    contrary_user,
    labels_of,
    new_name,
)
from tests.support.programs import PATIENCE_SECONDS
from tests.support.rspamd import running_rspamd

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def rspamd(server):
    key = server.api.ok("POST", "/v1/keys", json={"scope": "feedback"})["key"]
    local = {"url": f"{server.url}/", "key": "overridden", "timeout": PATIENCE_SECONDS - 1}
    with running_rspamd(override={"key": key}, **local) as running:
        yield running


def only_symbol(result):
    [symbol] = (s for name, s in result["symbols"].items() if name.startswith("MAILTAILOR_"))
    return symbol


def trace(result):
    return result["milter"]["add_headers"]["X-Spam-Mailtailor"]["value"]


def letter(sender, recipient):
    return f"From: {sender}\nTo: {recipient}\nSubject: Lunch\n\nAt noon, as usual?\n".encode()


def test_an_unknown_name_gets_the_base_model_at_half_weight(server, rspamd):
    for message, name, points in [(SPAM, "MAILTAILOR_SPAM", 3), (HAM, "MAILTAILOR_HAM", -1)]:
        [expected] = server.api.classify("nobody", [message])
        symbol = only_symbol(rspamd.scan(message, "nobody"))
        assert (symbol["name"], symbol["score"]) == (name, points), rspamd.log()
        assert symbol["options"] == [f"{expected['score']:.3f}", "base"]


def test_a_personal_verdict_marks_spam_by_itself(server, rspamd, user):
    mailbox = (EXAMPLES / "mailbox.mbox").read_bytes()
    server.api.ok("POST", f"/v1/users/{user}/mailbox", content=mailbox)
    server.api.upload(user, [SPAM], label="spam")
    server.api.train(users=[user], method="svm")
    result = rspamd.scan(SPAM, as_addressed(user))
    assert only_symbol(result)["options"][1] == "personal"
    assert (result["score"], result["action"]) == (6, "add header")


def test_only_the_envelope_names_recipients(server, rspamd):
    user = contrary_user(server.api)
    message = f"Cc: {user}\nDelivered-To: {user}\n".encode() + HAM
    assert only_symbol(rspamd.scan(message, as_addressed(user)))["name"] == "MAILTAILOR_SPAM"
    for recipients in [(), ("a/b@example.org",), (f"a?b#%2F{user}",)]:
        assert only_symbol(rspamd.scan(message, *recipients))["name"] == "MAILTAILOR_HAM"


def test_a_delivery_is_recorded_and_named_in_a_header(server, rspamd, user):
    server.api.ok("PUT", f"/v1/users/{user}", json={})
    result = rspamd.scan(b"X-Spam-Mailtailor: forged\n" + SPAM, user)
    [record] = listed(server.api, user)
    assert trace(result) == f"id={record['id']}; verdict=spam; reason=model"
    assert result["milter"]["remove_headers"] == {"X-Spam-Mailtailor": 0}
    assert labels_of(server.api, user) == [None]


def test_several_recipients_share_the_mildest_verdict(server, rspamd):
    first, second = contrary_user(server.api), contrary_user(server.api)
    assert rspamd.scan(HAM, first, second)["action"] == "add header"
    strangers = [new_name() for _ in range(999)]
    assert only_symbol(rspamd.scan(HAM, first, *strangers))["name"] == "MAILTAILOR_HAM"
    records = [(record["verdict"], record["flagged"]) for record in listed(server.api, first)]
    assert records == [("spam", False), ("spam", True)]


def test_watching_adds_no_points(server, rspamd):
    watched = contrary_user(server.api, watch_only=True)
    for recipients in [(watched,), (contrary_user(server.api), watched)]:
        result = rspamd.scan(HAM, *recipients)
        assert (only_symbol(result)["name"], result["score"]) == ("MAILTAILOR_WATCH_ONLY", 0)
        assert trace(result).endswith("; verdict=spam; reason=label; watch-only")


def test_outgoing_mail_is_not_scored_but_makes_a_correspondent(server, rspamd, user):
    result = rspamd.scan(letter(user, "bob@lax.example"), "bob@lax.example", user=user)
    assert result["symbols"] == {}
    [sent] = server.api.ok("GET", f"/v1/users/{user}/messages")["items"]
    assert (sent["label"], sent["label_source"], listed(server.api, user)) == ("ham", "sent", [])
    assert "reason=correspondent" in trace(rspamd.scan(letter("bob@lax.example", user), user))


def test_outgoing_mail_that_rspamd_marks_teaches_nothing(server, rspamd, user):
    message = letter(user, "bob@lax.example").replace(b"Lunch", b"Cheap pills")
    assert rspamd.scan(message, "bob@lax.example", user=user)["action"] == "add header"
    assert labels_of(server.api, user) == []


@pytest.mark.parametrize("sender", ["bob@strict.example", "bob@lax.example"])
def test_a_failure_of_dmarc_withdraws_trust(server, rspamd, user, sender):
    server.api.ok("PUT", f"/v1/users/{user}", json={})
    server.api.ok("PUT", f"/v1/users/{user}/senders/{sender}", json={"rule": "allow"})
    for ip, reason in [("192.0.2.1", "allowed"), ("192.0.2.2", "model")]:  # SPF names the first
        result = rspamd.scan(letter(sender, user), user, ip=ip, **{"from": sender})
        assert trace(result).endswith(f"reason={reason}"), result["symbols"]


def test_a_key_that_may_only_classify_scores_and_keeps_nothing(server):
    key = server.api.ok("POST", "/v1/keys", json={"scope": "classify"})["key"]
    user = contrary_user(server.api)
    with running_rspamd(url=server.url, key=key, timeout=PATIENCE_SECONDS - 1) as rspamd:
        for _ in range(2):
            assert only_symbol(rspamd.scan(HAM, user))["name"] == "MAILTAILOR_SPAM"
        assert only_symbol(rspamd.scan(SPAM, user, new_name()))["name"] == "MAILTAILOR_SPAM"
        assert rspamd.log().count("keeps no deliveries") == 1
    assert listed(server.api, user) == []


@pytest.mark.parametrize("start", ["o'neil", "a%41", "a?b#c=d&"])
def test_names_that_an_address_must_quote(server, rspamd, user, start):
    server.api.upload(quote(start + user), [HAM], label="spam")
    assert only_symbol(rspamd.scan(HAM, start + user))["name"] == "MAILTAILOR_SPAM"


def test_feedback_from_dovecot_reaches_the_next_scan(server, rspamd, user, owner):
    assert only_symbol(rspamd.scan(HAM, user))["name"] == "MAILTAILOR_HAM"
    owner.put("INBOX", b"X-Spamd-Result: default: False [-1.00 / 15.00]\n" + HAM)
    for source, target in [("INBOX", "Junk"), ("Junk", "Trash")]:
        owner.move("Riverside", source, target)
        assert labels_of(server.api, user) == ["spam"]
        assert only_symbol(rspamd.scan(HAM, user))["name"] == "MAILTAILOR_SPAM"


def assert_fails_open(rspamd):
    result = rspamd.scan(SPAM, "nobody")
    assert only_symbol(result)["name"] == "MAILTAILOR_FAIL"
    assert (result["score"], result["action"]) == (0, "no action")


def test_it_fails_open_when_mailtailor_is_down_or_slow():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with running_rspamd(url=url, key="any", timeout=0.3) as rspamd:
            assert_fails_open(rspamd)
            silent.listen()
            assert_fails_open(rspamd)


def test_it_fails_open_and_logs_why_when_the_key_is_wrong(server):
    with running_rspamd(url=server.url, key="wrong", timeout=PATIENCE_SECONDS - 1) as rspamd:
        assert_fails_open(rspamd)
        assert "API key is unknown" in rspamd.log()
