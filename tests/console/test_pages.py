"""What pages say, above all when something is missing or wrong."""

import gzip
from itertools import pairwise

import pytest

from tests.support.console import attribute_on, ids_on, link_on, signed_in, words_on
from tests.support.made_up import about, mbox, message

TABS = ("", "/deliveries", "/review", "/try", "/evaluation", "/models", "/settings")


@pytest.fixture
def database_url(tmp_path):
    """The use cases behind these pages are tested on both databases."""
    return f"sqlite:///{tmp_path / 'mailtailor.db'}"


@pytest.fixture
def http(trained):
    return signed_in(trained)


def test_with_no_corpus_mail_is_kept_and_every_page_still_opens(api):
    http = signed_in(api)
    assert "There is no corpus" in words_on(http.get("/users"))
    sent = http.post("/upload?user=alice", files={"files": mbox(about("garden", count=3))})
    assert "no training could start" in words_on(sent)
    assert "There is no model" in words_on(http.get("/"))
    for tab in TABS:
        assert "alice" in words_on(http.get(f"/users/alice{tab}"))
    shown = ids_on(http.get("/users/alice"))
    form = {"id": shown[0], "shown": shown, "label": "ham"}
    assert "1 labelled" in words_on(http.post("/users/alice/labels", data=form))
    assert "no model yet" in words_on(http.post("/users/alice/try", data={"text": "Hi"}), 409)


def test_an_upload_reports_what_was_skipped_and_keeps_the_users_method(trained, http):
    mail = ("files", ("new.mbox.gz", gzip.compress(mbox(about("garden", count=3)))))
    both = [mail, ("files", ("paper.pdf", b"%PDF-1.7"))]
    said = words_on(http.post("/upload?user=Alice&label=ham", files=both))
    assert "Added 3 messages" in said
    assert "PDF" in said
    trained.work()
    user = trained.ok("GET", "/v1/users/alice")
    assert (user["labels"], user["model"]["version"], user["model"]["method"]) == (3, 2, "svm")
    again = words_on(http.post("/upload?user=alice", files=[mail]))
    assert "3 already known" in again
    assert "Training a filter" not in again
    assert "no slash" in words_on(http.post("/upload?user=a/b", files=[mail]), 422)


def test_a_dropped_mbox_is_the_folder_of_its_name(trained, http):
    files = {"Junk.mbox": mbox([message("a", "A")]), "Inbox": mbox([message("b", "B")])}
    files["spam.eml"] = message("c", "C")
    http.post("/upload?user=carol", files=[("files", file) for file in files.items()])
    stored = {m["subject"]: (m["folder"], m["label"]) for m in trained.scores("carol")}
    assert stored == {"A": ("Junk", "spam"), "B": ("Inbox", None), "C": (None, None)}


def test_pages_of_messages_lead_on_and_back_within_the_filter(trained, http):
    trained.upload("alice", about("meeting", count=70, seed=2))
    expected = [m["id"] for m in trained.scores("alice", sort="score", verdict="ham")]
    pages = [http.get("/users/alice?sort=score&verdict=ham")]
    while following := link_on(pages[-1], "next"):
        pages.append(http.get(f"/users/alice{following}"))
    assert len(pages) == 3
    assert [id for page in pages for id in ids_on(page)] == expected
    for before, page in pairwise(pages):
        assert ids_on(http.get(f"/users/alice{link_on(page, 'prev')}")) == ids_on(before)
    assert f"{len(expected)} ham" in words_on(pages[0])
    assert f"Search {len(expected)} messages" in words_on(pages[1])


def test_a_search_finds_and_shows_a_senders_name(trained, http):
    trained.upload("alice", [message("Hi", sender="Millbrook Bank <no-reply@mb.example>")])
    said = words_on(http.get("/users/alice?search=BANK+millbrook"))
    assert "Search 1 message " in said
    assert "no-reply@mb.example · Millbrook Bank" in said


def test_the_review_queue_starts_with_the_least_sure_and_drops_the_labelled(trained, http):
    trained.upload("alice", about("offer", "meeting", count=5))
    shown = ids_on(http.get("/users/alice/review"))
    assert shown == [m["id"] for m in trained.scores("alice", sort="doubt", limit=20)]
    http.post("/users/alice/labels", data={"id": shown[0], "shown": shown, "label": "spam"})
    assert ids_on(http.get("/users/alice/review"))[:19] == shown[1:]


