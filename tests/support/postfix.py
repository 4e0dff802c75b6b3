"""A private Postfix on loopback, with spamass-milter, both set up by the files that we ship."""

import os
import shlex
import shutil
import signal
import smtplib
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import PATIENCE_SECONDS, eventually, free_port, listens

SHIPPED = Path(__file__).parents[2] / "integrations" / "postfix"

# It looks up no name and has no SMTP client: all that it accepts goes to one LMTP socket.
MAIN = """
compatibility_level = 3.6
queue_directory = {root}/queue
data_directory = {root}/data
maillog_file = {root}/log
maillog_file_prefixes = {root}
myhostname = mx.example.org
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
mydestination =
alias_maps =
smtpd_relay_restrictions = reject_unauth_destination
default_transport = error
relay_transport = error
virtual_mailbox_domains = example.org
virtual_transport = lmtp:unix:{lmtp}
smtpd_authorized_xclient_hosts = 127.0.0.2
in_flow_delay = 0
"""
MASTER = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
"""
QUEUES = "active bounce corrupt defer deferred hold incoming pid private public spamass trace"


@dataclass(frozen=True)
class Postfix:
    root: Path
    port: int

    def send(self, message, *recipients, login=None, client="127.0.0.2"):
        """Returns once every recipient has it."""
        awaited = self.log().count("status=sent") + len(recipients)
        with smtplib.SMTP(
            "127.0.0.1", self.port, "localhost", PATIENCE_SECONDS, (client, 0)
        ) as smtp:
            if login:
                smtp.ehlo()
                assert smtp.docmd("XCLIENT", f"LOGIN={login}")[0] == 220
                smtp.ehlo()
            smtp.sendmail("sender@example.net", recipients, message.replace(b"\n", b"\r\n"))
        eventually(lambda: self.log().count("status=") >= awaited, "the delivery")
        assert self.log().count("status=sent") == awaited, self.log()

    def log(self):
        return (self.root / "log").read_text()

    @contextmanager
    def milter(self, spamd_port):
        _, options = shlex.split((SHIPPED / "spamass-milter").read_text(), comments=True)[0].split(
            "=", 1
        )
        options = options.replace("7830", str(spamd_port)).replace(
            "-t 10", f"-t {PATIENCE_SECONDS}"
        )
        path = self.root / "queue/spamass/spamass.sock"
        command = ["spamass-milter", "-p", path, *options.split()]
        with _running(command, user="postfix"):
            eventually(path.exists, "the milter")
            yield
        path.unlink()


@contextmanager
def running_postfix(lmtp):
    """Needs root. `lmtp` is the path of a socket."""
    with tempfile.TemporaryDirectory(prefix="postfix-") as folder:
        postfix = Postfix(Path(folder), free_port())
        _prepare(postfix, lmtp)
        programs = subprocess.check_output(["postconf", "-dh", "daemon_directory"], text=True)
        with _running([f"{programs.strip()}/master", "-c", folder, "-d"]) as master:
            eventually(lambda: master.poll() is not None or listens(postfix.port), "Postfix")
            assert master.poll() is None, postfix.log()
            yield postfix


@contextmanager
def _running(command, **options):
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _prepare(postfix, lmtp):
    root = postfix.root
    root.chmod(0o755)
    for name in ["data", *(f"queue/{queue}" for queue in QUEUES.split())]:
        (root / name).mkdir(parents=True)
        shutil.chown(root / name, "postfix")
    (root / "log").touch()
    shipped = (SHIPPED / "main.cf").read_text()
    for name, text in [
        ("main.cf", MAIN.format(root=root, lmtp=lmtp) + shipped),
        ("master.cf", MASTER.format(port=postfix.port)),
    ]:
        (root / name).write_text(text)
        os.utime(root / name, (0, 0))  # Postfix waits for a fresh file to settle
