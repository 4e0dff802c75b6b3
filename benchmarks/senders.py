"""What 10,000 correspondents and 1,000 rules cost a single request.

Run: python benchmarks/senders.py

Two users take turns, message by message, so that a busy machine slows both alike. One has written
to 10,000 people and has 1,000 rules. The mail is the example mailbox, with a server's usual fields.
"""

import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from server import Deliverer, Server, serving

CORRESPONDENTS, RULES, REQUESTS = 10_000, 1000, 1000
USERS = ("plain", "known")
EXAMPLES = Path(__file__).parents[1] / "examples" / "mailbox.mbox"
TRANSPORT = (
    b"Authentication-Results: mx.example.org; spf=pass; dkim=pass; dmarc=pass\n"
    + b"Received: from out.example.net (out.example.net [192.0.2.1])\n\tby mx.example.org\n" * 4
    + b"DKIM-Signature: v=1; a=rsa-sha256; d=example.net;%s\n" % ((b"\n\t" + b"A" * 72) * 8)
)
KINDS = {
    "a stranger": b"From: stranger%d@example.com\n",
    "a correspondent": b"From: Friend <friend%d@example.net>\n",
    "a reply": b"From: colleague@example.net\nIn-Reply-To: <%d@example.org>\n",
    "an allowed domain": b"From: news@mail.shop%d.example\n",
}


def sent_mail(words: list[bytes]) -> list[bytes]:
    chance = random.Random(0)
    head = b"From: known@example.org\nTo: friend%d@example.net\nMessage-ID: <%d@example.org>\n\n"
    return [head % (n, n) + b" ".join(chance.sample(words, 60)) for n in range(CORRESPONDENTS)]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def compare(server: Server, mail: list[bytes], state: str) -> None:
    deliverers = [Deliverer(server, user) for user in USERS]
    for kind, fields in KINDS.items():
        taken: list[list[float]] = [[], []]
        for number in range(REQUESTS):
            message = TRANSPORT + fields % (number % RULES) + mail[number % len(mail)]
            for who in (number % 2, 1 - number % 2):
                taken[who].append(milliseconds(deliverers[who], message))
        plain, known = map(median, taken)
        print(f"| {state} | {kind} | {plain:.3f} | {known:.3f} | {known / plain - 1:+.1%} |")


def main() -> None:
    text = re.sub(rb"(?m)^From: .*\n", b"", EXAMPLES.read_bytes())
    mail = re.split(rb"(?m)^From .*\n", text)[1:]
    with serving(authserv_ids="mx.example.org", log_level="warning") as server:
        for user in USERS:
            server.send(f"/v1/users/{user}/mailbox", mail)
        server.train(method="svm")
        words = sorted(set(re.findall(rb"[a-z]{3,}", text)))
        server.send("/v1/users/known/mailbox?folder=Sent", sent_mail(words))
        rules = "".join(f"shop{number}.example\n" for number in range(RULES))
        server.post("/v1/users/known/senders?rule=allow", content=rules)
        first = milliseconds(Deliverer(server, "known"), mail[0])

        print("| labels | mail from | without, ms | with, ms | more |\n|---|---|---|---|---|")
        compare(server, mail, "none")
        for user in USERS:
            server.send(f"/v1/users/{user}/mailbox?label=spam", mail[:1])
        compare(server, mail[1:], "one")
        print(f"\nThe first request after a change took {first:.0f} ms.")


if __name__ == "__main__":
    main()