def test_a_label_comes_back_with_the_near_copies_that_it_rules(trained, http):
    text = " ".join(f"garden{n}" for n in range(80))
    trained.upload("bob", [message(text, "Twin"), message(f"{text} more", "Twin")])
    shown = ids_on(http.get("/users/bob?search=twin"))
    form = {"id": shown[0], "shown": shown, "label": "spam"}
    assert "spam near copy" in words_on(http.post("/users/bob/labels", data=form))
    assert "near copy" not in words_on(http.post("/users/bob/labels", data=form | {"label": ""}))


def test_several_labels_are_set_together_or_not_at_all(trained, http):
    shown = ids_on(http.get("/users/alice"))

    def labels_after(status, **form):
        words_on(http.post("/users/alice/labels", data=form | {"shown": shown}), status)
        labelled = {m["id"]: m["label"] for m in trained.scores("alice") if m["label"]}
        assert trained.ok("GET", "/v1/users/alice")["labels"] == len(labelled)
        return labelled

    assert labels_after(200, id=shown[0], label="ham") == {shown[0]: "ham"}
    assert labels_after(404, id=[*shown[:3], "gone"], label="spam") == {shown[0]: "ham"}
    assert labels_after(200, id=shown[:3], label="spam") == dict.fromkeys(shown[:3], "spam")
    assert labels_after(200, id=shown[1:]) == {shown[0]: "spam"}


def test_a_first_training_and_its_uploads_counts_outlast_a_reload(trained, http):
    sent = http.post("/upload?user=carol", files={"files": mbox(about("garden", count=3))})
    address = attribute_on(sent, "data-address")
    assert "Added 3 messages" in words_on(http.get(address))
    assert "Waiting for a worker" in words_on(http.get(address))
    for tab in TABS:
        said = words_on(http.get(f"/users/carol{tab}"))
        assert "is being trained" in said
        assert "Train one" not in said
        assert "Train a personal" not in said
    notice = attribute_on(http.get("/users/carol"), "data-poll")
    trained.work()
    assert "The new filter is ready" in words_on(http.get(notice))
    scores = http.get(attribute_on(http.get(address), "data-arrive"))
    assert "Added 3 messages" in words_on(scores)
    assert "is being trained" not in words_on(scores)
    assert ids_on(scores) == [m["id"] for m in trained.scores("carol", sort="-score")]


def test_jobs_show_their_errors_and_users_their_warnings(trained, http):
    trained.train(users=["bob"])
    started = http.post("/users/alice/trainings", data={"method": "nbm"}).headers["location"]
    assert "Waiting for a worker" in words_on(http.get(started))
    trained.ok("DELETE", "/v1/corpora/public")
    trained.work()
    error = trained.ok("GET", "/v1/jobs")["items"][0]["error"]
    assert f"The training failed The model that served before still does. {error}" in words_on(
        http.get(started)
    )
    for page in ("/", "/users"):
        assert error.removeprefix("alice: ") in words_on(http.get(page))
        assert "Too little mail to adapt" in words_on(http.get(page))
    assert "No user matches" in words_on(http.get("/users?search=carol"))
    trained.ok("PATCH", "/v1/users/bob", json={"aliases": ["carol@example.org"]})
    assert "bob carol@example.org" in words_on(http.get("/users?search=carol"))


def test_a_methods_params_have_fields_and_its_corpora_are_kept(trained, http):
    def live_after(**form):
        assert http.post("/users/alice/trainings", data=form).status_code == 303
        trained.work()
        model = trained.ok("GET", "/v1/users/alice")["model"]
        return model["params"], model["corpora"]

    assert 'name="params.p" value=""' in http.get("/users/alice/models").text
    trained.add_public_mail("other")
    trained.train(users=["alice"], method="s-em", corpora=["other"], params={"max_iter": 2})
    models = http.get("/users/alice/models")
    assert 'name="params.max_iter" value="2"' in models.text
    assert "No stages This method learns from the mailbox too" in words_on(models)
    fields = {"params.noise": "0.1", "params.max_iter": ""}
    assert live_after(method="s-em", **fields) == ({"noise": 0.1}, ["other"])
    assert live_after(method="tpn2", **{"params.p": "0.3"}) == ({"p": 0.3}, ["other", "public"])
    refused = http.post("/users/alice/trainings", data={"method": "tpn2", "params.p": "30"})
    assert "less than 1" in words_on(refused, 422)


