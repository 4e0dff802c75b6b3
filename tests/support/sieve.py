"""Dovecot with our Sieve scripts, installed as docs/dovecot.md says."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import mailtailor
from tests.support.dovecot import running_dovecot, version
from tests.support.programs import PATIENCE_SECONDS

SHIPPED = Path(__file__).parents[2] / "integrations" / "dovecot"

CONFIGURATION = """
protocols = imap lmtp
recipient_delimiter = +
postmaster_address = postmaster@example.org
!include mailtailor/dovecot-{version}.conf
"""
TIMEOUTS = f"""
sieve_filter_exec_timeout = {PATIENCE_SECONDS}s
sieve_pipe_exec_timeout = {PATIENCE_SECONDS}s
"""
SIEVE_SETTINGS = {
    "2.3": f"plugin {{{TIMEOUTS}}}\n",
    "2.4": TIMEOUTS
    + "sieve_script personal {\n  active_path = ~/.dovecot.sieve\n  path = ~/sieve\n}\n",
}
# The mail user may be unable to reach the tests' Python. `filter` needs only the system's.
LAUNCHER = f"""#!/usr/bin/python3
import sys
sys.path.insert(0, "@ROOT@/lib")
sys.argv += ["--timeout", "{PATIENCE_SECONDS}"]
from mailtailor.cli import main
main()
"""
SPECIAL_USE = {"Junk": "Junk", "Tonne": "Trash"}


@contextmanager
def dovecot_with_sieve(server, at_delivery="score.sieve"):
    """With the files that we ship, in which only the two paths of the installation differ."""
    files = {
        f"mailtailor/{path.relative_to(SHIPPED)}": path.read_text()
        .replace("/etc/dovecot", "@ROOT@")
        .replace("/usr/local/bin", "@ROOT@/bin")
        .replace("/score.sieve", f"/{at_delivery}")
        for path in SHIPPED.rglob("*")
        if path.is_file()
    }
    key = server.api.ok("POST", "/v1/keys", json={"scope": "feedback"})["key"]
    files["mailtailor/mailtailor.env"] = f"MAILTAILOR_URL={server.url}\nMAILTAILOR_API_KEY={key}\n"
    files["bin/mailtailor"] = LAUNCHER
    configuration = CONFIGURATION.format(version=version()) + SIEVE_SETTINGS[version()]
    with running_dovecot(configuration, files=files, special_use=SPECIAL_USE) as running:
        shutil.copytree(Path(mailtailor.__file__).parent, running.root / "lib/mailtailor")
        for script in running.root.glob("mailtailor/*.sieve"):
            subprocess.run(["sievec", "-c", running.configuration, script], check=True)
        (running.root / "mailtailor").chmod(0o555)  # as under /etc
        yield running
