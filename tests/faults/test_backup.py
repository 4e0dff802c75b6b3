"""The steps of docs/operations.md, taken while the service is in use."""

import shutil
import stat
import subprocess
import sys
from datetime import timedelta

import pytest

from mailtailor.cli import main
from mailtailor.store import tasks, users
from mailtailor.store.database import now
from tests.support.deployment import MAIL, live_version
from tests.support.fixtures import running_api
from tests.support.postgres import program


@pytest.fixture
def back_up(monkeypatch, capsys):
    """`mailtailor backup`: its exit code, and what it said."""

    def run(url, file):
        monkeypatch.setenv("MAILTAILOR_DATABASE_URL", url)
        monkeypatch.setattr(sys, "argv", ["mailtailor", "backup", str(file)])
        monkeypatch.setattr("mailtailor.logs.start_logging", lambda _: None)  # pytest's stays
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, " ".join(capsys.readouterr().err.split())

    return run


@pytest.fixture
def restored_copy(request, database_url, back_up, tmp_path):
    """Backs the database up, restores it elsewhere, and returns the address of that."""

    def of_sqlite():
        assert back_up(database_url, tmp_path / "backup.db")[0] == 0
        assert stat.S_IMODE((tmp_path / "backup.db").stat().st_mode) == 0o600
        return f"sqlite:///{shutil.copy(tmp_path / 'backup.db', tmp_path / 'restored.db')}"

    def of_postgresql():
        dump, url = tmp_path / "backup.dump", request.getfixturevalue("postgres").new_database()
        save = [program("pg_dump"), "--format=custom", "--file", dump, database_url]
        subprocess.run(save, check=True)
        load = [program("pg_restore"), "--single-transaction", "--no-owner", "--dbname", url, dump]
        subprocess.run(load, check=True)
        return url

    return of_sqlite if database_url.startswith("sqlite") else of_postgresql


def test_a_restored_service_carries_on_where_the_backup_was_made(api, restored_copy, tmp_path):
    def everything(api):
        paths = ("users", "corpora", "keys", "jobs", "users/alice/models", "users/alice/messages")
        return [api.ok("GET", f"/v1/{path}") for path in paths], api.classify("alice", MAIL)

    api.add_public_mail()
    api.upload("alice", MAIL)
    api.upload("alice", MAIL[:1], label="spam")
    api.train(method="nbm")
    alices_key = api.new_key("user", "alice")
    job = api.ok("POST", "/v1/trainings", json={"method": "svm"})
    with api.service.db.writing() as tx:
        assert tasks.claim(tx)
    before = everything(api)
    with api.service.db.writing() as under_way:
        users.add(under_way, "bob", "mail")
        url = restored_copy()

    with running_api(tmp_path, url) as restored:
        assert everything(restored) == before
        restored.ok("GET", "/v1/users/alice", headers=alices_key)
        with restored.service.db.writing() as tx:
            tasks.take_back_lapsed(tx, unseen_since=now() + timedelta(days=1))
        assert restored.finished(job)["state"] == "succeeded"
        restored.upload("carol", MAIL)
        restored.train(method="nbm")
        assert (live_version(restored, "alice"), live_version(restored, "carol")) == (3, 1)


def test_a_backup_replaces_no_file(back_up, tmp_path):
    url, file = f"sqlite:///{tmp_path / 'mailtailor.db'}", tmp_path / "yesterday.db"
    file.write_text("yesterday's")
    with running_api(tmp_path, url):
        code, said = back_up(url, file)
    assert (code, file.read_text()) == (1, "yesterday's")
    assert "File exists" in said


@pytest.mark.parametrize(
    ("url", "cause"),
    [("sqlite:///{}/typo.db", "no database at"), ("postgresql:///mail?host={}", "pg_dump")],
)
def test_what_cannot_be_backed_up_leaves_no_file(back_up, tmp_path, url, cause):
    code, said = back_up(url.format(tmp_path), tmp_path / "backup.db")
    assert (code, list(tmp_path.iterdir())) == (1, [])
    assert cause in said
