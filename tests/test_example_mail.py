import csv
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_labels_name_exactly_the_messages_of_the_example_mailbox(api):
    mailbox = (EXAMPLES / "mailbox.mbox").read_bytes()
    receipt = api.ok("POST", "/v1/users/alice/mailbox", files={"files": mailbox})
    stored = api.ok("GET", "/v1/users/alice/messages", params={"limit": 1000})["items"]
    rows = list(csv.DictReader((EXAMPLES / "labels.csv").read_text().splitlines()))

    assert receipt["skipped"] == []
    assert sorted(row["id"] for row in rows) == [message["id"] for message in stored]
    assert {row["label"] for row in rows} == {"spam", "ham"}
    assert not any(message["label"] for message in stored)
