"""Asking the API for all that is stored, and finding an earlier answer in a later one."""

import math

# What tells the items of a list apart: the first of these that they have.
IDENTIFIERS = ("id", "version", "position", "name")


def of_site(api):
    """Answers by path."""
    found = {path: _get(api, path) for path in ("/v1/users", "/v1/corpora", "/v1/keys", "/v1/jobs")}
    for corpus in found["/v1/corpora"]["items"]:
        found[path] = _get(api, path := f"/v1/corpora/{corpus['name']}/messages")
    for job in found["/v1/jobs"]["items"]:
        found[path] = _get(api, path := f"/v1/jobs/{job['id']}/tasks")
    for user in found["/v1/users"]["items"]:
        found |= of_user(api, user["name"])
        for alias in user["aliases"]:
            found[path] = _get(api, path := f"/v1/users/{alias}")
    return found


def of_user(api, name):
    paths = (f"/v1/users/{name}{part}" for part in ("", "/messages", "/models"))
    return {path: _get(api, path) for path in paths}


def again(api, answers):
    return {path: _get(api, path) for path in answers}


def post(api, release, request):
    """Send a file of the recording, as one of its `requests.json` describes."""
    content, headers = release.read(request["file"]), {"Content-Type": request["type"]}
    return api.ok("POST", request["path"], content=content, headers=headers)


def statuses(api, key, requests):
    """How each request, such as `GET /metrics`, ends with this key."""
    given = {"headers": {"Authorization": f"Bearer {key}"}, "content": b"Subject: Hi\n\nHello\n"}
    return {line: api.http.request(*line.split(), **given).status_code for line in requests}


def losses(before, now, place=""):
    """What `before` holds and `now` doesn't. More fields and more items are no loss."""
    if isinstance(before, list) and isinstance(now, list):
        if before and isinstance(before[0], dict):
            key = next((key for key in IDENTIFIERS if key in before[0]), None)
            before, now = _by(key, before), _by(key, now)
        else:
            return [f"{place}: {item!r} is gone" for item in before if item not in now]
    if isinstance(before, dict) and isinstance(now, dict):
        found = [f"{place}/{key} is gone" for key in before if key not in now]
        for key in (key for key in before if key in now):
            found += losses(before[key], now[key], f"{place}/{key}")
        return found
    if isinstance(before, float) and isinstance(now, float):
        same = math.isclose(before, now, rel_tol=1e-5, abs_tol=1e-6)  # weights have 32 bits
    else:
        same = before == now
    return [] if same else [f"{place}: {before!r} became {now!r}"]


def _by(key, items):
    return {item[key] if key else place: item for place, item in enumerate(items)}


def _get(api, path):
    answer = api.ok("GET", path, params={"limit": 1000})
    assert not answer.get("next_cursor")
    return answer
