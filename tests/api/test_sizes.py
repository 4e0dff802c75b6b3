"""One user cannot fill the memory or the disk that all share."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Event

from mailtailor import uploads
from mailtailor.ingest import uploading
from mailtailor.settings import Settings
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
