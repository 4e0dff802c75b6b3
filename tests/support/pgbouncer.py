"""PgBouncer in transaction mode, in front of the tests' PostgreSQL."""

from tests.support.postgres import ACCOUNT
from tests.support.programs import free_port, listens
from tests.support.server import Program

CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={postgres} user=postgres

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
min_pool_size = 3
; Hands the sessions out in turn, so that nothing can rely on getting the same one again.
server_round_robin = 1
"""


class PgBouncer(Program):
    def __init__(self, folder, postgres):
        self.port, self._postgres = free_port(), postgres
        file = folder / "pgbouncer.ini"
        account = ["--user", ACCOUNT] if ACCOUNT else []
        super().__init__(folder, ["/usr/sbin/pgbouncer", *account, file], environment=None)
        file.write_text(CONFIGURATION.format(postgres=postgres.port, port=self.port))

    def url_for(self, direct_url):
        return direct_url.replace(f":{self._postgres.port}/", f":{self.port}/")

    def _is_up(self):
        return listens(self.port)
