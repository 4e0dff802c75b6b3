"""What users stored with a release opens, whole, in this one."""

import pytest

from mailtailor.features.packing import pack
from mailtailor.features.reading import FEATURE_VERSION, read_messages
from tests.releases import answers
from tests.releases.answers import losses, post
from tests.releases.recordings import kind_of

SETTINGS = {"auto_train": False, "keep_jobs_days": 100_000}  # the recordings grow old


@pytest.fixture
def requests(release):
    return release.read_json("requests.json")


@pytest.fixture
def recorded(release, database_url):
    return release.read_json(f"{kind_of(database_url)}/answers.json.gz")


@pytest.fixture
def upgraded(release, database_url, make_api):
    release.restore_database(database_url)
    return make_api(**SETTINGS)


@pytest.fixture
def imported(release, make_api):
    """The exports, in an empty database. Those from SQLite go into PostgreSQL too."""
    api = make_api(**SETTINGS)
    exports = sorted(release.folder.glob("exports/*.ndjson.gz"))
    assert exports
    for file in exports:
        path = f"/v1/users/{file.name.removesuffix('.ndjson.gz')}/import"
        api.ok("POST", path, content=release.read(f"exports/{file.name}"))
    return api


def assert_models_score_as_before(api, release, requests, recorded):
    """Rolling back scores the stored words anew, so it shows that they and old models are whole."""
    classified = [post(api, release, request) for request in requests["classify"]]
    for before, now in zip(recorded["classified"], classified, strict=True):
        assert losses(before, now) == []
    for path in requests["rollbacks"]:
        api.ok("POST", path)
    assert losses(recorded["rolled_back"], answers.again(api, recorded["rolled_back"])) == []


def assert_mail_is_known(api, release, uploads, labelled):
    def ids(path):
        return {item["id"] for item in api.ok("GET", path, params={"limit": 1000})["items"]}

    lists = {each["path"].partition("?")[0].replace("/mailbox", "/messages") for each in uploads}
    before = {path: ids(path) for path in lists}
    for request in uploads:
        receipt = post(api, release, request)
        # 1.0.0 read Thunderbird's deleted copies. What it stored of them stays, as `ids` shows.
        unread = [skip for skip in receipt["skipped"] if "in Thunderbird" not in skip["reason"]]
        assert (receipt["added"], unread) == (0, []), request
    assert {path: ids(path) for path in lists} == before
    assert {path: api.ok("GET", path)["label"] for path in labelled} == labelled


def test_a_database_holds_all_that_it_held(upgraded, recorded):
    assert losses(recorded["site"], answers.again(upgraded, recorded["site"])) == []


def test_the_features_of_a_database_count_towards_the_quota(upgraded):
    for user in upgraded.ok("GET", "/v1/users")["items"]:
        export = upgraded.http.get(f"/v1/users/{user['name']}/export").content
        copy = upgraded.ok("POST", f"/v1/users/copy-{user['key']}/import", content=export)
        assert user["feature_bytes"] == copy["feature_bytes"] >= 5 * user["messages"]


def test_a_database_scores_as_it_did(upgraded, release, requests, recorded):
    assert_models_score_as_before(upgraded, release, requests, recorded)


def test_keys_allow_and_refuse_what_they_did(release, database_url, make_api, recorded):
    release.restore_database(database_url)
    api = make_api(api_key=None, **SETTINGS)
    for key, statuses in recorded["keys"].items():
        assert answers.statuses(api, key, statuses) == statuses


def test_a_database_knows_its_mail_again(upgraded, release, requests):
    assert_mail_is_known(upgraded, release, requests["uploads"], requests["labelled"])


def test_uploading_again_renews_the_features_of_a_labelled_row(upgraded, release):
    raw = release.read("mail/cases/hidden-text-salting.eml")
    (document,) = read_messages([raw])
    path = f"/v1/users/carol/messages/{document.id}"
    upgraded.ok("PUT", f"{path}/label", json={"label": "spam"})

    assert upgraded.ok("POST", "/v1/users/carol/mailbox", content=raw)["duplicates"] == 1
    assert upgraded.ok("GET", path)["label"] == "spam"
    with upgraded.service.db.reading() as tx:
        query = f"SELECT feature_version, words FROM messages WHERE id = '{document.id}'"
        assert tx.exec_driver_sql(query).one() == (FEATURE_VERSION, pack(document.bag))


def test_old_rows_are_searched_and_get_their_senders_names_when_uploaded_again(upgraded, release):
    raw = release.read("mail/cases/reference-spam.eml")
    (document,) = read_messages([raw])
    backwards = " ".join(reversed(document.subject.upper().split()))

    def found(search):
        return {m["id"]: m["sender_name"] for m in upgraded.scores("carol", search=search)}

    assert found(backwards)[document.id] == ""
    assert upgraded.ok("POST", "/v1/users/carol/mailbox", content=raw)["duplicates"] == 1
    assert found(document.sender_name)[document.id] == document.sender_name != ""


def test_a_database_goes_on_training(upgraded, recorded):
    assert upgraded.finished(recorded["queued"])["state"] == "succeeded"
    upgraded.train()
    for user in recorded["site"]["/v1/users"]["items"]:
        version = upgraded.ok("GET", f"/v1/users/{user['name']}")["model"]["version"]
        earlier = recorded["site"][f"/v1/users/{user['name']}/models"]["items"]
        assert version > max((model["version"] for model in earlier), default=0)


def test_an_export_holds_all_that_it_held(imported, release, requests):
    recorded = release.read_json("exports/answers.json.gz")
    assert losses(recorded["users"], answers.again(imported, recorded["users"])) == []
    assert_models_score_as_before(imported, release, requests, recorded)


def test_an_export_knows_its_mail_again(imported, release, requests):
    uploads = [each for each in requests["uploads"] if each["path"].startswith("/v1/users/")]
    assert_mail_is_known(imported, release, uploads, requests["labelled"])


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ([{"id": "new"}, {"id": "a", "label": "ham", "source": "person"}], []),
        ([{"id": "b", "label": "ham"}], ["/a is gone"]),
        ([{"id": "a"}], ["/a/label is gone"]),
        ([{"id": "a", "label": None}], ["/a/label: 'ham' became None"]),
    ],
)
def test_only_additions_are_no_loss(now, expected):
    assert losses([{"id": "a", "label": "ham"}], now) == expected
