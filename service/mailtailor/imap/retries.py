"""When a running `watch` asks again for a message that the server has withheld."""

import time

LONGEST_PAUSE_SECONDS = 3600


class Retries:
    """The pause doubles, since each attempt may cost the connection."""

    def __init__(self) -> None:
        self._failures: dict[tuple[str, int], tuple[float, float]] = {}  # when, and the pause

    def is_due(self, folder: str, uid: int) -> bool:
        failure = self._failures.get((folder, uid))
        return failure is None or time.monotonic() >= sum(failure)

    def has_failed(self, folder: str, uid: int) -> bool:
        return (folder, uid) in self._failures

    def fail(self, folder: str, uid: int) -> None:
        _, pause = self._failures.get((folder, uid), (0, 0.5))
        self._failures[folder, uid] = time.monotonic(), min(2 * pause, LONGEST_PAUSE_SECONDS)
