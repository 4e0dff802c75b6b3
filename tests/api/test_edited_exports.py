"""An export with any one field edited is refused, or gives a user who works like any other."""

import json
import re
from base64 import urlsafe_b64encode
from copy import deepcopy

import pytest

from tests.support.console import signed_in
from tests.support.made_up import about, mbox

MAIL = about("garden", count=3) + about("offer", count=3)
ANN = "/v1/users/ann"
LISTINGS = ("", "/scores?sort=date&format=csv", "/models", "/senders", "/deliveries", "/export")
CONTROL = re.compile(r"[\x1b\x9b]|\\u001b")
DATES = ["9999-12-31T23:59:59-12:00", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z"]
# One feature that occurs no time, and one with more namespaces than features.
WORDS = [b"\1\1\0\0\0abcd\0", b"\1\1\0\0\0abcd\1\1\1", b"\1\0\0\0\0\1"]


def edits_of(name, value):
    if name.endswith(("_at", "date")):
        return DATES
    if name == "words":
        return [urlsafe_b64encode(words).decode() for words in WORDS]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [-1, 10**400, float("nan"), "1"]
    return ["\x1b[2J\x9b", None] if value is not None else ["\x1b[2J\x9b", 1e308]


def edited(value, name=""):
    """Each copy of a JSON value with one edit, and the way to that."""
    if isinstance(value, dict | list) and value:
        for key in value if isinstance(value, dict) else [0]:
            for way, part in edited(value[key], str(key)):
                copy = deepcopy(value)
                copy[key] = part
                yield (key, *way), copy
    else:
        yield from (((edit,), edit) for edit in edits_of(name, value))


@pytest.fixture
def lines(api):
    api.send("/v1/corpora/public/messages", about("offer", count=10), label="spam")
    api.send("/v1/corpora/public/messages", about("garden", count=10), label="ham")
    api.upload("ann", MAIL[1:], folder="Inbox")
    api.train(method="tpn2")
    api.ok("PUT", f"{ANN}/senders/example.org", json={"rule": "allow"})
    api.send(f"{ANN}/deliveries", MAIL[:1])
    api.ok("PUT", f"{ANN}/messages/{api.scores('ann')[0]['id']}/label", json={"label": "spam"})
    return [json.loads(line) for line in api.http.get(f"{ANN}/export").content.splitlines()]


def test_no_edit_gives_a_crash_or_a_control_character(api, lines):
    console, kinds, faults, statuses = signed_in(api), [line["kind"] for line in lines], [], set()
    api.ok("DELETE", ANN)
    for number in map(kinds.index, dict.fromkeys(kinds)):
        for way, line in edited(lines[number]):
            export = "\n".join(map(json.dumps, [*lines[:number], line, *lines[number + 1 :]]))
            imported = api.http.post(f"{ANN}/import", content=export)
            statuses.add(imported.status_code)
            if imported.is_success:
                answers = [api.http.get(ANN + listing) for listing in LISTINGS]
                answers.append(api.http.post(f"{ANN}/classify?explain=1", content=mbox(MAIL[:1])))
                answers += [console.get(f"/users/ann{page}") for page in ("", "/models")]
                failed = [a for a in answers if not a.is_success or CONTROL.search(a.text)]
                faults += [(kinds[number], way, a.url.path, a.status_code) for a in failed]
                api.ok("DELETE", ANN)
            elif imported.status_code != 422:
                faults.append((kinds[number], way, "import", imported.status_code))
    assert faults == []
    assert statuses == {201, 422}
