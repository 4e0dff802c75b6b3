"""Nothing outlives a transaction on a connection, so a pooler may share them out."""

import pytest

from tests.support.deployment import MAIL, live_version
from tests.support.fixtures import running_api
from tests.support.pgbouncer import PgBouncer

pytestmark = pytest.mark.servers


def test_the_main_job_runs_through_pgbouncer_in_transaction_mode(postgres, tmp_path):
    with (
        postgres.borrowed_database() as url,
        PgBouncer(tmp_path / "pgbouncer", postgres) as pooler,
        running_api(tmp_path, pooler.url_for(url)) as api,
        running_api(tmp_path, pooler.url_for(url)) as other,
    ):
        api.add_public_mail()
        for start in range(0, len(MAIL), 5):  # often enough for the driver to prepare statements
            for server in (api, other):
                server.upload("alice", MAIL[start : start + 5])
        api.train(method="nbm")
        assert live_version(other) == 1
        export = api.http.get("/v1/users/alice/export").content
        other.ok("POST", "/v1/users/copy/import", content=export)
        assert api.scores("copy") == api.scores("alice")