def test_settings(trained, http):
    def saved(**form):
        assert words_on(http.post("/users/alice/settings", data=form)) == "Saved."
        user = trained.ok("GET", "/v1/users/alice")
        return user["max_ham_lost"], user["in_pool"]

    assert saved(percent_lost="0.07") == (0.0007, False)
    assert 'value="0.07"' in http.get("/users/alice/settings").text
    assert saved(percent_lost="", in_pool="on") == (None, True)
    for sent, stored in (("true", True), ("false", False), ("", None)):
        saved(watch_only=sent)
        assert trained.ok("GET", "/v1/users/alice")["watch_only"] is stored
        assert f'value="{sent}" selected' in http.get("/users/alice/settings").text
    taken = http.post("/users/alice/names", data={"name": "alice", "aliases": "al\r\nbob"})
    assert "belongs to the user 'bob'" in words_on(taken, 409)
    http.post("/users/alice/names", data={"name": "alice", "aliases": "a@x.example, b@x.example"})
    assert trained.ok("GET", "/v1/users/alice")["aliases"] == ["a@x.example", "b@x.example"]
    renamed = http.post("/users/alice/names", data={"name": "A?#%é", "aliases": "al\r\n\r\n"})
    assert "a?#%é Add mail" in words_on(http.get(renamed.headers["location"]))
    kept = http.post("/users/al/delete", data={"confirmation": "bob"})
    assert "Nothing was deleted" in words_on(kept, 422)


def test_an_evaluation_takes_a_label_file_or_sorted_mail(trained, http):
    def evaluated(status=200, **files):
        return words_on(http.post("/users/alice/evaluation", files=files), status)

    rows = [
        f"Alice;{m['id']};{'spam' if 'offer' in m['sender'] else 'ham'}"
        for m in trained.scores("alice")
    ]
    assert "40 ham and 20 spam" in evaluated(labels="\n".join(["user;id;label", *rows]).encode())
    spam, ham = mbox(about("offer", count=3, seed=5)), mbox(about("meeting", count=4, seed=5))
    assert "4 ham and 3 spam" in evaluated(spam=spam, ham=ham)
    assert "needs both classes" in evaluated(422, spam=spam)
    assert "no rows for alice" in evaluated(422, labels=b"user,id,label\nbob,x,ham")
    assert "header row" in evaluated(422, labels=spam)


def test_what_cannot_be_tried_says_why(http):
    def tried(status, **request):
        return words_on(http.post("/users/alice/try", **request), status)

    assert "Verdict Ham" in tried(200, data={"text": "meeting1 meeting2, with no headers"})
    assert "Paste a message" in tried(422, data={"text": " "})
    assert "several messages" in tried(422, files={"files": mbox(about("offer", count=2))})
    assert "PDF" in tried(422, files={"files": b"%PDF-1.7"})
    assert "svmlight" in tried(422, files={"files": b"+1 3:1 17:2\n"})
    assert "not shown" in tried(200, data={"text": "word " * 10_000})


def test_a_verdict_by_sender_is_put_in_words(trained, http):
    mail = message("meeting1 meeting2", sender="ads@shop.example")
    trained.upload("alice", [mail])
    trained.ok("PUT", "/v1/users/alice/senders/shop.example", json={"rule": "deny"})
    assert "blocked sender" in words_on(http.get("/users/alice?search=shop.example"))
    tried = words_on(http.post("/users/alice/try", files={"files": mail}))
    assert "decided by a rule that blocks this sender" in tried
    assert "model, overruled" in tried


def test_bad_requests_get_a_page_that_names_the_cause(http):
    for status, method, path, form, cause in [
        (404, "GET", "/users/carol", None, "no user 'carol'"),
        (422, "GET", "/users/alice?sort=size", None, "sort:"),
        (422, "GET", "/users/alice?after=nonsense", None, "cursor"),
        (422, "POST", "/users/alice/settings", {"percent_lost": "nan"}, "percent_lost:"),
        (422, "POST", "/users/alice/trainings", {"method": "magic"}, "no method 'magic'"),
        (422, "POST", "/users/alice/labels", {"id": "\0", "shown": "a"}, "id:"),
        (404, "POST", "/users/alice/labels", {"id": "a", "shown": "a"}, "no stored message"),
        (404, "POST", "/users/alice/models/9/activate", None, "no model of version 9"),
    ]:
        assert cause in words_on(http.request(method, path, data=form), status)
