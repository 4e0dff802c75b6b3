"""One user cannot fill the memory or the disk that all share."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Event

from sqlalchemy import func, select

from mailtailor import uploads
from mailtailor.features.document import Bag
from mailtailor.features.packing import pack, unpack
from mailtailor.ingest import uploading
from mailtailor.settings import Settings
from mailtailor.store import messages, tables, users
from mailtailor.training import dataset
from tests.support.fixtures import running_api
from tests.support.made_up import about, mbox
from tests.support.programs import PATIENCE_SECONDS

SVMLIGHT = {"Content-Type": uploads.SVMLIGHT}


def row(features):
    return b"+1 %s\n" % b" ".join(b"%d:1" % n for n in range(features))


def test_svmlight_batches_are_bounded_in_bytes(monkeypatch):
    monkeypatch.setattr(uploads, "BATCH_BYTES", 2500)
    upload = uploads.Upload([uploads.File(BytesIO(row(100) * 10), uploads.SVMLIGHT)])
    assert [len(batch) for batch in upload.batches(Settings())] == [3, 3, 3, 1]


def test_a_row_with_too_many_features_is_skipped_and_named(tmp_path):
    with running_api(tmp_path, max_features_per_row=10) as api:
        body = row(10) + row(11)
        receipt = api.ok("POST", "/v1/users/ann/mailbox", content=body, headers=SVMLIGHT)
    assert receipt["added"] == 1
    assert receipt["skipped"] == [
        {"index": 1, "reason": "line 2: the row has more than the limit of 10 features"}
    ]


def test_wide_rows_are_taken_and_read_back_a_few_at_a_time(api, monkeypatch):
    monkeypatch.setattr(messages, "BATCH_BYTES", 200_000)
    body = b"".join(row(25_000 + n) for n in range(5))  # of 125,000 bytes each
    assert api.ok("POST", "/v1/users/ann/mailbox", content=body, headers=SVMLIGHT)["added"] == 5
    with api.service.db.reading() as tx:
        ann = users.named(tx, "ann").id
        assert [len(ids) for ids in messages.id_batches(tx, ann)] == [2, 2, 1]
        bags = dataset.mailbox_of(tx, ann, feature_version=1).bags
    assert [len(bag.features) for bag in bags] == [dataset.MESSAGE_FEATURES] * 5


def feature_bytes(api):
    """Of Ann, the only user. The count must be that of her rows."""
    counted = api.ok("GET", "/v1/users/ann")["feature_bytes"]
    with api.service.db.reading() as tx:
        assert counted == tx.scalar(select(func.sum(func.length(tables.messages.c.words))))
    return counted


def test_a_user_keeps_no_more_than_their_quota_of_bytes(make_api):
    api = make_api(max_size_per_user=1100)  # a row takes 5 bytes, and 5 for each feature
    upload = {"method": "POST", "path": "/v1/users/ann/mailbox", "headers": SVMLIGHT}
    api.ok(**upload, content=row(100) + row(101))
    assert feature_bytes(api) == 1015
    assert "MAILTAILOR_MAX_SIZE_PER_USER" in api.problem(422, **upload, content=row(17))
    api.ok(**upload, content=row(16))
    assert api.ok(**upload, content=row(16), params={"label": "ham"})["relabelled"] == 1
    assert feature_bytes(api) == 1100

    export = api.http.get("/v1/users/ann/export").content
    first = api.ok("GET", "/v1/users/ann/messages?label=ham")["items"][0]
    api.ok("DELETE", f"/v1/users/ann/messages/{first['id']}")
    assert feature_bytes(api) == 1015
    smaller = make_api(max_size_per_user=1099)
    assert "1,099 bytes" in smaller.problem(422, "POST", "/v1/users/bob/import", content=export)


def test_a_refreshed_row_is_counted_at_its_new_size(api):
    mail = about("garden", count=1)
    api.upload("ann", mail)
    whole = feature_bytes(api)
    with api.service.db.writing() as tx:
        user, id, words = tx.execute(select(tables.messages.c["user_id", "id", "words"])).one()
        fewer = pack(Bag(*(column[:2] for column in unpack(words))))
        messages.change(tx, user, {id: {"words": fewer}})
    assert feature_bytes(api) == 15
    api.upload("ann", mail)
    assert feature_bytes(api) == whole


def test_deliveries_past_the_quota_are_scored_and_recorded(make_api):
    api = make_api(max_size_per_user=1000)
    api.add_public_mail()
    api.train(method="nbm")
    api.ok("PUT", "/v1/users/ann", json={})
    assert len(api.send("/v1/users/ann/deliveries", about("garden", count=10))["items"]) == 10
    assert len(api.ok("GET", "/v1/users/ann/deliveries")["items"]) == 10
    assert 700 < feature_bytes(api) <= 1000


def test_the_bodies_of_one_user_share_a_limit(tmp_path, monkeypatch):
    body, arrived, go_on = mbox(about("garden", count=5)), Event(), Event()
    add_to_mailbox = uploading.add_to_mailbox

    def slowly(*arguments):
        if not arrived.is_set():
            arrived.set()
            go_on.wait(PATIENCE_SECONDS)
        return add_to_mailbox(*arguments)

    sizes = dict.fromkeys(("max_upload_size", "max_message_size", "max_json_size"), len(body))
    with running_api(tmp_path, **sizes) as api, ThreadPoolExecutor() as threads:
        for user in ("ann", "bob"):
            api.upload(user, about("meeting", count=1))
        keys = {user: api.new_key("user", user) for user in ("ann", "bob")}

        def status(user):
            path = f"/v1/users/{user}/mailbox"
            return api.http.post(path, content=body, headers=keys[user]).status_code

        monkeypatch.setattr(uploading, "add_to_mailbox", slowly)
        first = threads.submit(status, "ann")
        arrived.wait(PATIENCE_SECONDS)
        meanwhile = status("ann"), status("bob")
        go_on.set()
        assert meanwhile == (429, 200)
        assert (first.result(), status("ann")) == (200, 200)
