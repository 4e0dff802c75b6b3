"""Peak memory and time for importing a large mbox, and the speed of splitting one (Linux).

    python benchmarks/import_memory.py CORPORA/spamassassin.tar.xz --gigabytes 2

The given mail is repeated, with a new Message-ID each time, up to the size that is asked for. A
message near the size limit comes after every 500 MB. The scratch folder needs three times the size.
"""

import argparse
import base64
import json
import mailbox
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import cycle
from pathlib import Path

from server import MAILTAILOR, Server, serving

from mailtailor.mail.containers import RawMessage, read_path, write_mbox

MB = 10**6
LARGE_EVERY = 500 * MB
LARGE_HEADER = (
    b"From: ada@example.org\nSubject: Holiday film\nContent-Type: multipart/mixed; boundary=b\n\n"
    b"--b\n\nHere it is.\n\nFrom Ada\n--b\nContent-Type: video/mp4\n"
    b"Content-Transfer-Encoding: base64\n\n"
)


def write_large_mbox(path: Path, mail: list[bytes], size: int) -> int:
    large = LARGE_HEADER + base64.encodebytes(random.Random(0).randbytes(36 * MB)) + b"--b--\n"
    count, next_large = 0, LARGE_EVERY // 2
    with path.open("wb") as file:
        for message in cycle(mail):
            if file.tell() >= size:
                break
            if file.tell() >= next_large:
                message, next_large = large, next_large + LARGE_EVERY
            count += 1
            file.write(write_mbox([b"Message-ID: <%d@example.org>\n%s" % (count, message)]))
    return count


def peak_megabytes(pid: int) -> float:
    """The most that the process has had resident, or 0 once it has ended."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024 / MB
    return 0


def descendants(pid: int) -> Iterator[int]:
    for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
        yield child
        yield from descendants(child)


def by_command(mbox: Path, server: Server) -> tuple[int, str]:
    command = [MAILTAILOR, "import", str(mbox), "--user", "ada", "--json"]
    with tempfile.TemporaryFile() as report:
        client, peak = subprocess.Popen(command, env=server.environment, stdout=report), 0.0
        while client.poll() is None:
            peak = max(peak, peak_megabytes(client.pid))
            time.sleep(0.05)
        report.seek(0)
        return json.load(report)["added"], f"{peak:.0f} MB"


def by_upload(mbox: Path, server: Server) -> tuple[int, str]:
    with mbox.open("rb") as file:
        return server.post("/v1/users/ada/mailbox", content=file)["added"], "-"


def megabytes_per_second(path: Path, split: Callable[[Path], Iterable[object]]) -> float:
    start = time.process_time()
    for _ in split(path):
        pass
    return path.stat().st_size / MB / (time.process_time() - start)


def split_with_mailbox(path: Path) -> Iterator[bytes]:
    with closing(mailbox.mbox(path)) as box:
        yield from map(box.get_bytes, box.iterkeys())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("mail", type=Path, help="any file or folder that can be imported")
    parser.add_argument("--gigabytes", type=float, default=2)
    arguments = parser.parse_args()
    mail = [item.data for item in read_path(arguments.mail) if isinstance(item, RawMessage)]

    with tempfile.TemporaryDirectory() as scratch:
        mbox = Path(scratch, "mail.mbox")
        write_large_mbox(mbox, mail, 100 * MB)
        ours, theirs = (megabytes_per_second(mbox, f) for f in (read_path, split_with_mailbox))
        print(f"Splitting 100 MB: {ours:.0f} MB/s; Python's mailbox.mbox: {theirs:.0f} MB/s")

        count = write_large_mbox(mbox, mail, int(arguments.gigabytes * 1000 * MB))
        print(f"{mbox.stat().st_size / MB:,.0f} MB, {count:,} messages", flush=True)
        for name, send in {"mailtailor import": by_command, "one upload": by_upload}.items():
            with serving() as server:
                start, idle = time.monotonic(), peak_megabytes(server.pid)
                added, client_peak = send(mbox, server)
                print(
                    f"{name}: {added:,} added in {time.monotonic() - start:.0f} s; "
                    f"peak of the client {client_peak}, "
                    f"of the API {peak_megabytes(server.pid):.0f} MB ({idle:.0f} MB when idle), "
                    f"of a bulk process {max(map(peak_megabytes, descendants(server.pid))):.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
