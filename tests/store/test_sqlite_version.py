import sqlite3

import pytest

from mailtailor.cli import main


def test_an_old_sqlite_is_refused_before_anything_is_stored(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    monkeypatch.setattr("sys.argv", ["mailtailor", "migrate"])
    monkeypatch.setenv("MAILTAILOR_DATA_DIR", str(tmp_path))
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 1
    printed = " ".join(capsys.readouterr().err.split())
    assert "has SQLite 3.34.1, and mailtailor needs 3.35 or later" in printed
    assert not (tmp_path / "mailtailor.db").exists()


def test_the_oldest_sqlite_that_will_do_is_accepted(monkeypatch, make_api):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 0))
    assert make_api().ok("GET", "/v1/users")["items"] == []
