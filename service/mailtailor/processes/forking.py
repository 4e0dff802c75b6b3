"""New processes within milliseconds, which share the memory of all that is imported.

A process with threads or database connections cannot fork safely, so a copy of it is set aside
before it has any. `multiprocessing`'s fork server would import everything a second time.
"""

import os
import signal
import socket
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import NamedTuple, NoReturn

from mailtailor.errors import Failure
from mailtailor.logs import crash

MOST_SOCKETS = 4


class Link(NamedTuple):
    """Between a process and its child. The child ends once the `lifeline` is closed."""

    connection: Connection
    lifeline: socket.socket

    def close(self) -> None:
        self.connection.close()
        self.lifeline.close()

    def when_cut(self, action: Callable[[], object]) -> None:
        def watch() -> None:
            self.lifeline.recv(1)
            action()

        Thread(target=watch, daemon=True).start()


# What a child runs. It is given a number and sockets by whoever asks for it.
Main = Callable[[int, Link, list[socket.socket]], None]


class ForkServer:
    """It ends with the process that starts it. Its children may ask it for children too."""

    def __init__(self) -> None:
        self._asking, self._asked = socket.socketpair()
        self.lifeline, self._their_lifeline = socket.socketpair()

    def start(self, main: Main, without: Sequence[socket.socket]) -> None:
        try:
            is_child = os.fork() == 0
        except OSError as error:
            raise Failure(f"The server cannot start a process: {error.strerror}.") from error
        if is_child:
            for unwanted in (self.lifeline, *without):
                unwanted.close()
            _exit_after(lambda: self._serve(main))
        self._asked.close()
        self._their_lifeline.close()

    def fork(self, number: int, sockets: Sequence[socket.socket] = ()) -> Link:
        (connection, theirs), (lifeline, their_lifeline) = socket.socketpair(), socket.socketpair()
        with theirs, their_lifeline:
            files = [each.fileno() for each in (theirs, their_lifeline, *sockets)]
            socket.send_fds(self._asking, [bytes([number])], files)
        return Link(Connection(connection.detach()), lifeline)

    def _serve(self, main: Main) -> None:
        # A signal to the whole group is for the server, which lets its children finish.
        for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD):
            signal.signal(ignored, signal.SIG_IGN)
        while self._their_lifeline not in wait([self._asked, self._their_lifeline]):
            (number,), files, _, _ = socket.recv_fds(self._asked, 1, MOST_SOCKETS)
            try:
                if os.fork() == 0:
                    _exit_after(lambda: self._become(main, number, files))  # noqa: B023
            except OSError:  # out of memory or processes; whoever asked finds the link closed
                crash("fork.failed")
            for file in files:
                os.close(file)

    def _become(self, main: Main, number: int, files: Sequence[int]) -> None:
        self._asked.close()
        self._their_lifeline.close()
        lifeline, *sockets = (socket.socket(fileno=file) for file in files[1:])
        main(number, Link(Connection(files[0]), lifeline), sockets)


def _exit_after(work: Callable[[], None]) -> NoReturn:
    """A fork must never return into its parent's code."""
    try:
        work()
        os._exit(0)
    except Exception:
        crash("process.crashed")
    finally:
        os._exit(1)
