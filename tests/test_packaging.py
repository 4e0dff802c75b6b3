"""The wheel holds all that the main job needs, away from the source tree."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.server import Server

ROOT = Path(__file__).parents[1]


@pytest.mark.servers
def test_the_wheel_runs_the_main_job_from_another_folder(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    packages = {file.parent.name for file in site.glob("*/py.typed")}
    assert packages == {"mailtailor", "mailtailor_migrations", "tpn2"}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(site))
    where = [sys.executable, "-c", "import mailtailor; print(mailtailor.__file__)"]
    assert subprocess.check_output(where, text=True).startswith(str(site))
    with Server(tmp_path / "data") as server:
        server.cli("import", ROOT / "examples" / "mailbox.mbox", "--user", "alice")
        server.cli("train")
        assert {item["model"] for item in server.api.scores("alice")} == {"personal"}
        assert "mailtailor" in server.api.http.get("/", follow_redirects=True).text
