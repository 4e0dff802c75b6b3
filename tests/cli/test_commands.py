"""The commands, as processes, against a real server."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import Commands
from tests.support.made_up import about, mbox, message
from tests.support.programs import eventually, free_port
from tests.support.server import MAILTAILOR, Server

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def trained(server):
    server.cli("import", EXAMPLES / "mailbox.mbox", "--user", "reader")
    assert "succeeded" in server.cli("train", "--user", "reader").stdout
    return server


def test_help_loads_neither_the_learners_nor_the_server():
    command = [sys.executable, "-X", "importtime", MAILTAILOR, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sklearn", "scipy", "fastapi", "sqlalchemy"}


def test_scores_as_table_json_and_csv(trained):
    items = json.loads(trained.cli("scores", "-u", "reader", "--json").stdout)["items"]
    assert [m["score"] for m in items] == sorted((m["score"] for m in items), reverse=True)
    assert items[0]["subject"] in trained.cli("scores", "-u", "reader").stdout
    assert trained.cli("scores", "-u", "reader", "--csv").stdout.count("\n") == len(items) + 1


def test_evaluate_from_a_label_file_and_from_mail(trained):
    labels = ("--labels", EXAMPLES / "labels.csv")
    result = json.loads(trained.cli("evaluate", "-u", "reader", *labels, "--json").stdout)
    assert result["mean"]["personal"]["auc"] > 0.9
    assert result["mean"]["personal"]["ham_lost"] == 0
    mail = ("--spam", EXAMPLES / "spam.eml", "--ham", EXAMPLES / "ham.eml")
    assert "1.000 (1.000-1.000)" in trained.cli("evaluate", "-u", "reader", *mail).stdout


def test_classify_label_and_exit_codes(server, tmp_path):
    mail = about("garden", count=1)[0]
    server.api.upload("corrector", [mail])
    checked = server.cli("classify", "-u", "corrector", "--check", "--json", input=mail)
    server.cli("label", "spam", json.loads(checked.stdout)["items"][0]["id"], "-u", "corrector")
    server.cli("classify", "-u", "corrector", "--check", input=mail, expect=5)

    (tmp_path / "good.eml").write_bytes(mail)
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.7")
    both = server.cli("classify", "-u", "corrector", "--explain", *tmp_path.iterdir(), expect=4)
    assert "(label)" in both.stdout
    assert "PDF" in both.stdout
    assert "good.eml" in server.cli("classify", "-u", "corrector", tmp_path).stdout


def test_a_fallback_is_not_mistaken_for_a_missing_training(server, monkeypatch, capsys, tmp_path):
    commands = Commands(server, monkeypatch, capsys, tmp_path)
    commands.imported(EXAMPLES / "ham.eml")
    whose = ("--user", commands.user)
    asking = [("scores", *whose), ("classify", EXAMPLES / "spam.eml", *whose)]
    assert all("no model yet" in commands.run(*command).err for command in asking)

    commands.run("train", *whose)
    assert all("users models" in commands.run(*command).err for command in asking)
    assert "Too little mail" in commands.run("users", "models", commands.user).out


def test_mail_cannot_steer_the_terminal(server):
    subject = "=?utf-8?q?=1B[2J[red]now[/red]_:fire:?="
    server.api.upload("target", [message("Hello", subject)])
    shown = server.cli("scores", "-u", "target").stdout
    assert "[red]now[/red] :fire:" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (("scores", "-u", "stranger"), 1, "no user 'stranger'"),
        (("train", "--method", "magic"), 1, "no method 'magic'"),
        (("classify", "-u", "a", "missing.eml"), 1, "missing.eml: No such file"),
        (("evaluate", "-u", "a"), 2, "--labels"),
        (("scores", "-u", "a", "--url", f"http://127.0.0.1:{free_port()}"), 3, "mailtailor serve"),
        (("scores", "-u", "a", "--url", "localhost:8725"), 2, "http://"),
        (("evaluate", "-u", "a", "--spam", "1.eml", "2.eml"), 2, "2.eml has no --spam"),
    ],
    ids=["user", "method", "file", "usage", "server", "address", "glob"],
)
def test_failures_are_one_line(server, arguments, code, cause):
    (line,) = server.cli(*arguments, expect=code).stderr.splitlines()
    assert cause in line


def test_moving_and_deleting_a_user(trained, tmp_path):
    (tmp_path / "export").write_text(trained.cli("users", "export", "reader").stdout)
    trained.cli("users", "import", "twin", tmp_path / "export")
    trained.cli("users", "set", "twin", "--alias", "double", "--no-pool")
    trained.cli("users", "rollback", "double", 1)
    assert trained.api.scores("double") == trained.api.scores("reader")
    trained.cli("users", "delete", "twin", input=b"n\n", expect=1)
    assert "twin" in trained.cli("users", "list").stdout
    trained.cli("users", "delete", "twin", "--yes")
    trained.api.problem(404, "GET", "/v1/users/twin")


def test_keys(server):
    made = json.loads(server.cli("keys", "create", "--scope", "classify", "--json").stdout)
    server.cli("classify", "-u", "a", "--key", made["key"], input=message("Hello"))
    server.cli("keys", "revoke", made["id"])
    assert made["id"] not in server.cli("keys", "list").stdout


def test_with_no_settings_commands_find_the_server_and_mail_trains_itself(tmp_path):
    unset = {"api_key": None, "url": None, "auto_train": None}
    with Server(tmp_path, starter=False, quiet_seconds=0.2, **unset) as server:
        for label, topic in (("spam", "offer"), ("ham", "meeting")):
            mail = mbox(about(topic, count=20))
            server.cli("import", "-", "--corpus", "own", "--label", label, input=mail)
        server.cli("import", "-", "--user", "alice", input=mbox(about("garden", count=3)))
        eventually(lambda: "adaptive" in server.cli("users", "models", "alice").stdout)
