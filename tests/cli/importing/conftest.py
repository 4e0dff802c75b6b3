import json

import pytest

from tests.support.dovecot import HOST, PASSWORD, running_dovecot
from tests.support.mail_program import SPECIAL_USE, MailProgram

# All Mail is a plain folder here, which the tests fill as Gmail would.
MORE_FOLDERS = """
auth_mechanisms = plain xoauth2 oauthbearer
namespace inbox {
  mailbox Alles {
    special_use = \\All
  }
}
namespace {
  type = public
  prefix = Team.
  location = maildir:~/team
}
"""


@pytest.fixture(scope="session")
def imap_server():
    with running_dovecot(MORE_FOLDERS, special_use=SPECIAL_USE) as running:
        yield running


@pytest.fixture
def owner(imap_server, commands, monkeypatch):
    """The mail program of the test's user."""
    monkeypatch.setenv("MAILTAILOR_IMAP_PASSWORD", PASSWORD)
    with imap_server.login(commands.user) as client:
        yield MailProgram(client)


@pytest.fixture
def account(imap_server, commands, owner):
    """The arguments that lead a command to the user's account."""
    url = f"imaps://{commands.user}@{HOST}:{imap_server.imaps_port}"
    return url, "--ca-file", imap_server.certificate


@pytest.fixture
def watch(commands, account):
    """Catches up, and gives what it did. The first look, which only takes stock, is done."""

    def look(*options, expect=0):
        arguments = ["watch", *account, "--user", commands.user, "--once", "--json", *options]
        events = map(json.loads, commands.run(*arguments, expect=expect).out.splitlines())
        return [(e["action"], e.get("subject"), e.get("label", e.get("verdict"))) for e in events]

    assert look() == []
    return look
