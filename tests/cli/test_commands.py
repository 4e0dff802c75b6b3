"""The commands against a real server: as processes where their streams matter."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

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


def test_scores_as_table_json_and_csv(trained, commands):
    items = json.loads(commands.run("scores", "-u", "reader", "--json").out)["items"]
    assert [m["score"] for m in items] == sorted((m["score"] for m in items), reverse=True)
    assert items[0]["subject"] in commands.run("scores", "-u", "reader").out
    assert commands.run("scores", "-u", "reader", "--csv").out.count("\n") == len(items) + 1


def test_evaluate_from_a_label_file_and_from_mail(trained, commands):
    labels = ("--labels", EXAMPLES / "labels.csv")
    result = json.loads(commands.run("evaluate", "-u", "reader", *labels, "--json").out)
    assert result["mean"]["personal"]["auc"] > 0.9
    assert result["mean"]["personal"]["ham_lost"] == 0
    mail = ("--spam", EXAMPLES / "spam.eml", "--ham", EXAMPLES / "ham.eml")
    assert "1.000 (1.000-1.000)" in commands.run("evaluate", "-u", "reader", *mail).out


def test_classify_label_and_exit_codes(server, commands, tmp_path):
    mail = about("garden", count=1)[0]
    server.api.upload("corrector", [mail])
    checked = server.cli("classify", "-u", "corrector", "--check", "--json", input=mail)
    commands.run("label", "spam", json.loads(checked.stdout)["items"][0]["id"], "-u", "corrector")
    server.cli("classify", "-u", "corrector", "--check", input=mail, expect=5)

    (tmp_path / "good.eml").write_bytes(mail)
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.7")
    both = commands.run("classify", "-u", "corrector", "--explain", *tmp_path.iterdir(), expect=4)
    assert "(label)" in both.out
    assert "PDF" in both.out
    assert "good.eml" in commands.run("classify", "-u", "corrector", tmp_path).out


def test_a_fallback_is_not_mistaken_for_a_missing_training(commands):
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


def test_moving_and_deleting_a_user(trained, commands, tmp_path):
    (tmp_path / "export").write_text(commands.run("users", "export", "reader").out)
    commands.run("users", "import", "twin", tmp_path / "export")
    commands.run("users", "set", "twin", "--alias", "double", "--no-pool")
    commands.run("users", "rollback", "double", 1)
    assert trained.api.scores("double") == trained.api.scores("reader")
    trained.cli("users", "delete", "twin", input=b"n\n", expect=1)
    assert "twin" in commands.run("users", "list").out
    commands.run("users", "delete", "twin", "--yes")
    trained.api.problem(404, "GET", "/v1/users/twin")


def test_keys(server, commands):
    made = json.loads(commands.run("keys", "create", "--scope", "classify", "--json").out)
    server.cli("classify", "-u", "a", "--key", made["key"], input=message("Hello"))
    commands.run("keys", "revoke", made["id"])
    assert made["id"] not in commands.run("keys", "list").out


def test_with_no_settings_commands_find_the_server_and_mail_trains_itself(tmp_path):
    unset = {"api_key": None, "url": None, "auto_train": None}
    with Server(tmp_path, starter=False, quiet_seconds=0.2, **unset) as server:
        for label, topic in (("spam", "offer"), ("ham", "meeting")):
            mail = mbox(about(topic, count=20))
            server.cli("import", "-", "--corpus", "own", "--label", label, input=mail)
        server.cli("import", "-", "--user", "alice", input=mbox(about("garden", count=3)))
        eventually(lambda: server.has_logged('"user": "alice", "version": 1'), "her training")
        assert "adaptive" in server.cli("users", "models", "alice").stdout
