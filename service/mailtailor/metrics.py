"""What Prometheus is told. No label names a user, so the series don't grow with them."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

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
USERS = Gauge("mailtailor_users", "Users in the database.")
MESSAGES = Gauge("mailtailor_messages", "Users' messages in the database.")
TASKS = Gauge("mailtailor_tasks", "Training tasks in the database.", ["state"])

# A series that begins at 1 shows no increase, so an alert would miss the first of each.
for _record in ("kept", "dropped", "no_user"):
    DELIVERIES.labels(_record)
for _kind in ("rescued", "missed", "confirmed", "other"):
    CORRECTIONS.labels(_kind)
