import subprocess
from pathlib import Path

import pytest

from mailtailor.settings import Settings
from tests.support.server import MAILTAILOR

UNIT = Path(__file__).parents[2] / "integrations/systemd/mailtailor.service"


@pytest.mark.servers
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/usr/local/bin/mailtailor", MAILTAILOR))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert UNIT.name not in done.stderr  # a misspelt setting is only a warning


def test_the_unit_waits_for_requests_and_then_workers_to_drain():
    settings = dict(line.partition("=")[::2] for line in UNIT.read_text().splitlines())
    assert int(settings["TimeoutStopSec"]) > 2 * Settings().drain_seconds
