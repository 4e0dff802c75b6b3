"""Where the server leaves what the commands need to find it. Cheap to import."""

import os
from pathlib import Path

DEFAULT_PORT = 8725
KEY_FILE = "admin.key"
URL_FILE = "server.url"


def data_folder() -> Path:
    shared = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(os.environ.get("MAILTAILOR_DATA_DIR") or f"{shared}/mailtailor").expanduser()


def saved_url() -> str:
    return _saved(URL_FILE) or f"http://127.0.0.1:{DEFAULT_PORT}"


def saved_key() -> str | None:
    if file := os.environ.get("MAILTAILOR_API_KEY_FILE"):
        return Path(file).read_text().strip()
    return _saved(KEY_FILE)


def _saved(name: str) -> str | None:
    path = data_folder() / name
    return path.read_text().strip() if path.exists() else None
