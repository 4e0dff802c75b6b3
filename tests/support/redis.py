"""A Redis of the tests' own, which they may stop."""

import redis

from tests.support.programs import free_port, listens
from tests.support.server import Program


class Redis(Program):
    def __init__(self, folder, command=("redis-server", "--save", "")):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        place = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder)]
        super().__init__(folder, [*command, *place], environment=None)

    def ask(self, *command):
        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*command)

    def _is_up(self):
        return listens(self.port)
