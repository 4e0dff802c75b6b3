"""Whatever is stored can be listed, page after page."""

import csv

from mailtailor.web import spreadsheet
from tests.support.console import signed_in
from tests.support.made_up import message

DATES = [
    "31 Dec 9999 23:59:59 +0000",
    "31 Dec 9999 00:00:00 +0000",
    "31 Dec 9999 23:59:59 -1200",
    "31 Dec 9999 23:59:59 +1400",
    "1 Jan 9999 12:00:00 +0000",
    "1 Jan 1970 00:00:00 +1400",
    "1 Jan 1000 00:00:00 +0000",
    "1 Jan 0001 00:00:00 +1400",
    "1 Jan 10000 00:00:00 +0000",
]


def paged(api, path, **params):
    found, cursor = [], ""
    while cursor is not None:
        page = api.ok("GET", path, params=params | {"limit": 1, "cursor": cursor})
        found, cursor = found + page["items"], page["next_cursor"]
    return found


def test_any_date_can_be_paged_exported_and_shown(api, monkeypatch):
    monkeypatch.setattr(spreadsheet, "PAGE", 1)
    api.add_public_mail()
    api.upload("ann", [f"Date: {date}\n".encode() + message(date) for date in DATES])
    api.train(method="nbm")
    for sort in ("date", "-date"):
        whole = api.scores("ann", sort=sort)
        assert len(whole) == len(DATES)
        assert paged(api, "/v1/users/ann/scores", sort=sort) == whole
        table = api.http.get("/v1/users/ann/scores", params={"sort": sort, "format": "csv"}).text
        assert [row["id"] for row in csv.DictReader(table.splitlines())] == [m["id"] for m in whole]
    assert whole[0]["date"] == "9999-12-31T23:59:59Z"
    assert signed_in(api).get("/users/ann").status_code == 200
    api.ok("POST", "/v1/users/copy/import", content=api.http.get("/v1/users/ann/export").content)
    assert api.scores("copy") == api.scores("ann")
