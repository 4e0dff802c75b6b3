import pytest

from mailtailor.cli.importing import accounts
from mailtailor.imap import account as account_module
from tests.support.containers import letter
from tests.support.dovecot import HOST, PASSWORD, free_ports, running_dovecot
from tests.support.mail_program import JUNK, SENT, TRASH

pytestmark = pytest.mark.servers


def totals(report):
    return report["added"], report["duplicates"]


def test_special_uses_give_labels_and_the_account_stays_as_it_was(commands, owner, account):
    folders = ["INBOX", JUNK, SENT, TRASH, f"{TRASH}.Spam", "Skizzen", "Listen.Büro", "Team.Spam"]
    for number, folder in enumerate(folders):
        owner.put(folder, letter(number))
    owner.put(JUNK, letter("Moved away"), flags=[r"\Deleted"])
    before = [owner.flags(folder) for folder in folders]

    commands.imported(*account)

    assert commands.stored("label") == {"1": "spam", "2": "ham"} | dict.fromkeys("0346")
    assert commands.stored("folder")["6"] == "Listen/Büro"
    assert [owner.flags(folder) for folder in folders] == before
    assert before[0] == {"0": {rb"\Recent"}}
    assert PASSWORD.encode() not in (commands.folder / "imap.db").read_bytes()


def test_only_new_uids_are_read(commands, owner, account):
    owner.put("Work", letter("One"), letter("Two"))
    assert totals(commands.imported(*account)) == (2, 0)
    assert totals(commands.imported(*account)) == (0, 0)
    owner.put("Work", letter("Three"))
    assert totals(commands.imported(*account)) == (1, 0)
    assert totals(commands.imported(*account, "--rescan")) == (0, 3)

    owner.client.delete_folder("Work")
    owner.put("Work", letter("Same UID, new UIDVALIDITY"))
    assert totals(commands.imported(*account)) == (1, 0)


def test_an_import_resumes_after_the_last_stored_batch(commands, owner, account, monkeypatch):
    owner.put("INBOX", *map(letter, range(5)))
    monkeypatch.setattr(accounts, "BATCH_MESSAGES", 2)
    send = accounts._Import._send

    def send_until_interrupted(self, folder, uids):
        if 3 in uids:
            raise KeyboardInterrupt
        return send(self, folder, uids)

    with monkeypatch.context() as patch:
        patch.setattr(accounts._Import, "_send", send_until_interrupted)
        assert totals(commands.imported(*account, expect=130)) == (2, 0)
    assert totals(commands.imported(*account)) == (3, 0)


def test_a_large_folder_is_read_in_parts(commands, owner, account, monkeypatch):
    for name, size in {"SEARCH_MESSAGES": 2, "FETCH_MESSAGES": 3, "FETCH_BYTES": 300}.items():
        monkeypatch.setattr(account_module, name, size)
    monkeypatch.setenv("MAILTAILOR_MAX_MESSAGE_SIZE", "1000")
    owner.put("INBOX", letter("Big", "x" * 1000), *map(letter, range(7)))
    report = commands.imported(*account, expect=4)
    assert totals(report) == (7, 0)
    assert [skip["source"] for skip in report["skipped"]] == ["INBOX, UID 1"]


def test_a_folder_that_cannot_be_opened_is_reported(commands, owner, account, imap_server):
    owner.put("Closed", letter("Secret"))
    owner.put("Open", letter("Lunch"))
    with imap_server.closed(commands.user, "Closed"):
        report = commands.imported(*account, expect=4)
    assert totals(report) == (1, 0)
    assert [skip["source"] for skip in report["skipped"]] == ["Closed"]


def test_one_folder_and_extra_names(commands, owner, account):
    url, *trust = account
    owner.put("INBOX", letter("Lunch"))
    owner.put("Alt.Quarantäne", letter("Pills"))
    commands.imported(f"{url}/Alt/Quarant%C3%A4ne", *trust, "--spam-folder", "Alt.Quarantäne")
    assert commands.stored("label") == {"Pills": "spam"}
    printed = commands.run("import", f"{url}/Nowhere", *trust, "-u", commands.user, expect=1)
    assert "no folder Nowhere; it has" in printed.err


def test_starttls_and_a_token_from_a_file(commands, owner, imap_server, tmp_path, monkeypatch):
    monkeypatch.delenv("MAILTAILOR_IMAP_PASSWORD")
    (tmp_path / "token").write_text(f"{PASSWORD}\r\n", encoding="utf-8-sig")
    owner.put("INBOX", letter("Lunch"))
    url = f"imap://{commands.user}@{HOST}:{imap_server.imap_port}"
    options = ["--ca-file", imap_server.certificate, "--password-file", tmp_path / "token"]
    assert totals(commands.imported(url, *options, "--oauth")) == (1, 0)
    logins = [
        line
        for line in imap_server.log().splitlines()
        if f"<{commands.user}>, method=XOAUTH2" in line
    ]
    assert [", TLS," in line for line in logins] == [True]


def test_failures_name_their_cause(commands, imap_server, account, monkeypatch):
    url, *trust = account

    def failure(*arguments, expect=1):
        return commands.run("import", *arguments, "--user", commands.user, expect=expect).err

    assert "is not trusted" in failure(url)
    assert "is not trusted" in failure(f"imap://ada@{HOST}:{imap_server.imap_port}")
    assert "Hostname mismatch" in failure(url.replace(HOST, "localhost"), *trust)
    assert "use imap://" in failure(f"imaps://ada@{HOST}:{imap_server.imap_port}", *trust)
    assert "refused" in failure(f"imaps://ada@{HOST}:{free_ports(1)[0]}", expect=3)
    monkeypatch.setenv("MAILTAILOR_IMAP_PASSWORD", "wrong")
    assert "refused the login" in failure(*account)


def test_no_password_is_sent_without_tls(commands, monkeypatch):
    monkeypatch.setenv("MAILTAILOR_IMAP_PASSWORD", PASSWORD)
    with running_dovecot("ssl = no\n") as plain:
        url = f"imap://ada@{HOST}:{plain.imap_port}"
        assert "no STARTTLS" in commands.run("import", url, "-u", commands.user, expect=1).err
        assert "user=<ada>" not in plain.log()
