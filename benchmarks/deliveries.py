"""What keeping a message adds to the time of its verdict.

Run: python benchmarks/deliveries.py

The two routes take turns in runs of 500 new messages, each sent as soon as the last is answered.
A run of deliveries is long enough to overlap the writing of its own records.
"""

import re
import time
from itertools import count
from pathlib import Path
from statistics import fmean, median

from server import Deliverer, serving

RUNS, REQUESTS = 8, 500
EXAMPLES = Path(__file__).parents[1] / "examples" / "mailbox.mbox"


def main() -> None:
    mail, numbers = re.split(rb"(?m)^From .*\n", EXAMPLES.read_bytes())[1:], count()
    taken: dict[str, list[float]] = {"classify": [], "deliveries": []}
    with serving() as server:
        server.send("/v1/users/alice/mailbox", mail)
        server.train(method="svm")
        for _ in range(RUNS):
            for route, times in taken.items():
                send = Deliverer(server, "alice", route)
                for _ in range(REQUESTS):
                    message = b"%s%d\n" % (mail[(number := next(numbers)) % len(mail)], number)
                    start = time.perf_counter()
                    send(message)
                    times.append(1000 * (time.perf_counter() - start))
                kept = server.get("/v1/report")["total"]["deliveries"]  # waits for the writes
    assert kept == RUNS * REQUESTS
    print("| ms | classify | deliveries | more |\n|---|---|---|---|")
    for name, average in (("median", median), ("mean", fmean)):
        plain, keeping = map(average, taken.values())
        print(f"| {name} | {plain:.3f} | {keeping:.3f} | {keeping / plain - 1:+.1%} |")


if __name__ == "__main__":
    main()
