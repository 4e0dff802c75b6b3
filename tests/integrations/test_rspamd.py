import socket
from urllib.parse import quote

import pytest

from tests.support.delivery import EXAMPLES, HAM, SPAM, as_addressed, contrary_user, labels_of
from tests.support.programs import PATIENCE_SECONDS
from tests.support.rspamd import running_rspamd

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def rspamd(server):
    key = server.api.ok("POST", "/v1/keys", json={"scope": "classify"})["key"]
    with running_rspamd(url=f"{server.url}/", key=key, timeout=PATIENCE_SECONDS - 1) as running:
        yield running


def only_symbol(result):
    [symbol] = result["symbols"].values()
    return symbol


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


def test_only_a_single_envelope_recipient_is_looked_up(server, rspamd):
    user = contrary_user(server.api)
    message = f"Cc: {user}\nDelivered-To: {user}\n".encode() + HAM
    assert only_symbol(rspamd.scan(message, as_addressed(user)))["name"] == "MAILTAILOR_SPAM"
    for recipients in [(), (user, "bob@example.org"), ("a/b@example.org",), (f"a?b#%2F{user}",)]:
        assert only_symbol(rspamd.scan(message, *recipients))["name"] == "MAILTAILOR_HAM"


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
