import json

from tests.support.made_up import message


def test_rules_are_set_imported_listed_and_removed(commands, tmp_path):
    whose = ("--user", commands.user)
    commands.api.upload(commands.user, [message("Lunch?", sender="bob@mail.example.net")])
    commands.run("senders", "deny", "@Example.net", *whose)
    assert "denied" in commands.run("scores", *whose).out

    (listing := tmp_path / "safe.txt").write_text("carol@example.com\nco.uk\n")
    assert "line 2" in commands.run("senders", "import", "allow", listing, *whose, expect=4).err
    commands.run("senders", "remove", "example.net", *whose)
    (rule,) = json.loads(commands.run("senders", "list", "--json", *whose).out)["items"]
    assert (rule["sender"], rule["rule"]) == ("carol@example.com", "allow")
    assert "--site" in commands.run("senders", "list", expect=2).err
