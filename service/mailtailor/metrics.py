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
USERS = Gauge("mailtailor_users", "Users in the database.")
MESSAGES = Gauge("mailtailor_messages", "Users' messages in the database.")
TASKS = Gauge("mailtailor_tasks", "Training tasks in the database.", ["state"])
