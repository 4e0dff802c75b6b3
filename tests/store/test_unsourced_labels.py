"""Labels that were stored before they had a source, in a database and in an export."""

import pytest
from alembic import command
from alembic.config import Config
from pydantic_core import to_json
from sqlalchemy import MetaData, insert

from mailtailor.features.reading import read_messages
from mailtailor.store import messages
from mailtailor.store.database import Database, now
from tests.support.letters import ALICE, letter, reason, stored

NOTICE = letter("news@bank.example")
# Each message with its folder, its label and the verdict that a label gave it.
ROWS = {
    "rescued": (NOTICE, "Junk", "ham", "ham"),
    "its copy": (NOTICE + b"again", "INBOX", None, "ham"),
    "phishing": (NOTICE.replace(b"@bank.", b"@thief."), "INBOX", None, "ham"),
    "reported": (letter("a@a.example"), None, "spam", "spam"),
    "junk": (letter("b@b.example", "X-Spam: Yes"), "Junk", "spam", "spam"),
    "sent": (letter(ALICE, to="bob@example.net"), "Sent", "ham", "ham"),
}


def old_rows():
    for mail, folder, label, ruling in ROWS.values():
        row = messages.row_of(*read_messages([mail]))
        yield row | {"folder": folder, "label": label, "ruling": ruling, "added_at": now()}


def from_a_database(make_api, database_url):
    db, config, old = Database(database_url), Config(), MetaData()
    config.set_main_option("script_location", "mailtailor_migrations:.")
    with db.writing() as tx:
        config.attributes["connection"] = tx
        command.upgrade(config, "0001")
        old.reflect(tx)
        user = {"key": "k", "name": ALICE, "space": "mail", "in_pool": True, "created_at": now()}
        counts = {"message_count": 6, "label_count": 4, "last_version": 0}
        tx.execute(insert(old.tables["users"]), user | counts)
        tx.execute(insert(old.tables["user_names"]), {"name": ALICE, "user_id": 1})
        tx.execute(insert(old.tables["messages"]), [row | {"user_id": 1} for row in old_rows()])
    db.close()
    return make_api()


def from_an_export(make_api, database_url):
    user = {"name": ALICE, "aliases": [], "space": "mail", "in_pool": True, "max_ham_lost": None}
    lines = [{"kind": "user", "format": 1} | user]
    lines += [{"kind": "message"} | row for row in old_rows()] + [{"kind": "end", "messages": 6}]
    api = make_api()
    content = b"\n".join(to_json(line, bytes_mode="base64") for line in lines)
    api.ok("POST", f"/v1/users/{ALICE}/import", content=content)
    return api


@pytest.mark.filterwarnings("ignore:.*expression-based index")
@pytest.mark.parametrize("upgraded", [from_a_database, from_an_export])
def test_each_gets_a_source_and_none_is_lost(make_api, database_url, upgraded):
    api = upgraded(make_api, database_url)
    api.add_public_mail()
    api.train(method="svm")

    def labellings():
        found = {name: stored(api, mail) for name, (mail, *_) in ROWS.items()}
        return {name: (m["label"], m["label_source"], m["reason"]) for name, m in found.items()}

    expected = {
        "rescued": ("ham", "person", "label"),
        "its copy": (None, None, "near-copy"),
        "phishing": (None, None, "model"),
        "reported": ("spam", "person", "label"),
        "junk": ("spam", "folder", "label"),
        "sent": ("ham", "sent", "label"),
    }
    assert labellings() == expected
    assert reason(api, letter("news@bank.example")) == "correspondent"

    for mail, folder, *_ in ROWS.values():
        api.upload(ALICE, [mail], folder=folder or "INBOX")
        api.upload(ALICE, [mail], folder="Archive")
    assert labellings() == expected | {"junk": ("spam", "filter", "model")}
    assert reason(api, letter("bob@example.net")) == "correspondent"
