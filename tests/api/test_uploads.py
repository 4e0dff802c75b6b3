import gzip

import pytest

from mailtailor.stamping import Rating, stamp
from tests.support.api import MBOX
from tests.support.made_up import about, mbox, message

MAILBOX = "/v1/users/alice/mailbox"
MESSAGE = {"Content-Type": "message/rfc822"}
SVMLIGHT = {"Content-Type": "text/x-svmlight"}
MAIL = about("garden", count=5)


def stored(api, user="alice"):
    return api.ok("GET", f"/v1/users/{user}/messages", params={"limit": 1000})["items"]


def test_a_repeated_upload_adds_nothing(api):
    assert api.upload("alice", MAIL + MAIL[:1])["duplicates"] == 1
    before = stored(api)
    again = api.upload("alice", [m.replace(b"\n", b"\r\n") for m in MAIL])
    assert (again["added"], again["duplicates"]) == (0, 5)
    assert stored(api) == before
    assert api.ok("GET", "/v1/users/alice")["messages"] == 5


def test_a_bad_message_is_reported_and_the_rest_added(make_api):
    api = make_api(max_message_size=1000)
    receipt = api.upload("alice", [MAIL[0], message("x " * 1000), MAIL[1]])
    assert receipt["added"] == 2
    ((index, reason),) = [skip.values() for skip in receipt["skipped"]]
    assert index == 1
    assert "1,000 bytes" in reason


@pytest.mark.parametrize(
    "request_",
    [
        {"content": mbox(MAIL), "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"content": gzip.compress(mbox(MAIL))},
        {"content": gzip.compress(mbox(MAIL)), "headers": {"Content-Encoding": "gzip"}},
        {
            "content": gzip.compress(mbox(MAIL[:2])) + gzip.compress(mbox(MAIL[2:])),
            "headers": {"Content-Encoding": "gzip"},
        },
        {"files": [("files", ("a.mbox", mbox(MAIL[:4]))), ("files", ("b.eml", MAIL[4]))]},
    ],
    ids=["curl's default type", "gzip file", "gzip encoding", "joined gzips", "form"],
)
def test_ways_to_send_the_same_mail(api, request_):
    assert api.ok("POST", MAILBOX, **request_)["added"] == 5
    assert api.upload("alice", MAIL)["duplicates"] == 5


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"content": b"# only a comment\n", "headers": SVMLIGHT}, "empty"),
        ({"content": b"%PDF-1.7\n..."}, "PDF"),
        ({"content": b"Dear reader, this is prose.", "headers": MESSAGE}, "not mail"),
        ({"content": b"+1 1:1 2:1\n", "headers": MBOX}, "text/x-svmlight"),
        ({"content": MAIL[0], "headers": SVMLIGHT}, "looks like mail"),
        ({"files": [("files", ("a", MAIL[0])), ("files", ("b", b"0 1:1"))]}, "mixes svmlight"),
        ({"files": {"upload": ("a", MAIL[0])}}, "field 'files'"),
        ({"content": MAIL[0], "params": {"space": "other"}}, "space 'mail'"),
        ({"content": MAIL[0], "params": {"label": "junk"}}, "label"),
        ({"content": MAIL[0], "headers": {"Content-Encoding": "gzip"}}, "not gzip"),
        ({"content": gzip.compress(MAIL[0])[:-9], "headers": {"Content-Encoding": "gzip"}}, "cut"),
    ],
)
def test_bad_input_names_its_cause_and_creates_nobody(api, request_, cause):
    assert cause in api.problem(422, "POST", MAILBOX, **request_)
    assert api.ok("GET", "/v1/users")["items"] == []


def test_mail_that_a_corpus_skips_is_named_by_its_file(api):
    files = [("spam", ("a.eml", MAIL[0])), ("files", ("b.eml", MAIL[1]))]
    [skip] = api.ok("POST", "/v1/corpora/ours/messages", files=files)["skipped"]
    assert skip["reason"].startswith("b.eml: it has no label")


def test_svmlight_and_mail_never_share_a_user_or_a_corpus(api):
    api.upload("alice", MAIL)
    api.add_public_mail()
    for path in (MAILBOX, "/v1/corpora/public/messages", "/v1/users/alice/classify"):
        assert "mixed" in api.problem(422, "POST", path, content=b"1 1:1", headers=SVMLIGHT)


def test_svmlight_trains_within_its_space(api):
    def post(path, rows, **params):
        return api.ok("POST", path, content=rows, headers=SVMLIGHT, params=params)

    api.add_public_mail()
    post("/v1/corpora/rows/messages", b"+1 1:1 2:1\n+1 1:1 3:1\n-1 7:1 8:1\n-1 7:2", space="study")
    post("/v1/users/bob/mailbox", b"+1 1:3\n-1 8:1\n", space="study", label="none")
    assert "no model yet" in api.problem(409, "GET", "/v1/users/bob/scores")
    api.train()

    bob = api.ok("GET", "/v1/users/bob")
    assert (bob["labels"], bob["model"]["corpora"]) == (0, ["rows"])
    spam, bad, ham = post("/v1/users/bob/classify", b"0 1:1\n0 oops\n0 7:1")["items"]
    assert spam["score"] > ham["score"]
    assert list(bad) == ["error"]
    assert "line 2" in bad["error"]


