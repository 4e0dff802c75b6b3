"""What Prometheus is told. No label names a user, so the series don't grow with them."""

import json
from collections.abc import Iterable, Mapping

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    disable_created_metrics,
    generate_latest,
)

disable_created_metrics()  # type: ignore[no-untyped-call]

REQUESTS = Histogram(
    "mailtailor_request_seconds",
    "HTTP requests that this process has answered.",
    ["method", "route", "status"],
    buckets=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60),
)
VERDICTS = Counter(
    "mailtailor_verdicts", "Messages that this process has classified.", ["verdict", "model"]
)
DELIVERIES = Counter(
    "mailtailor_deliveries", "Deliveries to this process, by what became of the record.", ["record"]
)
CORRECTIONS = Counter(
    "mailtailor_corrections", "Labels that users have set through this process.", ["kind"]
)
OF_THE_SITE = CollectorRegistry()  # the same whichever process is asked
USERS = Gauge("mailtailor_users", "Users in the database.", registry=OF_THE_SITE)
MESSAGES = Gauge("mailtailor_messages", "Users' messages in the database.", registry=OF_THE_SITE)
TASKS = Gauge(
    "mailtailor_tasks", "Training tasks in the database.", ["state"], registry=OF_THE_SITE
)

# A series that begins at 1 shows no increase, so an alert would miss the first of each.
for _record in ("kept", "dropped", "no_user"):
    DELIVERIES.labels(_record)
for _kind in ("rescued", "missed", "confirmed", "other"):
    CORRECTIONS.labels(_kind)

Count = tuple[int, dict[str, str], float]  # a counter's place below, its labels and its increase

_COUNTERS = VERDICTS, DELIVERIES, CORRECTIONS


def take_counts() -> list[Count]:
    """In a bulk process, for the process that it works for."""
    counts = []
    for place, counter in enumerate(_COUNTERS):
        (family,) = counter.collect()
        counter.clear()
        counts += [(place, sample.labels, sample.value) for sample in family.samples]
    return counts


def add_counts(counts: Iterable[Count]) -> None:
    for place, labels, increase in counts:
        _COUNTERS[place].labels(**labels).inc(increase)


def of_this_process() -> bytes:
    return json.dumps(
        [
            (family.name, family.documentation, family.type, [s[:3] for s in family.samples])
            for family in REGISTRY.collect()
        ]
    ).encode()


def exposition(by_process: Mapping[int, bytes] | None = None) -> bytes:
    """Several processes have series of their own: a sum would fall whenever one restarts."""
    processes = _OfProcesses(by_process) if by_process else REGISTRY
    return generate_latest(processes) + generate_latest(OF_THE_SITE)


class _OfProcesses:
    def __init__(self, by_process: Mapping[int, bytes]) -> None:
        self._by_process = by_process

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        for number, told in sorted(self._by_process.items()):
            for name, documentation, kind, samples in json.loads(told):
                family = families.setdefault(name, Metric(name, documentation, kind))
                for sample, labels, value in samples:
                    family.add_sample(sample, labels | {"process": str(number)}, value)
        return families.values()
