import json
import subprocess

from tests.support.delivery import HAM, SPAM
from tests.support.server import MAILTAILOR


def test_from_watching_to_a_rescue(commands):
    whose = ("--user", commands.user)

    def filtered(message):
        command = [MAILTAILOR, "filter", "--deliver", "--timeout=60", *whose]
        return subprocess.run(command, input=message, capture_output=True, check=True).stdout

    commands.run("users", "add", commands.user, "--watch-only", "on")
    commands.api.ok("PUT", f"/v1/users/{commands.user}/senders/a.example", json={"rule": "deny"})
    assert "No mail was delivered" in commands.run("report", *whose).out
    mail = b"X-Spam-Status: No\nFrom: bo@a.example\nSubject: [red]Hi\nMessage-ID: <1@a>\n\nHello\n"
    trace, rest = filtered(b"X-Spam-Mailtailor: forged\n" + mail).split(b"\n", 1)
    assert rest == mail
    (record,) = json.loads(commands.run("deliveries", "<1@a>", "--json", *whose).out)["items"]
    expected = f"X-Spam-Mailtailor: id={record['id']}; verdict=spam; reason=denied; watch-only"
    assert trace.decode() == expected
    assert "spam, not flagged" in commands.run("deliveries", "[red]Hi").out
    assert "no wanted mail was delivered and 100.00%" in commands.run("report", *whose).out

    commands.run("users", "set", commands.user, "--watch-only", "site")
    assert b"X-Spam-Flag: YES" in filtered(mail)
    assert "1 of the 2 verdicts of spam were not flagged" in commands.run("report", *whose).err
    commands.run("label", "ham", record["id"], *whose)
    assert "100.00% of wanted mail was called spam" in commands.run("report", *whose).out
    assert commands.user in commands.run("report").out


def test_an_empty_maildir_makes_a_user(commands, tmp_path):
    for home in ("one", "tree/newcomer@empty.example"):
        (tmp_path / home / "cur").mkdir(parents=True)
    commands.imported(tmp_path / "one")
    commands.run("import", "--tree", tmp_path / "tree")
    assert commands.stored("id") == commands.stored("id", "newcomer@empty.example") == {}


def test_wanted_mail_alone_gives_the_share_lost(commands, tmp_path):
    commands.run("users", "add", commands.user)
    (wanted := tmp_path / "wanted").mkdir()
    for name, message in (("a.eml", HAM), ("b.eml", SPAM)):
        (wanted / name).write_bytes(message)
    page = tmp_path / "page.html"
    printed = commands.run("evaluate", "--user", commands.user, "--ham", wanted, "--report", page)
    assert "would lose 50.00% of this wanted mail (95%: 1.26% to 98.74%)" in printed.out
    assert "50.00%" in page.read_text()
