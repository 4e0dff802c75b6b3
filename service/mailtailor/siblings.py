"""Questions between the processes of one server, about what each holds in its memory."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing, suppress
from enum import IntEnum
from typing import NamedTuple, Self

LONGEST_WAIT_SECONDS = 5


class Question(IntEnum):
    FLUSH = 0
    METRICS = 1


Answers = Mapping[Question, Callable[[], Awaitable[bytes]]]


class _Inbox(NamedTuple):
    """A question is one byte, with a socket for the answer. It waits for a process to restart."""

    asking: socket.socket
    asked: socket.socket


class Siblings(NamedTuple):
    """By default there are none."""

    inboxes: Sequence[_Inbox] = ()
    number: int = 0  # of this process

    @classmethod
    def for_processes(cls, count: int) -> Self:
        inboxes = [_Inbox(*socket.socketpair()) for _ in range(count if count > 1 else 0)]
        for inbox in inboxes:
            inbox.asking.setblocking(False)
        return cls(inboxes)

    async def ask(self, question: Question) -> dict[int, bytes]:
        """The answers of those that gave one in time, by their numbers."""
        others = [number for number in range(len(self.inboxes)) if number != self.number]
        answers = await asyncio.gather(*(_ask(self.inboxes[n], question) for n in others))
        return {number: answer for number, answer in zip(others, answers, strict=True) if answer}

    @asynccontextmanager
    async def answering(self, answers: Answers) -> AsyncIterator[None]:
        if not self.inboxes:
            yield
            return
        loop, asked = asyncio.get_running_loop(), self.inboxes[self.number].asked
        replying: set[asyncio.Task[None]] = set()

        async def reply(question: Question, asker: socket.socket) -> None:
            with asker, suppress(ConnectionError):
                asker.setblocking(False)
                await loop.sock_sendall(asker, await answers[question]())

        def take_question() -> None:
            (question,), (file,), _, _ = socket.recv_fds(asked, 1, 1)
            task = loop.create_task(reply(Question(question), socket.socket(fileno=file)))
            replying.add(task)
            task.add_done_callback(replying.discard)

        loop.add_reader(asked.fileno(), take_question)
        try:
            yield
        finally:
            loop.remove_reader(asked.fileno())


async def _ask(inbox: _Inbox, question: Question) -> bytes:
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=ours)
    with closing(writer), suppress(OSError):  # which a timeout is too
        with theirs:
            socket.send_fds(inbox.asking, [bytes([question])], [theirs.fileno()])
        async with asyncio.timeout(LONGEST_WAIT_SECONDS):
            return await reader.read()
    return b""
