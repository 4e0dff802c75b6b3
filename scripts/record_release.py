"""Record this version's interface, databases and exports in tests/releases/VERSION.

Run it once, at the commit that is released, with PostgreSQL installed:

    python -m scripts.record_release FOLDER

FOLDER has odd messages (.eml) and archives (.zip) to store as well, such as the `mail/cases` of
the release before. First extend `fill` with whatever the release has learned to store.
"""

import argparse
import ast
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tpn2
from mailtailor import __version__
from tests.releases import answers, interface
from tests.releases.recordings import Recording, kind_of
from tests.support.api import Api
from tests.support.containers import letter, zip_of
from tests.support.fixtures import running_api
from tests.support.made_up import about, mbox
from tests.support.postgres import Postgres

Json = dict[str, Any]

EXAMPLES = Path(__file__).parents[1] / "examples"
MEDIA_TYPES = {
    ".eml": "message/rfc822",
    ".mbox": "application/mbox",
    ".svm": "text/x-svmlight",
    ".zip": "application/octet-stream",
}
ALICE, BOB, CAROL, VECTORS = (f"/v1/users/{name}" for name in ("alice", "bob", "carol", "vectors"))
KEY_TRIALS = [
    "GET /v1/keys",
    "GET /metrics",
    f"GET {ALICE}/messages",
    f"GET {BOB}/messages",
    f"POST {ALICE}/classify",
    f"POST {BOB}/classify",
]


def main() -> None:
    parser = argparse.ArgumentParser(description="Record this version for the tests of later ones.")
    parser.add_argument("cases", type=Path, help="A folder of .eml and .zip files.")
    cases, release = parser.parse_args().cases, Recording(__version__)
    if release.folder.exists():
        parser.error(f"{release} is recorded already, and a recording never changes")
    requests = write_mail(release, cases)
    with Postgres() as postgres, TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("postgresql", "sqlite", "exports")]
        for folder in folders:
            folder.mkdir()
        record_database(release, requests, folders[0], postgres.new_database())
        exports = record_database(release, requests, folders[1], f"sqlite:///{folders[1]}/db")
        with running_api(folders[2]) as api:
            record_exports(release, requests, api, exports)
            record_interface(release, api)
    release.write_json("requests.json", requests)


def write_mail(release: Recording, cases: Path) -> Json:
    """The mail is kept, since the helpers that make it up may change."""

    def request(path: str, name: str, content: bytes) -> Json:
        release.write(f"mail/{name}", content)
        return {"path": path, "file": f"mail/{name}", "type": MEDIA_TYPES[Path(name).suffix]}

    def mixed(count: int, seed: int) -> bytes:
        spam = about("offer", "casino", count=count, seed=seed)
        return mbox(spam + about("meeting", "garden", count=count, seed=seed))

    public, numbers = "/v1/corpora/public/messages", "/v1/corpora/numbers/messages"
    folders = {
        "Inbox.mbox": mbox([letter("Lunch"), letter("Grüße", "Schöne Grüße aus Köln.")]),
        "Junk.mbox": mbox(about("casino", count=3)),
        "Sent.mbox": mbox(about("garden", count=3)),
    }
    uploads = [
        request(f"{public}?label=spam", "spam.mbox", mbox(about("offer", count=30))),
        request(f"{public}?label=ham", "ham.mbox", mbox(about("meeting", count=30))),
        request(f"{ALICE}/mailbox", "alice.mbox", mixed(15, seed=1)),
        request(f"{ALICE}/mailbox", "folders.zip", zip_of(folders)),
        request(f"{BOB}/mailbox?folder=INBOX", "bob.mbox", mixed(12, seed=2)),
        request(f"{BOB}/mailbox?label=ham", "bob-ham.mbox", mbox(about("choir", count=2))),
        request(numbers, "numbers.svm", svmlight(40, seed=1, labelled=True)),
        request(f"{VECTORS}/mailbox", "vectors.svm", svmlight(30, seed=2, labelled=False)),
    ]
    for file in sorted([*cases.glob("*.eml"), *cases.glob("*.zip")]):
        uploads.append(request(f"{CAROL}/mailbox", f"cases/{file.name}", file.read_bytes()))
    classify = [
        request(f"{ALICE}/classify", "new.mbox", mixed(3, seed=3)),
        request(f"{BOB}/classify", "new.mbox", mixed(3, seed=3)),
        request(f"{VECTORS}/classify", "new.svm", svmlight(4, seed=3, labelled=False)),
    ]
    rollbacks = [f"{user}/models/1/activate" for user in (ALICE, BOB, VECTORS)]
    return {"uploads": uploads, "classify": classify, "rollbacks": rollbacks}


