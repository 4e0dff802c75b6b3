"""Commands run inside the test's process, which spares each the start of Python."""

import json
import sys
import uuid

import pytest

from mailtailor.cli import main


class Commands:
    """Each test gets a user and a data folder of its own, on the shared server."""

    def __init__(self, server, monkeypatch, capsys, folder):
        self.api, self.folder = server.api, folder
        self.user = f"{uuid.uuid4().hex}@example.org"
        self._monkeypatch, self._capsys = monkeypatch, capsys
        monkeypatch.setenv("MAILTAILOR_URL", server.url)
        monkeypatch.setenv("MAILTAILOR_API_KEY", server.key)
        monkeypatch.setenv("MAILTAILOR_DATA_DIR", str(folder))

    def run(self, *arguments, expect=0):
        """Standard output and standard error, as `.out` and `.err`."""
        self._monkeypatch.setattr(sys, "argv", ["mailtailor", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = self._capsys.readouterr()
        assert ending.value.code == expect, printed
        return printed

    def imported(self, *arguments, expect=0):
        """The report of an import into the test's user."""
        printed = self.run("import", *arguments, "--user", self.user, "--json", expect=expect)
        return json.loads(printed.out)

    def stored(self, field, user=None):
        """That field of each of the user's messages, by subject."""
        page = self.api.ok("GET", f"/v1/users/{user or self.user}/messages?limit=1000")
        return {item["subject"]: item.get(field) for item in page["items"]}
