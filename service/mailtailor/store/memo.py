"""Answers that are remembered for as long as nothing is written to the database."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from mailtailor.store.database import Database, Transaction

T = TypeVar("T")


class Memo:
    """Never stale: where the database can't say cheaply that it is unchanged, it is asked again."""

    def __init__(self, db: Database, size: int) -> None:
        self._db, self._size = db, size
        self._known: tuple[int | None, dict[Hashable, Any]] = None, {}

    def recall(self, question: Hashable, ask: Callable[[Transaction], T]) -> T:
        version, (known_at, answers) = self._db.version(), self._known
        if version is None or version != known_at or len(answers) > self._size:
            # A new dictionary, since another thread may be about to put an old answer in the last.
            self._known = version, (answers := {})
        if question not in answers:
            with self._db.reading() as tx:
                answers[question] = ask(tx)
        answer: T = answers[question]
        return answer