def svmlight(count: int, seed: int, *, labelled: bool) -> bytes:
    chance, lines = random.Random(seed), []
    for sign in [1, -1] * (count // 2):
        features = sorted(chance.sample(range(1, 40) if sign > 0 else range(30, 70), 12))
        pairs = " ".join(f"{feature}:{chance.randint(1, 3)}" for feature in features)
        lines.append(f"{sign if labelled else 0} {pairs}\n")
    return "".join(lines).encode()


def fill(api: Api, release: Recording, requests: Json) -> None:
    for request in requests["uploads"]:
        receipt = answers.post(api, release, request)
        if receipt["skipped"]:  # a later release may rightly add it
            raise SystemExit(f"Leave out {request['file']}, which this release doesn't read.")
    api.train(users=["alice", "bob", "vectors"])
    aliases = ["alice@example.org", "a.smith@example.org"]
    api.ok("PATCH", ALICE, json={"aliases": aliases, "max_ham_lost": 0.02})
    api.ok("PATCH", BOB, json={"in_pool": False})

    labelled = requests["labelled"] = {}
    for user, count in ((ALICE, 4), (CAROL, 8), (VECTORS, 2)):
        items = api.ok("GET", f"{user}/messages?limit=1000")["items"]
        loose = [item for item in items if not item["folder"] and not item["label"]]
        for place, item in enumerate(loose[:count]):
            labelled[f"{user}/messages/{item['id']}"] = "ham" if place % 2 else "spam"
    for path, label in labelled.items():
        api.ok("PUT", f"{path}/label", json={"label": label})
    # The user corrects one label that a folder gave, and forgets another.
    items = api.ok("GET", f"{ALICE}/messages?limit=1000")["items"]
    junk = [item["id"] for item in items if item["folder"] == "Junk"]
    api.ok("PUT", f"{ALICE}/messages/{junk[0]}/label", json={"label": "ham"})
    api.ok("DELETE", f"{ALICE}/messages/{junk[1]}/label")

    # Carol stays with the base model, and Alice with one that is not her latest.
    api.train(users=["alice", "bob", "vectors"], method="tpn2", params={"p": 0.4})
    for method in ("s-em", "roc-svm", "biased-svm"):
        api.train(users=["bob"], method=method)
    for method in ("nbm", "svm", "adaptive"):
        api.train(users=["alice"], method=method)
    api.ok("POST", f"{ALICE}/models/2/activate")
    api.train(users=["vectors"])


def make_keys(api: Api, first: str) -> Json:
    wanted = [
        {"scope": "admin", "name": "second admin"},
        {"scope": "user", "user": "alice"},
        {"scope": "classify", "name": "rspamd"},
        {"scope": "feedback", "user": "bob"},
        {"scope": "metrics"},
        {"scope": "admin", "name": "revoked"},
    ]
    made = [api.ok("POST", "/v1/keys", json=each) for each in wanted]
    api.ok("DELETE", f"/v1/keys/{made[-1]['id']}")
    keys = [first, *(each["key"] for each in made)]
    return {key: answers.statuses(api, key, KEY_TRIALS) for key in keys}


def record_database(release: Recording, requests: Json, folder: Path, url: str) -> dict[str, bytes]:
    """Returns each user's export."""
    with running_api(folder, url, api_key=None) as api:
        first_key = (folder / "admin.key").read_text().strip()
        api.http.headers["Authorization"] = f"Bearer {first_key}"
        fill(api, release, requests)
        recorded = {
            "keys": make_keys(api, first_key),
            "queued": api.ok("POST", "/v1/trainings", json={"users": ["carol"]}),
            "site": answers.of_site(api),
        }
        release.save_database(url)
        names = [user["name"] for user in recorded["site"]["/v1/users"]["items"]]
        exports = {name: api.http.get(f"/v1/users/{name}/export").content for name in names}
        recorded |= scores_of(api, release, requests)
    release.write_json(f"{kind_of(url)}/answers.json.gz", recorded)
    return exports


def record_exports(release: Recording, requests: Json, api: Api, exports: dict[str, bytes]) -> None:
    users: Json = {}
    for name, content in exports.items():
        release.write(f"exports/{name}.ndjson.gz", content)
        api.ok("POST", f"/v1/users/{name}/import", content=content)
        users |= answers.of_user(api, name)
        for made_anew in ("key", "created_at"):
            del users[f"/v1/users/{name}"][made_anew]
    recorded = {"users": users} | scores_of(api, release, requests)
    release.write_json("exports/answers.json.gz", recorded)


def scores_of(api: Api, release: Recording, requests: Json) -> Json:
    classified = [answers.post(api, release, request) for request in requests["classify"]]
    for path in requests["rollbacks"]:
        api.ok("POST", path)
    paths = [f"{path.partition('/models')[0]}/messages" for path in requests["rollbacks"]]
    return {"classified": classified, "rolled_back": answers.again(api, paths)}


def record_interface(release: Recording, api: Api) -> None:
    imports = {f"tpn2:{name}" for name in tpn2.__all__}
    for file in EXAMPLES.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(("mailtailor", "tpn2")):
                imports |= {f"{node.module}:{alias.name}" for alias in node.names}
    recorded = {
        "routes": interface.of_routes(api),
        "methods": interface.of_methods(api),
        "commands": interface.of_commands(),
        "settings": interface.of_settings(),
        "imports": sorted(imports),
        "python": interface.of_python(sorted(imports)),
    }
    release.write_json("interface.json", recorded)


if __name__ == "__main__":
    main()
