"""SMTP to Postfix, spamass-milter, the spamd listener, LMTP to Dovecot, and file.sieve."""

import email
import os
import re

import pytest

from tests.support.deliveries import listed
from tests.support.delivery import HAM, SPAM, as_addressed, contrary_user, labels_of, new_name
from tests.support.postfix import running_postfix
from tests.support.programs import free_port
from tests.support.sieve import dovecot_with_sieve

pytestmark = [
    pytest.mark.servers,
    pytest.mark.skipif(os.geteuid() != 0, reason="Postfix starts only as root"),
]


@pytest.fixture(scope="module")
def dovecot(server):
    with dovecot_with_sieve(server, at_delivery="file.sieve") as running:
        yield running


@pytest.fixture(scope="module")
def bare_postfix(dovecot):
    with running_postfix(dovecot.root / "run/lmtp") as running:
        yield running


@pytest.fixture
def postfix(server, bare_postfix):
    with bare_postfix.milter(re.search(r"listener is on \S+, port (\d+)", server.log())[1]):
        yield bare_postfix


@pytest.fixture
def received(dovecot):
    def only_message(user):
        """Its folder, and the message."""
        [path] = dovecot.maildir(user).glob("**/new/*")
        folder = "Junk" if path.parents[1].name == ".Junk" else "INBOX"
        return folder, email.message_from_bytes(path.read_bytes())

    return only_message


def test_the_recipients_own_verdict_files_the_mail(server, postfix, received):
    user = contrary_user(server.api)
    postfix.send(HAM, as_addressed(user))
    folder, message = received(user)
    assert (folder, message["X-Spam-Flag"]) == ("Junk", "YES")
    assert "tests=MAILTAILOR_SPAM" in message["X-Spam-Status"]
    assert message.get_payload() == email.message_from_bytes(HAM).get_payload()
    [record] = listed(server.api, user)
    assert message["X-Spam-Report"] == f"id={record['id']}; verdict=spam; reason=label"


def test_several_recipients_share_the_mildest_verdict(server, postfix, received):
    first, second, third, fourth, bystander = (contrary_user(server.api) for _ in range(5))
    postfix.send(f"X-Envelope-To: <{bystander}>\n".encode() + HAM, first, second)
    assert [received(user)[0] for user in (first, second)] == ["Junk", "Junk"]
    assert listed(server.api, bystander) == []

    postfix.send(HAM, third, fourth, new_name())
    assert received(third)[0] == "INBOX"
    assert "; verdict=ham; " in received(third)[1]["X-Spam-Report"]
    assert [(r["verdict"], r["flagged"]) for r in listed(server.api, fourth)] == [("spam", False)]


def test_watching_files_nothing(server, postfix, received):
    user = contrary_user(server.api, watch_only=True)
    postfix.send(HAM, user)
    folder, message = received(user)
    assert (folder, message["X-Spam-Flag"]) == ("INBOX", None)
    assert message["X-Spam-Report"].endswith("; verdict=spam; reason=label; watch-only")


def test_a_senders_own_marks_count_for_nothing(postfix, received, user):
    postfix.send(b"X-Spam-Flag: YES\nX-Spam-Status: Yes\n" * 2 + HAM, user)
    folder, message = received(user)
    assert (folder, message["X-Spam-Flag"]) == ("INBOX", None)
    [status] = message.get_all("X-Spam-Status")
    assert status.startswith("No, score=")


def test_mail_past_the_usual_limit_of_spamc_is_scored(server, postfix, received, user):
    server.api.ok("PUT", f"/v1/users/{user}", json={})
    postfix.send(SPAM + b"Click here to claim your money\n" * 20_000, user)
    assert received(user)[0] == "Junk"
    assert labels_of(server.api, user) == [None]


@pytest.mark.parametrize("origin", [{"login": "bob@example.org"}, {"client": "127.0.0.1"}])
def test_outgoing_mail_is_left_alone(postfix, received, user, origin):
    postfix.send(SPAM, user, **origin)
    folder, message = received(user)
    assert (folder, message["X-Spam-Status"]) == ("INBOX", None)


def test_mail_flows_while_the_listener_or_the_milter_is_down(bare_postfix, received):
    first, second = new_name(), new_name()
    with bare_postfix.milter(free_port()):
        bare_postfix.send(SPAM, first)
    bare_postfix.send(SPAM, second)
    for folder, message in map(received, (first, second)):
        assert (folder, message["X-Spam-Status"]) == ("INBOX", None)
        assert message.get_payload() == email.message_from_bytes(SPAM).get_payload()