def test_a_corpus_needs_labels_and_takes_the_latest(api):
    path = "/v1/corpora/public/messages"
    assert "no label" in api.problem(422, "POST", path, content=mbox(MAIL))
    api.send(path, MAIL, folder="Junk")
    assert api.send(path, MAIL[:2], label="ham")["relabelled"] == 2
    corpus = api.ok("GET", "/v1/corpora/public")
    assert (corpus["spam"], corpus["ham"]) == (3, 2)

    first = api.ok("GET", path, params={"limit": 3})
    rest = api.ok("GET", path, params={"cursor": first["next_cursor"]})
    assert len({m["id"] for m in first["items"] + rest["items"]}) == 5
    one = f"{path}/{rest['items'][0]['id']}"
    assert api.ok("GET", one) == rest["items"][0]
    api.ok("DELETE", one)
    api.problem(404, "GET", one)


@pytest.mark.parametrize(
    ("params", "label"),
    [
        ({"folder": "Junk"}, "spam"),
        ({"folder": "Sent"}, "ham"),
        ({"folder": "Trash"}, None),
        ({"folder": "Junk", "folder_labels": False}, None),
        ({"folder": "Rubbish", "spam_folder": ["Bad", "Rubbish"]}, "spam"),
        ({"folder": "Junk", "label": "ham"}, "ham"),
    ],
)
def test_folders_give_labels(api, params, label):
    api.upload("alice", MAIL[:1], **params)
    assert [(m["folder"], m["label"]) for m in stored(api)] == [(params["folder"], label)]


def test_importing_again_does_not_undo_a_correction(api):
    api.upload("alice", MAIL[:2], folder="Junk")
    rescued, forgotten = (m["id"] for m in stored(api))
    api.ok("PUT", f"/v1/users/alice/messages/{rescued}/label", json={"label": "ham"})
    api.ok("DELETE", f"/v1/users/alice/messages/{forgotten}/label")
    api.upload("alice", MAIL[:2], folder="Junk")
    assert [m["label"] for m in stored(api)] == ["ham", None]


def test_emptying_junk_keeps_the_label(api):
    api.upload("alice", MAIL[:1], folder="Junk")
    api.upload("alice", MAIL[:1], folder="Trash")
    assert [(m["folder"], m["label"]) for m in stored(api)] == [("Trash", "spam")]


def test_junk_that_is_also_seen_elsewhere_overrules_the_model_no_more(api):
    api.add_public_mail()
    api.train()
    api.upload("alice", MAIL[:1], folder="Junk")
    assert [(m["label_source"], m["reason"]) for m in stored(api)] == [("folder", "label")]
    api.upload("alice", MAIL[:1], folder="INBOX")
    assert [(m["label_source"], m["reason"]) for m in stored(api)] == [("filter", "model")]


def test_our_own_verdict_never_becomes_a_label(api):
    api.upload("alice", [stamp(MAIL[0], Rating("spam", 7.0, "personal"))], folder="Junk")
    assert [(m["folder"], m["label"]) for m in stored(api)] == [("Junk", None)]


def test_dates_at_the_ends_of_time_stop_no_upload(api):
    dates = [b"31 Dec 9999 23:59:59 -1200", b"31 Dec 9999 23:59:59 +0000", b"1 Jan 0001 0:00 +1400"]
    assert api.upload("alice", [b"Date: %s\n%s" % (d, MAIL[0]) for d in dates])["added"] == 3
    page = {"next_cursor": ""}
    for _ in dates:
        query = {"sort": "date", "limit": 1, "cursor": page["next_cursor"]}
        page = api.ok("GET", "/v1/users/alice/messages", params=query)
    assert page["next_cursor"] is None


def test_uploading_again_refreshes_the_row(api):
    tail = message("common1 " * 20 + " ".join(f"offer{n}" for n in range(30)))
    api.add_public_mail()
    api.train()
    api.upload("alice", [tail])
    with api.service.db.writing() as tx:  # as an older release might have read it
        tx.exec_driver_sql("UPDATE messages SET feature_version = 0, margin = 0")
    assert api.upload("alice", [tail])["duplicates"] == 1
    assert api.scores("alice")[0]["margin"] == api.classify("alice", [tail])[0]["margin"] != 0


def test_slips_with_curl_are_named_and_store_nothing(api):
    assert "'lable'" in api.problem(422, "POST", f"{MAILBOX}?lable=spam", content=MAIL[0])
    form = {"files": {"files": MAIL[0]}, "data": {"label": "spam"}}
    assert "?label=spam" in api.problem(422, "POST", MAILBOX, **form)
    for mail in (MAIL[0], mbox(MAIL)):
        assert "--data-binary" in api.problem(
            422, "POST", MAILBOX, content=mail.replace(b"\n", b"")
        )
    assert api.ok("GET", "/v1/users")["items"] == []


def test_problems_have_a_type_that_programs_can_branch_on(api):
    unreadable = api.http.post("/v1/users/nobody/mailbox", content=b"Prose.", headers=MESSAGE)
    answers = unreadable, api.http.get("/v1/users/nobody"), api.http.get("/v1/users?limit=0")
    assert [answer.json()["type"] for answer in answers] == [
        f"urn:mailtailor:problem:{kind}" for kind in ("nothing-readable", "not-found", "invalid")
    ]


def test_too_many_files_are_told_to_become_an_archive(api):
    files = [("files", (f"{n}.eml", b"Subject: a")) for n in range(1001)]
    assert "zip" in api.problem(400, "POST", "/v1/users/alice/mailbox", files=files)
