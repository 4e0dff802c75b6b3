"""Made-up mail whose header matters, and a user whose model calls all of it spam."""

from itertools import count

ALICE = "alice@example.org"
OFFER = " ".join(f"offer{n}" for n in range(80)).split()

_numbers = count()


def letter(sender, *fields, to=ALICE):
    """Spam by its words, and no near copy of any other letter."""
    number = next(_numbers)
    words = [*OFFER[number % 40 :][:30], *(f"letter{number}word{n}" for n in range(8))]
    head = [f"From: {sender}", f"To: {to}", f"Subject: {number}", *fields]
    return "\n".join([*head, "", " ".join(words), ""]).encode()


def write_to(api, recipients, *fields, user=ALICE):
    mail = letter(user, *fields, to=recipients)
    api.upload(user, [mail], folder="Sent")
    return mail


def reason(api, mail, user=ALICE, **params):
    """The same for a single message, which takes a short cut, as for one in a mailbox."""
    one = {"content": mail, "headers": {"Content-Type": "message/rfc822"}, "params": params}
    (item,) = api.ok("POST", f"/v1/users/{user}/classify", **one)["items"]
    assert [item] == api.classify(user, [mail], **params)
    if item["reason"] in ("allowed", "reply", "correspondent", "denied"):
        assert item["verdict"] == ("spam" if item["reason"] == "denied" else "ham")
    return item["reason"]


def stored(api, mail, user=ALICE):
    message_id = api.classify(user, [mail])[0]["id"]
    return api.ok("GET", f"/v1/users/{user}/messages/{message_id}")


def correct(api, mail, label, user=ALICE):
    path = f"/v1/users/{user}/messages/{api.classify(user, [mail])[0]['id']}/label"
    api.ok("PUT", path, json={"label": label}) if label else api.ok("DELETE", path)
