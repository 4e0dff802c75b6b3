"""Posting one message to the API without httpx, which is slow to import."""

import json
import os
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from mailtailor.accounts import names
from mailtailor.data_folder import saved_key, saved_url

CONNECTIONS = {"http": HTTPConnection, "https": HTTPSConnection}
NO_USER = " "  # a name that nobody can have
MOST_ANSWER_BYTES = 2**16


class LightClient:
    """Address and key: as given, else from the file, the environment or the data folder."""

    def __init__(self, url: str | None, key: str | None, file: str | None) -> None:
        settings = os.environ | (_settings_in(Path(file)) if file else {})
        self._url = url or settings.get("MAILTAILOR_URL") or saved_url()
        self._key = (key or settings.get("MAILTAILOR_API_KEY") or saved_key() or "").strip()
        # http.client would refuse a line break too, but quote the key into the mail log.
        if not self._key or not self._key.isprintable():
            raise ValueError("no usable API key; set MAILTAILOR_API_KEY, or give --config")

    def post(self, user: str, route: str, message: bytes) -> Any:
        """The JSON answer of `/v1/users/{user}/{route}`."""
        server = urlsplit(self._url)
        if server.scheme not in CONNECTIONS or not server.hostname:
            raise ValueError(f"{self._url} is not an http:// or https:// address")
        name = names.fold(user)
        segment = quote(name if names.is_possible(name) else NO_USER)
        path = f"{server.path.rstrip('/')}/v1/users/{segment}/{route}"
        headers = {
            "Authorization": f"Bearer {self._key}".encode(),
            "Content-Type": b"message/rfc822",
        }
        try:
            connection = CONNECTIONS[server.scheme](server.netloc)
            connection.request("POST", path, message, headers)
            response = connection.getresponse()
            body = response.read(MOST_ANSWER_BYTES)
        except (OSError, HTTPException) as error:
            raise ConnectionError(f"no answer from {self._url} ({error})") from error
        kind = response.headers.get_content_type()
        if kind == "application/problem+json":
            raise ValueError(json.loads(body)["detail"])
        if response.status != 200 or kind != "application/json":
            raise ValueError(f"{self._url} answered {response.status} with {kind}")
        return json.loads(body)


def _settings_in(file: Path) -> dict[str, str]:
    """`NAME=value` lines, as a shell, systemd or Docker reads them."""
    lines = (line.partition("=") for line in file.read_text("utf-8-sig").splitlines())
    return {
        name.strip().removeprefix("export "): value.partition(" #")[0].strip().strip("\"'")
        for name, _, value in lines
    }
