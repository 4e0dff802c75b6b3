"""The listener's limits, in this process."""

import asyncio
import socket

import pytest

from mailtailor.spamd.listener import SpamdOptions, listening
from tests.support.delivery import HAM, labels_of

PING, PONG = b"PING SPAMC/1.5\r\n\r\n", b"SPAMD/1.5 0 PONG\r\n"
WITH_MESSAGE = b"User: ada\r\nContent-length: %d\r\n\r\n%s" % (len(HAM), HAM)


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'mailtailor.db'}"


def replies_to(service, *requests, **options):
    """Each request has a connection of its own, and all are open at once."""

    async def converse():
        spamd = SpamdOptions(socket.create_server(("127.0.0.1", 0)), **options)
        async with listening(service, spamd):
            clients = [await asyncio.open_connection(*spamd.socket.getsockname()) for _ in requests]
            answers = []
            for (reader, writer), request in reversed(list(zip(clients, requests, strict=True))):
                writer.write(request)
                answers.insert(0, await reader.read())
                writer.close()
            return answers

    return asyncio.run(converse())


def test_tell_is_off_by_default(api):
    tell = b"TELL SPAMC/1.5\r\nSet: local\r\nMessage-class: spam\r\n" + WITH_MESSAGE
    [reply] = replies_to(api.service, tell)
    assert reply.startswith(b"SPAMD/1.0 69 ")
    assert b"--spamd-tell" in reply
    assert labels_of(api, "ada") == []


def test_without_a_model_the_client_is_told_to_try_later(api):
    [reply] = replies_to(api.service, b"CHECK SPAMC/1.5\r\n" + WITH_MESSAGE)
    assert reply.startswith(b"SPAMD/1.0 75 EX_TEMPFAIL There is no model yet")


def test_a_client_that_stalls_is_sent_away(api):
    [reply] = replies_to(api.service, b"CHECK SPAMC/1.5\r\n", timeout_seconds=0.05)
    assert reply.startswith(b"SPAMD/1.0 79 ")


def test_a_client_that_is_slow_holds_up_no_other(api):
    assert replies_to(api.service, PING, b"SKIP SPAMC/1.5\r\n\r\n", PING) == [PONG, b"", PONG]


def test_one_connection_too_many(api):
    first, second = replies_to(api.service, PING, b"", most_connections=1)
    assert first == PONG
    assert second.startswith(b"SPAMD/1.0 75 ")
