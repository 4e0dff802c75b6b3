"""What keeping a message adds to the time of its verdict, and to the server's work.

Run: python benchmarks/deliveries.py

For the time, the two routes take turns message by message, so that a busy machine slows both alike.
For the work, which includes writing the records, they take turns in runs. It needs Linux.
"""

import os
import re
import time
from itertools import count
from pathlib import Path
from statistics import median

from server import Deliverer, Server, serving

ROUTES = ("classify", "deliveries")
RUNS, REQUESTS = 4, 500
EXAMPLES = Path(__file__).parents[1] / "examples" / "mailbox.mbox"


def cpu_seconds(server: Server) -> float:
    server.get("/v1/keys")  # as any such request does, this waits for the records
    user, system = Path(f"/proc/{server.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    examples = re.split(rb"(?m)^From .*\n", EXAMPLES.read_bytes())[1:]
    new_mail = (b"%s%d\n" % (examples[number % len(examples)], number) for number in count())
    waits: dict[str, list[float]] = {route: [] for route in ROUTES}
    work = dict.fromkeys(ROUTES, 0.0)
    with serving() as server:
        server.send("/v1/users/alice/mailbox", examples)
        server.train(method="svm")
        senders = {route: Deliverer(server, "alice", route) for route in ROUTES}
        for route in ROUTES * RUNS * REQUESTS:
            message, start = next(new_mail), time.perf_counter()
            senders[route](message)
            waits[route].append(time.perf_counter() - start)
        for route in ROUTES * RUNS:
            start = cpu_seconds(server)
            for _ in range(REQUESTS):
                senders[route](next(new_mail))
            work[route] += (cpu_seconds(server) - start) / (RUNS * REQUESTS)
        assert server.get("/v1/report")["total"]["deliveries"] == 2 * RUNS * REQUESTS
    print("| ms for a message | classify | deliveries | more |\n|---|---|---|---|")
    rows = {"median wait": map(median, waits.values()), "server's CPU": work.values()}
    for name, (plain, keeping) in rows.items():
        print(f"| {name} | {1000 * plain:.2f} | {1000 * keeping:.2f} | {keeping / plain - 1:.0%} |")


if __name__ == "__main__":
    main()
