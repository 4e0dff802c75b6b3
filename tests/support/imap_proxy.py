"""A proxy on loopback in front of Dovecot, which misbehaves as other IMAP servers do."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

from tests.support.dovecot import HOST

HANG_UP = b"* BYE Internal error\r\n"


class Proxy(socketserver.ThreadingTCPServer):
    """Tests set `answer`, `edit` and `rewrite`, and may change them at any time."""

    daemon_threads = True

    def __init__(self, dovecot):
        super().__init__((HOST, 0), _Relay)
        self.dovecot = dovecot
        self.port = self.server_address[1]
        self.commands = []  # all that clients have sent, without tags
        self.relays = []
        self.behave()

    def behave(self):
        # Given a command, our own reply to it with TAG for its tag, or None to pass it on.
        self.answer = lambda command: None
        self.edit = lambda line: line  # of Dovecot's replies
        self.rewrite = lambda line: line  # of what is passed on

    def hang_up(self):
        for relay in self.relays:
            relay.hang_up()


class _Relay(socketserver.BaseRequestHandler):
    """Dovecot takes passwords without TLS from loopback, so only the client's side has it."""

    def handle(self):
        proxy, dovecot = self.server, self.server.dovecot
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(dovecot.certificate, dovecot.root / "key.pem")
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError),
            context.wrap_socket(self.request, server_side=True) as client,
            socket.create_connection((HOST, dovecot.imap_port)) as self.upstream,
        ):
            proxy.relays.append(self)
            self.relay(client)

    def relay(self, client):
        unfinished = {client: b"", self.upstream: b""}
        while True:
            for source in [client] if client.pending() else select.select([*unfinished], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                *lines, unfinished[source] = (unfinished[source] + data).split(b"\n")
                for line in (line + b"\n" for line in lines):
                    if source is not client:
                        client.sendall(self.server.edit(line))
                    elif not self.pass_on(line, client):
                        return

    def pass_on(self, line, client):
        tag, _, command = line.rstrip().partition(b" ")
        self.server.commands.append(command)
        if reply := self.server.answer(command):
            client.sendall(reply.replace(b"TAG", tag))
        else:
            self.upstream.sendall(self.server.rewrite(line))
        return reply != HANG_UP

    def hang_up(self):
        with suppress(OSError):
            self.upstream.shutdown(socket.SHUT_RDWR)


@contextmanager
def running_proxy(dovecot):
    with Proxy(dovecot) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            proxy.hang_up()
