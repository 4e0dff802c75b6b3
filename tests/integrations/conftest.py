import pytest

from tests.support.delivery import new_name
from tests.support.mail_program import MailProgram
from tests.support.sieve import dovecot_with_sieve


@pytest.fixture(scope="session")
def dovecot(server):
    with dovecot_with_sieve(server) as running:
        yield running


@pytest.fixture
def user():
    return new_name()


@pytest.fixture
def owner(dovecot, user):
    """The user's mail program."""
    with dovecot.login(user) as client:
        yield MailProgram(client)
