import pytest

from tests.support.gates import Gates
from tests.support.processes import is_alive, pids
from tests.support.programs import eventually, free_port
from tests.support.server import Server


@pytest.fixture(scope="package")
def pair(tmp_path_factory):
    """A server of two processes, with gates and a base model. Each test names its own users."""
    folder, spamd_port = tmp_path_factory.mktemp("pair"), free_port()
    options = "--processes", 2, "--spamd-port", spamd_port, "--spamd-deliver"
    server = Server(folder, *options, starter=False)
    server.gates, server.spamd_port = Gates(folder), spamd_port
    with server.gates.fit(server):
        eventually(lambda: server.has_logged("process.started"))
        server.api.add_public_mail()
        server.api.train()
        yield server
        others = pids(server, "process.started") + pids(server, "bulk.started")
        server.process.kill()
        eventually(lambda: not any(map(is_alive, others)), "the others to follow the first")
