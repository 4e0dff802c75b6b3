"""Holding real processes at chosen points, so that a fault strikes there and not by luck."""

import os
import sys
import time
import uuid
from pathlib import Path

from tests.support.programs import eventually


class Gate:
    """A file closes it. Each call that it holds waits on a file of its own."""

    def __init__(self, folder, name):
        self._file = Path(folder, name)

    def close(self):
        self._file.touch()

    def open(self):
        self._file.unlink(missing_ok=True)
        self.let_through()

    def let_through(self):
        """Only those that wait now."""
        for mark in self._marks():
            mark.unlink(missing_ok=True)

    def holding(self, count=1):
        """The ids of the processes that wait here, once there are that many."""
        eventually(lambda: len(self._marks()) >= count, f"{count} at the gate {self._file.name}")
        return [int(mark.name.split(".")[1]) for mark in self._marks()]

    def put_after(self, module, name):
        function = getattr(module, name)

        def gated(*arguments, **named):
            result = function(*arguments, **named)
            self._wait()
            return result

        setattr(module, name, gated)

    def _wait(self):
        if self._file.exists():
            mark = self._file.with_suffix(f".{os.getpid()}.{uuid.uuid4().hex}")
            mark.touch()
            while mark.exists() and self._file.exists():
                time.sleep(0.02)
            mark.unlink(missing_ok=True)

    def _marks(self):
        return list(self._file.parent.glob(f"{self._file.name}.*"))


class Gates:
    def __init__(self, folder):
        self._folder = folder
        self.stored = Gate(folder, "stored")  # a batch of mail is written, but not committed
        self.learned = Gate(folder, "learned")  # a model exists in the worker's memory only
        self.rescored = Gate(folder, "rescored")  # it is written with its scores, not committed

    def open(self):
        for gate in (self.stored, self.learned, self.rescored):
            gate.open()

    def fit(self, program):
        """Make a `Server` or `Worker` heed these gates."""
        program.command[:1] = [sys.executable, "-m", "tests.support.gated"]
        program.environment["GATES"] = str(self._folder)
        program.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
        return program
