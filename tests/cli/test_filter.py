import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.delivery import (
    HAM,
    SPAM,
    as_addressed,
    contrary_user,
    labels_of,
    new_name,
    without_stamp,
)
from tests.support.programs import PATIENCE_SECONDS
from tests.support.server import MAILTAILOR

PATIENT = ("--timeout", str(PATIENCE_SECONDS))


@pytest.fixture
def run(server):
    def filtered(*arguments, message=SPAM, environment=server.environment):
        done = subprocess.run(
            [MAILTAILOR, "filter", *PATIENT, *map(str, arguments)],
            input=message,
            env=environment,
            capture_output=True,
            timeout=2 * PATIENCE_SECONDS,
        )
        assert done.returncode == 0, done.stderr
        return done

    return filtered


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_headers_are_added_and_every_other_byte_stays(run, end):
    message = (b"From bob Mon Jan  5 09:00 2026\n" + SPAM).replace(b"\n", end) + b"\0\xff\r no end"
    done = run("--user", "nobody", message=message)
    assert without_stamp(done.stdout) == message
    assert done.stdout.startswith(b"From bob ")
    assert end + b"X-Spam-Flag: YES" + end in done.stdout
    assert done.stderr == b""


def test_names(run, server):
    user = contrary_user(server.api)
    assert b"X-Spam-Flag: YES" in run("--user", as_addressed(user), message=HAM).stdout
    for stranger in ["nobody", "../keys", "--help?zoë#"]:
        stamped = run(f"--user={stranger}", message=HAM).stdout
        assert b"(base model)" in stamped
        assert b"tests=MAILTAILOR_HAM" in stamped


def test_learning(run, server):
    user = new_name()
    for label in ("spam", "ham"):
        assert run("--user", as_addressed(user), "--learn", label).stdout == SPAM
        assert labels_of(server.api, user) == [label]


def test_address_and_key_from_a_file_and_no_environment(run, server, tmp_path):
    key = server.api.ok("POST", "/v1/keys", json={"scope": "classify"})["key"]
    file = tmp_path / "mailtailor.env"
    text = (
        f'\ufeff# Mail\r\nexport MAILTAILOR_URL="{server.url}/"\r\nMAILTAILOR_API_KEY = {key}\r\n'
    )
    file.write_bytes(text.encode())
    assert b"X-Spam-Flag" in run("--user", "nobody", "--config", file, environment={}).stdout


@pytest.mark.parametrize(
    ("arguments", "message", "cause"),
    [
        (["--user=ada", "--url=127.0.0.1"], SPAM, b"not an http"),
        (["--user=ada", "--key=wrong"], SPAM, b"API key is unknown"),
        (["--user=ada", "--config=missing.env"], SPAM, b"missing.env"),
        (["--user=ada"], b"%PDF-1.7\n", b"PDF"),
        (["--user=ada"], b"", b"empty"),
        (["--user", "--help"], SPAM, b"--user"),
        ([], SPAM, b"--user"),
    ],
    ids=["address", "key", "file", "no mail", "empty", "option as name", "no user"],
)
def test_whatever_fails_the_message_passes_unchanged(run, arguments, message, cause):
    done = run(*arguments, message=message)
    assert done.stdout == message
    assert cause in done.stderr


def test_a_server_that_is_down(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run("--user=ada", "--url", f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert done.stdout == SPAM
    assert b"no answer from" in done.stderr


def test_a_server_that_never_answers(run):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        done = run("--user=ada", "--url", url, "--timeout", 0.3)
    assert done.stdout == SPAM
    assert b"in time" in done.stderr


def test_a_server_that_is_not_mailtailor(run):
    def answer(listener):
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nHi")
            connection.makefile("rb").read()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(PATIENCE_SECONDS)
        pool.submit(answer, listener)
        done = run("--user=ada", "--url", f"http://127.0.0.1:{listener.getsockname()[1]}")
    assert done.stdout == SPAM
    assert b"answered 200 with text/plain" in done.stderr


def test_a_message_that_cannot_be_written_is_a_temporary_failure(server):
    with Path("/dev/full").open("wb") as full:
        command = [MAILTAILOR, "filter", "--user=ada"]
        done = subprocess.run(command, input=SPAM, stdout=full, env=server.environment)
    assert done.returncode == os.EX_TEMPFAIL


def test_it_imports_only_the_standard_library_and_not_the_server(server):
    program = (
        "import sys; before = set(sys.modules); from mailtailor.cli import main; main();"
        "print(*set(sys.modules) - before, file=sys.stderr)"
    )
    command = [sys.executable, "-c", program, "filter", "--user=nobody", *PATIENT]
    done = subprocess.run(command, input=SPAM, env=server.environment, capture_output=True)
    modules = done.stderr.decode().split()
    assert b"X-Spam-Flag" in done.stdout
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"mailtailor"}
    assert "mailtailor.server" not in modules
