"""The API, as commands use it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import quote

import httpx
import typer

from mailtailor.data_folder import KEY_FILE, data_folder, saved_key, saved_url
from mailtailor.errors import Exit, Failure

Url = Annotated[
    str | None,
    typer.Option(envvar="MAILTAILOR_URL", help="The server. By default, the one started here."),
]
ApiKey = Annotated[
    str | None,
    typer.Option(envvar="MAILTAILOR_API_KEY", help="By default, the key in the data folder."),
]
UserOption = Annotated[str, typer.Option("--user", "-u", help="A user's name or alias.")]

TIMEOUT = httpx.Timeout(600, connect=5)
LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Refused(Failure):
    """The server answered with a problem document."""

    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        code = Exit.UNREACHABLE if status in (502, 503, 504) else Exit.FAILED
        super().__init__(problem["detail"], code)
        self.status = status
        self.problem = problem


def path(*segments: object) -> str:
    """`path("users", name, "scores")`, with each segment quoted."""
    return "/v1/" + "/".join(quote(str(s), safe="", errors="replace") for s in segments)


class Client:
    def __init__(self, url: str | None, key: str | None) -> None:
        self.url = url or saved_url()
        if not self.url.startswith(("http://", "https://")):
            raise Failure(
                f"The address {self.url} must start with http:// or https://.", Exit.USAGE
            )
        if not (key := key or saved_key()):
            raise Failure(
                f"No API key. Start `mailtailor serve`, which leaves one in "
                f"{data_folder() / KEY_FILE}, or set MAILTAILOR_API_KEY.",
                Exit.UNREACHABLE,
            )
        try:
            self._http = httpx.Client(
                base_url=self.url,
                headers={b"Authorization": f"Bearer {key}".encode()},
                timeout=TIMEOUT,
                trust_env=httpx.URL(self.url).host not in LOOPBACK,  # no proxy for this machine
            )
        except httpx.InvalidURL as error:
            raise Failure(f"{self.url} is not an address: {error}.", Exit.USAGE) from error

    def call(self, method: str, path: str, **request: Any) -> Any:
        """The answer's JSON. `request` is as for httpx; parameters that are None are left out."""
        with self.stream(method, path, **request) as response:
            body = response.read()
        if body and "json" not in response.headers.get("content-type", ""):
            raise Failure(f"The server at {self.url} is not mailtailor.", Exit.UNREACHABLE)
        return response.json() if body else None

    def pages(self, path: str, **params: Any) -> Iterator[dict[str, Any]]:
        """The items of every page."""
        cursor = None
        while True:
            page = self.call("GET", path, params={"limit": 1000, **params, "cursor": cursor})
            yield from page["items"]
            if not (cursor := page["next_cursor"]):
                return

    @contextmanager
    def stream(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        params = {k: v for k, v in request.pop("params", {}).items() if v is not None}
        try:
            with self._http.stream(method, path, params=params, **request) as response:
                if not response.is_success:
                    raise _refusal(response)
                yield response
        except httpx.TransportError as error:
            raise Failure(
                f"No answer from {self.url} ({error or 'timed out'}). "
                "Is `mailtailor serve` running?",
                Exit.UNREACHABLE,
            ) from error


def _refusal(response: httpx.Response) -> Refused:
    response.read()
    if response.headers.get("content-type") == "application/problem+json":
        return Refused(response.status_code, response.json())
    detail = f"{response.url} answered {response.status_code} {response.reason_phrase}."
    return Refused(response.status_code, {"detail": detail})
