"""What a real server does with clients that send too much, too little or too slowly."""

import json
import socket
import time
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import pytest

from mailtailor.web.connections import HEADER_BYTES, MOST_PIPELINED
from tests.support.api import ADMIN_KEY
from tests.support.programs import PATIENCE_SECONDS, eventually
from tests.support.server import Server

TIMEOUT = 1
OPEN_FILES = 128
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n"
KEYLESS = b"POST /v1/users/ann/mailbox HTTP/1.1\r\nHost: x\r\n"
UPLOAD = KEYLESS + b"Authorization: Bearer %s\r\n" % ADMIN_KEY.encode()
LONG_BODY = b"Content-Length: 1000000\r\n\r\n"


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strict")
    server = Server(folder, starter=False, workers=0, client_timeout_seconds=TIMEOUT)
    server.command = ["sh", "-c", f'ulimit -n {OPEN_FILES} && exec "$@"', "sh", *server.command]
    with server:
        yield server
    assert '"level": "error"' not in server.log()


@pytest.fixture
def connect(strict):
    with ExitStack() as stack:

        def connected(sent=b""):
            address = "127.0.0.1", strict.port
            client = stack.enter_context(socket.create_connection(address, PATIENCE_SECONDS))
            with suppress(ConnectionError):
                client.sendall(sent)
            return client

        yield connected


def answer(client):
    with HTTPResponse(client) as response:
        response.begin()
        return response.status, json.loads(response.read())


def rest(client):
    """All that comes until the server closes the connection."""
    received = b""
    with suppress(ConnectionError):
        while chunk := client.recv(2**16):
            received += chunk
    return received


def is_cut_off(client, sent):
    try:
        client.sendall(sent)
    except ConnectionError:
        return True


def test_headers_may_fill_the_limit_in_every_request(connect):
    request = (HEALTH + b"X: ").ljust(HEADER_BYTES - 4, b"a") + b"\r\n\r\n"
    client = connect()
    for _ in range(2):
        client.sendall(request)
        assert answer(client)[0] == 200


@pytest.mark.parametrize(
    "sent",
    [
        (HEALTH + b"X: ").ljust(HEADER_BYTES - 3, b"a") + b"\r\n\r\n",
        HEALTH + b"X: a\r\n" * HEADER_BYTES,
        b"GET /" + b"a" * HEADER_BYTES,
        UPLOAD + b"Transfer-Encoding: chunked\r\n\r\n0\r\n" + b"X: a\r\n" * HEADER_BYTES,
    ],
    ids=["one header", "many headers", "address", "trailers"],
)
def test_more_is_refused(connect, sent):
    status, problem = answer(connect(sent))
    assert status == 431
    assert "65,536 bytes" in problem["detail"]


def test_silent_clients_are_dropped_but_one_between_requests_is_kept(connect):
    kept = connect(HEALTH + b"\r\n")
    assert answer(kept)[0] == 200
    mute, in_headers, in_body = connect(), connect(HEALTH), connect(UPLOAD + LONG_BODY + b"From")
    assert rest(mute) == b""
    assert [answer(client)[0] for client in (in_headers, in_body)] == [408, 408]
    kept.sendall(HEALTH + b"\r\n")
    assert answer(kept)[0] == 200


@pytest.mark.parametrize(
    ("start", "drop"),
    [
        (HEALTH + b"X: ", b"a"),
        (HEALTH + b"\r\n", b"\r\n"),
        (UPLOAD + LONG_BODY, b"a"),
        (KEYLESS + b"Content-Length: 1000000000\r\n\r\n", b"a" * 1000),
    ],
    ids=["headers", "blank lines", "body", "refused body"],
)
def test_a_trickle_does_not_keep_a_connection(connect, start, drop):
    client = connect(start)
    assert eventually(lambda: is_cut_off(client, drop), "the server to hang up")


def test_a_steady_upload_may_outlast_the_timeout(connect):
    pieces = [b"From: bob@example.org\nSubject: Slowly\n\n", *[b"word " * 200] * 20]
    client = connect(UPLOAD + b"Content-Length: %d\r\n\r\n" % sum(map(len, pieces)))
    for piece in pieces:
        client.sendall(piece)
        time.sleep(TIMEOUT / 10)
    assert answer(client)[1]["added"] == 1


def test_a_client_that_takes_no_answer_is_dropped(connect):
    client = connect(b"GET /openapi.json HTTP/1.1\r\nHost: x\r\n\r\n" * MOST_PIPELINED)
    assert eventually(lambda: is_cut_off(client, b"\r\n"), "the server to hang up")


def test_pipelined_requests_are_answered_up_to_a_limit(connect):
    def answered(count):
        last = HEALTH + b"Connection: close\r\n\r\n"
        return rest(connect((HEALTH + b"\r\n") * (count - 1) + last)).count(b"200 OK")

    assert answered(MOST_PIPELINED) == MOST_PIPELINED
    assert answered(10 * MOST_PIPELINED) < MOST_PIPELINED


def test_more_silent_clients_than_files_keep_nobody_out(strict, connect):
    assert strict.has_logged("connections.limited")
    for _ in range(OPEN_FILES):
        connect(), connect(HEALTH)
    message = b"From: bob@example.org\nSubject: Let me in\n\nHello.\n"
    client = connect(UPLOAD + b"Content-Length: %d\r\n\r\n%s" % (len(message), message))
    assert answer(client)[1]["added"] == 1
