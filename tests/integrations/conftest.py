import shutil
import subprocess
from pathlib import Path

import pytest

import mailtailor
from tests.support.delivery import new_name
from tests.support.dovecot import running_dovecot
from tests.support.mail_program import MailProgram
from tests.support.programs import PATIENCE_SECONDS

SHIPPED = Path(__file__).parents[2] / "integrations" / "dovecot"

CONFIGURATION = f"""
protocols = imap lmtp
recipient_delimiter = +
postmaster_address = postmaster@example.org
!include mailtailor/dovecot-2.3.conf
plugin {{
  sieve_filter_exec_timeout = {PATIENCE_SECONDS}s
  sieve_pipe_exec_timeout = {PATIENCE_SECONDS}s
}}
"""
# The mail user may be unable to reach the tests' Python. `filter` needs only the system's.
LAUNCHER = f"""#!/usr/bin/python3
import sys
sys.path.insert(0, "@ROOT@/lib")
sys.argv += ["--timeout", "{PATIENCE_SECONDS}"]
from mailtailor.cli import main
main()
"""
SPECIAL_USE = {"Junk": "Junk", "Tonne": "Trash"}


@pytest.fixture(scope="session")
def dovecot(server):
    """With the files that we ship, in which only the two paths of the installation differ."""
    files = {
        f"mailtailor/{path.relative_to(SHIPPED)}": path.read_text()
        .replace("/etc/dovecot", "@ROOT@")
        .replace("/usr/local/bin", "@ROOT@/bin")
        for path in SHIPPED.rglob("*")
        if path.is_file()
    }
    key = server.api.ok("POST", "/v1/keys", json={"scope": "feedback"})["key"]
    files["mailtailor/mailtailor.env"] = f"MAILTAILOR_URL={server.url}\nMAILTAILOR_API_KEY={key}\n"
    files["bin/mailtailor"] = LAUNCHER
    with running_dovecot(CONFIGURATION, files=files, special_use=SPECIAL_USE) as running:
        shutil.copytree(Path(mailtailor.__file__).parent, running.root / "lib/mailtailor")
        for script in running.root.glob("mailtailor/*.sieve"):
            subprocess.run(["sievec", "-c", running.configuration, script], check=True)
        (running.root / "mailtailor").chmod(0o555)  # as under /etc
        yield running


@pytest.fixture
def user():
    return new_name()


@pytest.fixture
def owner(dovecot, user):
    """The user's mail program."""
    with dovecot.login(user) as client:
        yield MailProgram(client)
