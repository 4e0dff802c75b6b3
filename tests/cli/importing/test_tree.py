import json

from tests.support.containers import letter, write_files


def import_tree(commands, *arguments, expect=0):
    report = json.loads(commands.run("import", *arguments, "--tree", "--json", expect=expect).out)
    return [(row["name"], row["folder"], row["label"]) for row in report["folders"]], report


def test_each_maildir_goes_to_its_user(commands, tmp_path):
    files = {
        "tree.example/ada/cur/1": letter("For Ada"),
        "tree.example/ada/.Junk/cur/2": letter("Pills"),
        "tree.example/spam/cur/3": letter("For the user called spam"),
        "tree.example/empty/cur/.keep": b"",
        "bo@tree.example/Maildir/cur/4": letter("For Bo"),
        "cy.smith/Maildir/cur/5": letter("For Cy"),
        "cy.smith/ada@tree.example/Maildir/cur/6": letter("Planted"),
    }
    rows, _ = import_tree(commands, write_files(tmp_path, files), "--domain", "home.example")
    assert rows == [
        ("bo@tree.example", "INBOX", None),
        ("cy.smith@home.example", "INBOX", None),
        ("ada@tree.example", "Junk", "spam"),
        ("ada@tree.example", "INBOX", None),
        ("spam@tree.example", "INBOX", None),
    ]
    assert commands.stored("label", "ada@tree.example") == {"For Ada": None, "Pills": "spam"}


def test_trouble_with_one_user_does_not_stop_the_others(commands, tmp_path):
    rows = {"content": b"+1 1:1\n", "headers": {"Content-Type": "text/x-svmlight"}}
    commands.api.ok("POST", "/v1/users/tree-a/mailbox", **rows)
    write_files(tmp_path, {f"tree-{name}/Maildir/cur/1": letter(name) for name in "ac"})
    (tmp_path / "tree-b").mkdir()
    (tmp_path / "tree-b/Maildir").symlink_to(tmp_path / "tree-c/Maildir")
    rows, report = import_tree(commands, tmp_path, expect=4)
    assert rows == [("tree-c", "INBOX", None)]
    link, mixed = report["skipped"]
    assert "link" in link["reason"]
    assert "cannot be mixed" in mixed["reason"]


def test_one_users_maildir_is_no_tree(commands, tmp_path):
    write_files(tmp_path, {"cur/1": letter("Hi"), ".Junk/cur/2": letter("Pills")})
    assert "holds no user's Maildir" in commands.run("import", tmp_path, "--tree", expect=1).err


def test_dbox_storage_is_named(commands, tmp_path):
    files = {"ada/sdbox/mailboxes/INBOX/dbox-Mails/u.1": b"2", "b.example/bo/storage/m.1": b"2"}
    _, report = import_tree(commands, write_files(tmp_path, files), expect=1)
    assert [skip["source"] for skip in report["skipped"]] == [
        str(tmp_path / "ada"),
        str(tmp_path / "b.example/bo"),
    ]
    assert all(
        "mdbox format: import the account over IMAP" in s["reason"] for s in report["skipped"]
    )
