"""`mailtailor` with gates. Spawned workers import this module again, and so get them too."""

import os

from mailtailor.cli import main
from mailtailor.scoring import stored_scores
from mailtailor.store import users
from mailtailor.training import run
from tests.support.gates import Gates

gates = Gates(os.environ["GATES"])
gates.stored.put_after(users, "note_change")
gates.learned.put_after(run, "learn")
gates.rescored.put_after(stored_scores, "rescore")

if __name__ == "__main__":
    main()
