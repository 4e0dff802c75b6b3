"""CPU time to read a message, beside the MIME parser alone; and how alike spam and ham can be.

Run: python benchmarks/reading.py CORPORA_FOLDER
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from fast_mail_parser import parse_many
from scenarios import Mail, mailbox
from scipy.sparse import csr_array

from mailtailor.features.document import Bag, Document
from mailtailor.features.minhash import NEAR, fingerprint
from mailtailor.features.packing import pack
from mailtailor.features.reading import read_messages

CORPORA = ("spamassassin", "driverdev", "enron1", "enron2", "enron3")
BATCH = 250
READERS: list[Callable[[list[bytes]], object]] = [
    lambda raws: parse_many(list(raws), threads=1),
    read_messages,
    lambda raws: [read_messages([raw]) for raw in raws],
]


def microseconds(mail: list[Mail]) -> list[str]:
    """Each reader's time for a message. They take turns on each batch; the best of three counts."""
    totals = np.zeros(len(READERS))
    for start in range(0, len(mail), BATCH):
        raws = [message.raw for message in mail[start : start + BATCH]]
        totals += np.min([[seconds(read, raws) for read in READERS] for _ in range(3)], axis=0)
    return [f"{total / len(mail) * 1e6:.0f}" for total in totals]


def seconds(read: Callable[[list[bytes]], object], raws: list[bytes]) -> float:
    start = time.process_time()
    read(raws)
    return time.process_time() - start


def near_copies(bags: list[Bag], spam: list[bool]) -> list[str]:
    """The closest pair of a spam and a ham, and the share of near copies that share a band."""
    sizes = np.array([len(bag.features) for bag in bags], np.int32)
    columns = np.unique(np.concatenate([bag.features for bag in bags]), return_inverse=True)[1]
    rows = csr_array((np.ones(len(columns), np.int32), columns, np.r_[0, sizes.cumsum()]))
    shared = (rows @ rows.T).toarray()
    similarity = shared / np.maximum(sizes[:, None] + sizes - shared, 1)
    closest = similarity[spam][:, np.logical_not(spam)].max()

    bands = np.array([fingerprint(bag) for bag in bags])
    left, right = np.triu(similarity >= NEAR, 1).nonzero()
    return [f"{closest:.2f}", f"{(bands[left] == bands[right]).any(axis=1).mean():.1%}"]


def measure(mail: list[Mail]) -> list[str]:
    results = zip(read_messages([message.raw for message in mail]), mail, strict=True)
    read = [(each.bag, message.spam) for each, message in results if isinstance(each, Document)]
    bags = [bag for bag, _ in read]
    packed = f"{fmean(len(pack(bag)) for bag in bags):.0f}"
    return [*microseconds(mail), packed, *near_copies(bags, [spam for _, spam in read])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    corpora = parser.parse_args().corpora
    print(
        "| corpus | MIME parser alone, µs | in batches, µs | one by one, µs | packed bytes "
        "| closest spam and ham | near copies found |"
    )
    print("|---" * 7 + "|")
    for name in CORPORA:
        print(f"| {name} | {' | '.join(measure(mailbox(name, corpora)))} |")


if __name__ == "__main__":
    main()
