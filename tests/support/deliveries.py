"""Delivering made-up mail, and reading the records."""

from tests.support.letters import ALICE

ONE = {"Content-Type": "message/rfc822"}


def deliver(api, mail, user=ALICE):
    return api.ok("POST", f"/v1/users/{user}/deliveries", content=mail, headers=ONE)["items"][0]


def listed(api, user=ALICE, **params):
    return api.ok("GET", f"/v1/users/{user}/deliveries", params=params)["items"]
