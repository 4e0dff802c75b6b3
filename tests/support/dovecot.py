"""A private Dovecot 2.3 or 2.4 on loopback, with a configuration and certificate of its own."""

import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from imapclient import IMAPClient

from tests.support.programs import PATIENCE_SECONDS

HOST = "127.0.0.1"
PASSWORD = "corréct-horse"

PROGRAM = shutil.which("dovecot") or "/usr/sbin/dovecot"

# What the two versions spell differently.
PREAMBLES = {
    "2.3": """
ssl_cert = <{root}/certificate.pem
ssl_key = <{root}/key.pem
auth_mechanisms = plain xoauth2
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={root}/home/%u allow_all_users=yes
}}
""",
    "2.4": """
dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
ssl_server_cert_file = {root}/certificate.pem
ssl_server_key_file = {root}/key.pem
mail_driver = maildir
mail_path = ~/Maildir
passdb static {{
  password = {password}
}}
userdb static {{
  allow_all_users = yes
  fields {{
    uid = {uid}
    gid = {gid}
    home = {root}/home/%{{user}}
  }}
}}
""",
}
CONFIGURATION = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/dovecot.log
listen = {host}
protocols = imap
default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
auth_failure_delay = 0
mail_fsync = never
mailbox_idle_check_interval = 1s
namespace inbox {{
  inbox = yes
{mailboxes}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {imap_port}
  }}
  inet_listener imaps {{
    port = {imaps_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
MAILBOX = '  mailbox "{name}" {{\n    auto = create\n    special_use = \\{use}\n  }}'
SPECIAL_USE = {"Junk": "Junk", "Sent": "Sent", "Trash": "Trash", "Drafts": "Drafts"}


@dataclass(frozen=True)
class Dovecot:
    """Every user name exists, with `PASSWORD`, so each test can have an account of its own."""

    root: Path
    imap_port: int
    imaps_port: int

    @property
    def configuration(self):
        return self.root / "dovecot.conf"

    @property
    def certificate(self):
        return self.root / "certificate.pem"

    def maildir(self, user):
        return self.root / "home" / user / "Maildir"

    @contextmanager
    def closed(self, user, folder, *parts, mode=0):
        """Take away Dovecot's rights to a folder, or to those parts of it."""
        paths = [self.maildir(user) / f".{folder}" / part for part in parts or ["."]]
        for path in paths:
            path.chmod(mode)
        yield
        for path in paths:
            path.chmod(0o700)

    def log(self):
        return (self.root / "dovecot.log").read_text()

    def login(self, user):
        """The user's mail program."""
        context = ssl.create_default_context(cafile=self.certificate)
        client = IMAPClient(HOST, self.imaps_port, ssl_context=context, timeout=PATIENCE_SECONDS)
        client.plain_login(user, PASSWORD)
        return client


@contextmanager
def running_dovecot(extra="", *, files=None, special_use=SPECIAL_USE):
    """Start Dovecot, and stop it afterwards.

    `extra` is appended to the configuration, so it can override any setting. `files` maps names
    to text; they are written, executable, to a folder that the mail user owns. `@ROOT@` in
    either stands for that folder. `special_use` maps folders to their RFC 6154 use.
    """
    # Not pytest's tmp_path: other users can't enter it, and sockets need short paths.
    with tempfile.TemporaryDirectory(prefix="dovecot-") as folder:
        dovecot = Dovecot(Path(folder), *free_ports(2))
        _prepare(dovecot, extra, files or {}, special_use)
        process = subprocess.Popen([PROGRAM, "-F", "-c", dovecot.configuration])
        try:
            _wait_for_greeting(dovecot, process)
            yield dovecot
        finally:
            process.terminate()
            process.wait(timeout=PATIENCE_SECONDS)


@cache
def version():
    """Such as `2.3`."""
    return subprocess.check_output([PROGRAM, "--version"], text=True)[:3]


def free_ports(count):
    probes = [socket.create_server((HOST, 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def _prepare(dovecot, extra, files, special_use):
    root = dovecot.root
    # Dovecot refuses to handle logins or mail as root.
    as_root = os.geteuid() == 0
    owner = pwd.getpwnam("nobody") if as_root else pwd.getpwuid(os.geteuid())
    configuration = (PREAMBLES[version()] + CONFIGURATION).format(
        root=root,
        host=HOST,
        imap_port=dovecot.imap_port,
        imaps_port=dovecot.imaps_port,
        password=PASSWORD,
        uid=owner.pw_uid,
        gid=owner.pw_gid,
        login_user="dovenull" if as_root else owner.pw_name,
        internal_user="dovecot" if as_root else owner.pw_name,
        internal_group="dovecot" if as_root else grp.getgrgid(owner.pw_gid).gr_name,
        mailboxes="\n".join(MAILBOX.format(name=n, use=use) for n, use in special_use.items()),
    )
    for name, text in {"dovecot.conf": configuration + extra, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.replace("@ROOT@", str(root)), encoding="utf-8")
    (root / "home").mkdir(exist_ok=True)
    for path in [root, *root.rglob("*")]:
        path.chmod(0o755)
        os.chown(path, owner.pw_uid, owner.pw_gid)
    make_certificate = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        f" -subj /CN={HOST} -addext subjectAltName=IP:{HOST} -keyout key.pem -out certificate.pem"
    )
    subprocess.run(make_certificate.split(), cwd=root, check=True, capture_output=True)


def _wait_for_greeting(dovecot, process):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with socket.create_connection((HOST, dovecot.imap_port), timeout=5) as connection:
                if connection.recv(4) == b"* OK":
                    return
        except OSError:
            pass
        time.sleep(0.05)
    log = dovecot.log() if (dovecot.root / "dovecot.log").exists() else "see standard error"
    raise RuntimeError(f"Dovecot did not start: {log}")
