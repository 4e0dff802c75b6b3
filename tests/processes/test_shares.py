"""What one user's key sends never runs where every other request would wait for it."""

import threading

from mailtailor.scoring import classify
from tests.support.deliveries import ONE
from tests.support.made_up import message


def test_a_users_key_keeps_off_the_event_loop(api, monkeypatch):
    api.add_public_mail()
    api.train()
    api.ok("PUT", "/v1/users/alice", json={})
    threads, read = [], classify.read_messages

    def noted(*arguments):
        threads.append(threading.current_thread().name)
        return read(*arguments)

    monkeypatch.setattr(classify, "read_messages", noted)
    headers = ONE | api.new_key("user", "alice")
    for route in ("classify", "deliveries") * 2:
        api.ok("POST", f"/v1/users/alice/{route}", content=message("Hello"), headers=headers)
    assert threads == ["AnyIO worker thread"] * 4
