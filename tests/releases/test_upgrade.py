"""An upgrade protects the users of 1.0.0, whose models take unfamiliar mail for spam."""

from contextlib import closing

import pytest

from mailtailor.jobs.worker import work_once
from mailtailor.scoring import model_format, scorers
from mailtailor.store import corpora, locks, spaces, users
from mailtailor.store.database import Database
from mailtailor.training.queue import queue_retrainings
from tests.support.fixtures import running_api


def outdated(api):
    with api.service.db.reading() as tx:
        live = {u.name: scorers.live_scorer(api.service, tx, u, u.space) for u in users.listed(tx)}
    return [name for name, scorer in live.items() if model_format.is_outdated(scorer.model)]


def run_automatic_trainings(api):
    for _ in range(2):  # a user whose job was waiting is queued after it
        queue_retrainings(api.service)
        while work_once(api.service):
            pass


def test_released_adaptive_models_are_retrained_unasked(release, database_url, make_api):
    release.restore_database(database_url)
    api = make_api()
    assert outdated(api)
    run_automatic_trainings(api)
    assert not outdated(api)


def test_so_are_those_of_an_export(release, make_api):
    api = make_api(quiet_seconds=0)
    api.ok("POST", "/v1/users/vectors/import", content=release.read("exports/vectors.ndjson.gz"))
    space = api.ok("GET", "/v1/users/vectors")["space"]
    rows, svmlight = b"+1 1:1 2:1\n+1 1:1 3:1\n-1 4:1 5:1\n-1 4:1 6:1\n", "text/x-svmlight"
    path = f"/v1/corpora/rows/messages?space={space}"
    api.ok("POST", path, content=rows, headers={"Content-Type": svmlight})
    assert outdated(api)
    run_automatic_trainings(api)
    assert not outdated(api)


@pytest.mark.parametrize("kept", [True, False], ids=["starter kept", "starter deleted"])
def test_the_modern_corpus_comes_unless_the_starter_was_declined(tmp_path, kept):
    url = f"sqlite:///{tmp_path / 'mailtailor.db'}"
    with closing(Database(url)) as db:
        db.migrate()
        with db.writing() as tx:
            locks.first_time(tx, "starter")
            if kept:
                corpora.add(tx, "starter", spaces.MAIL)
    with running_api(tmp_path, url, starter=True) as api:
        found = {each["name"]: each["ham"] > 0 for each in api.ok("GET", "/v1/corpora")["items"]}
    # The older one was left empty, and stays so.
    assert found == ({"starter": False, "starter-modern": True} if kept else {})
