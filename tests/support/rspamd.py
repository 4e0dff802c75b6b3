"""A private Rspamd on loopback that runs our plugin, the checks behind DMARC and one rule."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.programs import PATIENCE_SECONDS, eventually, free_port, listens

SHIPPED = Path(__file__).parents[2] / "integrations" / "rspamd"

# The stock configuration asks block lists and update servers. This one has no such module, and
# its name server is a socket of the test's.
CONFIGURATION = """
options {{
  pidfile = "{root}/rspamd.pid";
  tempdir = "{root}";
  filters = "dkim,regexp";
  url_tld = "{root}/suffixes";
  disable_hyperscan = true;
  task_timeout = {patience}s;
  dns {{
    nameserver = ["127.0.0.1:{dns_port}"];
    fake_records = [
      {{ name = "_dmarc.strict.example"; type = "txt"; replies = ["v=DMARC1; p=reject"]; }},
      {{ name = "_dmarc.lax.example"; type = "txt"; replies = ["v=DMARC1; p=none"]; }},
      {{ name = "strict.example"; type = "txt"; replies = ["v=spf1 ip4:192.0.2.1 -all"]; }},
      {{ name = "lax.example"; type = "txt"; replies = ["v=spf1 ip4:192.0.2.1 -all"]; }},
    ];
  }}
}}
lang_detection {{ languages = "{root}/languages"; }}
logging {{ type = "console"; level = "info"; }}
actions {{ reject = 15; add_header = 6; greylist = 4; }}
worker "normal" {{ bind_socket = "127.0.0.1:{port}"; count = 1; }}
.include(glob=true) "{root}/modules.d/*.conf"
regexp {{ PILLS {{ re = "Subject=/pills/"; score = 7; }} }}
spf {{ enabled = true; }}
dkim {{ enabled = true; }}
dmarc {{ enabled = true; }}
modules {{
  path = "{root}/plugins.d/";
  path = "$PLUGINSDIR/spf.lua";
  path = "$PLUGINSDIR/dmarc.lua";
}}
"""


@dataclass(frozen=True)
class Rspamd:
    root: Path
    port: int

    def scan(self, message, *recipients, **facts):
        """As a mail server asks. Rspamd checks DMARC only if `ip` says that the mail is foreign."""
        facts = {"ip": "127.0.0.1"} | facts
        answer = httpx.post(
            f"http://127.0.0.1:{self.port}/checkv2",
            content=message,
            headers=[*facts.items(), *(("Rcpt", name.encode()) for name in recipients)],
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        )
        return answer.raise_for_status().json()

    def log(self):
        return (self.root / "log").read_text()


@contextmanager
def running_rspamd(override=None, **settings):
    """The plugin's `settings` go into local.d, and those in `override` into override.d."""
    with (
        tempfile.TemporaryDirectory(prefix="rspamd-") as folder,
        socket.socket(type=socket.SOCK_DGRAM) as name_server,
    ):
        name_server.bind(("127.0.0.1", 0))
        rspamd = Rspamd(Path(folder), free_port())
        _prepare(
            rspamd,
            name_server.getsockname()[1],
            {"local.d": settings, "override.d": override or {}},
        )
        command = ["rspamd", "--no-fork", "--insecure", "--config", rspamd.root / "rspamd.conf"]
        command += [f"--var={name}={folder}" for name in ("LOCAL_CONFDIR", "DBDIR", "RUNDIR")]
        with (rspamd.root / "log").open("wb") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        try:
            eventually(lambda: process.poll() is not None or listens(rspamd.port), "Rspamd")
            assert process.poll() is None, rspamd.log()
            yield rspamd
        finally:
            with suppress(ProcessLookupError):  # asked politely, its workers linger for seconds
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _prepare(rspamd, dns_port, settings):
    root = rspamd.root
    for name in ("languages", "local.d", "override.d", "modules.d", "plugins.d"):
        (root / name).mkdir()
    shutil.copy(SHIPPED / "mailtailor.conf", root / "modules.d")
    shutil.copy(SHIPPED / "mailtailor.lua", root / "plugins.d")
    for folder, values in settings.items():
        own = "".join(f"{name} = {json.dumps(value)};\n" for name, value in values.items())
        (root / folder / "mailtailor.conf").write_text(own)
    (root / "suffixes").write_text("example\norg\n")
    (root / "rspamd.conf").write_text(
        CONFIGURATION.format(
            root=root, port=rspamd.port, dns_port=dns_port, patience=PATIENCE_SECONDS
        )
    )
