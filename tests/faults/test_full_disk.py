"""A real file system fills up: a small tmpfs, which only root can mount."""

import os
import subprocess
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest

from mailtailor.errors import Unavailable
from mailtailor.jobs.worker import work_once
from mailtailor.scoring import stored_scores
from mailtailor.scoring.stored_scores import rescore
from mailtailor.store import tasks
from mailtailor.store.database import now
from tests.support.api import MBOX
from tests.support.deployment import MAIL, live_version, versions
from tests.support.fixtures import running_api
from tests.support.made_up import about, mbox, message
from tests.support.postgres import Postgres

pytestmark = pytest.mark.servers


class Disk:
    def __init__(self, folder):
        self.folder, self._ballast = folder, folder / "ballast"

    def fill(self):
        space = os.statvfs(self.folder)
        with self._ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, space.f_bavail * space.f_frsize)

    def free(self):
        self._ballast.unlink()


@pytest.fixture
def disk():
    with tempfile.TemporaryDirectory(prefix="disk-") as folder:  # PostgreSQL's account must get in
        mount = ["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("cannot mount a tmpfs")
        yield Disk(Path(folder))
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def api_on_disk(request, disk):
    with ExitStack() as stack:
        url = None
        if request.param == "postgresql":
            url = stack.enter_context(Postgres(disk.folder)).new_database()
        yield stack.enter_context(running_api(disk.folder, url))


def test_the_databases_disk(api_on_disk, disk, monkeypatch):
    api, more = api_on_disk, about("travel", count=500)
    api.add_public_mail()
    api.upload("alice", MAIL)
    api.train(method="svm")
    acknowledged = {message["id"] for message in api.scores("alice")}
    job = api.ok("POST", "/v1/trainings", json={"method": "nbm"})

    def fill_and_rescore(*arguments):
        disk.fill()
        return rescore(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(stored_scores, "rescore", fill_and_rescore)
        work_once(api.service)
    upload = {"content": mbox(more), "headers": MBOX}
    detail = api.problem(503, "POST", "/v1/users/alice/mailbox", **upload)
    assert "disk is full" in detail or "No space left" in detail
    assert {message["id"] for message in api.scores("alice")} == acknowledged
    # Whole or not at all: PostgreSQL may fit the model into pages that it has in hand.
    assert live_version(api) == versions(api)[0]

    disk.free()
    with api.service.db.writing() as tx:
        tasks.take_back_lapsed(tx, unseen_since=now() + timedelta(days=1))
    assert api.finished(job)["state"] == "succeeded"
    assert api.upload("alice", more)["added"] == 500
    assert (versions(api), live_version(api)) == ([2, 1], 2)


def test_the_disk_of_temporary_files(disk, tmp_path, monkeypatch):
    large = [message("filler " * 200_000)]
    monkeypatch.setattr(tempfile, "tempdir", str(disk.folder))
    with running_api(tmp_path) as api:
        disk.fill()
        for body in ({"content": mbox(large)}, {"files": {"files": mbox(large)}}):
            assert "is full" in api.problem(503, "POST", "/v1/users/alice/mailbox", **body)
        assert api.ok("GET", "/v1/users")["items"] == []
        disk.free()
        assert api.upload("alice", large)["added"] == 1


def test_the_disk_of_a_backup(disk, tmp_path):
    with running_api(tmp_path) as api:
        disk.fill()
        with pytest.raises(Unavailable, match="disk is full"):
            api.service.db.back_up(disk.folder / "copy.db")
    assert not (disk.folder / "copy.db").exists()
