import pytest

from mailtailor.labels import address_book
from mailtailor.scoring.recipients import recipient_named
from tests.support.deliveries import ONE
from tests.support.made_up import message


@pytest.mark.parametrize(("short", "may_take_long"), [(2, True), (4, False)])
def test_a_long_address_book_is_loaded_later_and_whole(api, monkeypatch, short, may_take_long):
    monkeypatch.setattr(address_book, "SHORT", short)
    senders = [f"{name}@example.org" for name in "abc"]
    api.add_public_mail()
    api.train()
    api.ok("PUT", "/v1/users/alice", json={})
    api.ok("POST", "/v1/users/alice/senders?rule=deny", content="\n".join(senders))
    assert recipient_named(api.service, "alice").may_take_long == may_take_long
    for sender in senders:
        request = {"content": message("Hello", sender=sender), "headers": ONE}
        (item,) = api.ok("POST", "/v1/users/alice/classify", **request)["items"]
        assert item["reason"] == "denied"
    assert not recipient_named(api.service, "alice").may_take_long
