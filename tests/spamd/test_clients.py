"""`serve --spamd-port`, as Debian's spamc and as other programs talk to it."""

import re
import socket
import subprocess
import zlib

import pytest

from tests.support.delivery import (
    HAM,
    SPAM,
    as_addressed,
    contrary_user,
    labels_of,
    new_name,
    without_stamp,
)
from tests.support.programs import PATIENCE_SECONDS
from tests.support.server import Server

# What Exim's `spam` condition hands to sscanf.
EXIM_READS = re.compile(
    rb"SPAMD/\S{1,7} 0 EX_OK\r\nSpam: \S+ ; (-?[\d.]+) / ([\d.]+)\r\n\r\n(.+)", re.S
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spamd")
    with Server(folder, "--spamd-port", 0, "--spamd-tell", max_message_size="1MB") as running:
        yield running


@pytest.fixture(scope="module")
def port(server):
    """On loopback, though no host was asked for."""
    return int(re.search(r"spamd listener is on 127\.0\.0\.1, port (\d+)", server.log())[1])


@pytest.fixture
def spamc(port):
    def run(*options, message=b"", user="nobody", expect=0):
        # Without -x, spamc hides every failure by passing the message on.
        command = ["spamc", "-x", "-l", "-d", "127.0.0.1", "-p", str(port), "-u", user, *options]
        done = subprocess.run(command, input=message, capture_output=True, timeout=PATIENCE_SECONDS)
        assert done.returncode == expect, done
        return done.stdout

    return run


@pytest.fixture
def ask(port):
    """A client that never closes its side."""

    def run(line, body, *fields):
        head = "\r\n".join([line, *fields, f"Content-length: {len(body)}", "", ""])
        with socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as connection:
            connection.sendall(head.encode() + body)
            return connection.makefile("rb").read()

    return run


@pytest.mark.servers
class TestSpamc:
    def test_ping(self, spamc):
        assert spamc("-K").strip() == b"SPAMD/1.5 0"

    def test_check(self, spamc):
        assert float(spamc("-c", message=SPAM, expect=1).removesuffix(b"/5.0\n")) >= 5
        assert float(spamc("-c", message=HAM).removesuffix(b"/5.0\n")) < 5

    def test_symbols(self, spamc):
        assert spamc("-y", message=SPAM).strip() == b"MAILTAILOR_SPAM"
        assert spamc("-y", message=HAM).strip() == b"MAILTAILOR_HAM"

    def test_reports(self, spamc):
        assert b"verdict is ham (base model)" in spamc("-R", message=HAM)
        assert b"verdict is spam (base model)" in spamc("-r", message=SPAM)
        assert spamc("-r", message=HAM) == b""

    @pytest.mark.parametrize("options", [(), ("--headers",)], ids=["process", "headers"])
    @pytest.mark.parametrize("end", [b"\n", b"\r\n"])
    def test_the_message_comes_back_whole(self, spamc, options, end):
        message = (SPAM + b"\n\xff\n" + b"Click here\n" * 20_000).replace(b"\n", end)
        stamped = spamc(*options, message=b"X-Spam-Status: No" + end + message)
        assert without_stamp(stamped) == message
        assert b"X-Spam-Flag: YES" + end in stamped
        assert stamped.count(b"X-Spam-Status") == 1

    def test_tell(self, spamc, server):
        user = new_name()
        for kind, changes, label in [
            ("spam", True, "spam"),
            ("spam", False, "spam"),
            ("ham", True, "ham"),
            ("forget", True, None),
            ("forget", False, None),
        ]:
            said = spamc("-L", kind, message=HAM, user=as_addressed(user))
            assert (b"successfully" if changes else b"already") in said
            assert labels_of(server.api, user) == [label]

    def test_a_stamped_message_is_the_same_message(self, spamc, server):
        user = new_name()
        spamc("-L", "ham", message=spamc(message=SPAM), user=user)
        assert spamc("-y", message=SPAM, user=user).strip() == b"MAILTAILOR_HAM"
        assert b"already" in spamc("-L", "ham", message=SPAM, user=user)

    def test_a_message_past_the_limit_passes_unchanged(self, port):
        message = SPAM + b"Click here\n" * 100_000
        command = ["spamc", "-d", "127.0.0.1", "-p", str(port), "-s", "2000000"]
        assert subprocess.check_output(command, input=message) == message


@pytest.mark.parametrize("name", ["Nobody", "default", "debian-spamd", "X-Envelope-To"])
def test_no_label_is_set_for_a_name_that_stands_for_anyone(ask, name):
    fields = "Set: local", "Message-class: spam", f"User: {name}"
    assert ask("TELL SPAMC/1.5", HAM, *fields).startswith(b"SPAMD/1.0 67 ")


def test_exims_recipients_get_the_mildest_of_their_verdicts(ask, server):
    def is_spam(*recipients):
        envelope = (
            f"From MAILER-DAEMON Mon Apr 13 09:00:00 2026\nX-Envelope-To: {', '.join(recipients)}\n"
        )
        message = f"{envelope}X-Envelope-To: written-by-the-sender@example.org\n".encode() + HAM
        return b"Spam: True" in ask("REPORT SPAMC/1.2", message, "User: X-Envelope-To")

    first, second = contrary_user(server.api), contrary_user(server.api)
    assert is_spam(first, as_addressed(second))
    assert not is_spam(first, new_name(), second)
    assert not is_spam(*[first] * 1001)
    assert not is_spam()


def test_exims_request(ask):
    message = (
        b"From MAILER-DAEMON Mon Apr 13 09:00:00 2026\nX-Envelope-From: <a@b.example>\n" + SPAM
    )
    reply = ask("REPORT SPAMC/1.2", message, "User: nobody")
    points, required, report = EXIM_READS.fullmatch(reply).groups()
    assert float(points) >= float(required) == 5
    assert b"MAILTAILOR_SPAM" in report


def test_older_clients_of_process(ask):
    head, message = ask("PROCESS SPAMC/1.2", HAM).split(b"\r\n\r\n", 1)
    assert head == b"SPAMD/1.1 0 EX_OK\r\nContent-length: %d" % len(message)
    assert ask("PROCESS SPAMC/1.1", HAM) == b"SPAMD/1.0 0 EX_OK\r\n" + message


def test_a_compressed_message(ask):
    plain = ask("PROCESS SPAMC/1.5", SPAM)
    assert b"X-Spam-Flag: YES" in plain
    assert ask("PROCESS SPAMC/1.5", zlib.compress(SPAM), "Compress: zlib") == plain


def test_names(ask, server):
    user = contrary_user(server.api)
    assert b"Spam: True" in ask("CHECK SPAMC/1.5", HAM, f"User: {as_addressed(user)}")
    for stranger in ["nobody", "", "a/b", "x" * 300]:
        assert b"is ham (base model)" in ask("REPORT SPAMC/1.5", HAM, f"User: {stranger}")
    server.api.problem(404, "GET", "/v1/users/nobody")


@pytest.mark.parametrize("message", [b"", b"%PDF-1.7", b"+1 3:1 7:2\n", b"\x1f\x8b", b"Just text"])
def test_what_is_no_mail_gets_no_points_rather_than_an_error(ask, message):
    points, _, report = EXIM_READS.fullmatch(ask("REPORT SPAMC/1.2", message)).groups()
    assert points == b"0.0"
    assert b"MAILTAILOR_UNREADABLE" in report


@pytest.mark.parametrize(
    "fields",
    [
        ["Set: local", "Message-class: spam"],
        ["User: ada", "Set: local"],
        ["User: ada", "Set: local", "Remove: local", "Message-class: spam"],
    ],
)
def test_an_unclear_tell_is_refused(ask, fields):
    assert ask("TELL SPAMC/1.5", HAM, *fields).startswith(b"SPAMD/1.0 76 ")


def test_no_outside_report_is_claimed(ask):
    fields = f"User: {new_name()}", "Set: local,remote", "Message-class: spam"
    assert ask("TELL SPAMC/1.5", SPAM, *fields) == b"SPAMD/1.1 0 EX_OK\r\nDidSet: local\r\n\r\n"
