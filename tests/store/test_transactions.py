import pytest

from mailtailor.store import users


def test_a_failed_write_leaves_nothing(api):
    def fail_halfway():
        with api.service.db.writing() as tx:
            users.add(tx, "alice", "mail")
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail_halfway()
    assert api.ok("GET", "/v1/users")["items"] == []


def test_a_reader_keeps_its_snapshot_and_holds_no_writer_up(api):
    with api.service.db.reading() as reader:
        assert users.listed(reader) == []
        with api.service.db.writing() as writer:
            users.add(writer, "alice", "mail")
        assert users.listed(reader) == []
    assert len(api.ok("GET", "/v1/users")["items"]) == 1
