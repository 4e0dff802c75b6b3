"""One JSON object a line. Records name ids, never the text of mail."""

import json
import logging
import random
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

ANONYMOUS = "anonymous"

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
actor: ContextVar[str] = ContextVar("actor", default="mailtailor")

log = logging.getLogger("mailtailor")

_JSON = json.JSONEncoder(default=str)


def new_request_id() -> str:
    return random.randbytes(8).hex()  # no secret, and each fork seeds itself anew


def event(name: str, /, **facts: object) -> None:
    log.info(name, extra={"facts": facts})


def warn(name: str, /, **facts: object) -> None:
    log.warning(name, extra={"facts": facts})


def crash(name: str, /, **facts: object) -> None:
    """Record the exception that is being handled."""
    log.exception(name, extra={"facts": facts})


def audit(name: str, /, **facts: object) -> None:
    """Record a change and who made it."""
    event(name, actor=actor.get(), **facts)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote mail, so only its type and place are kept.
            line["error"] = type(error).__name__
            line["traceback"] = traceback.format_tb(error.__traceback__)
        return _JSON.encode({k: v for k, v in line.items() if v is not None})


def start_logging(level: str) -> None:
    # No line shows these. The Logging HOWTO names them under "Optimization".
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(level.upper())
