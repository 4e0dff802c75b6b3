"""`mailtailor` with gates. Spawned workers import this module again, and so get them too."""

import os

from mailtailor.cli import main
from mailtailor.filtering import scoring
from mailtailor.filtering.training import running
from mailtailor.store import users
from tests.support.gates import Gates

gates = Gates(os.environ["GATES"])
gates.filed.put_after(users, "note_change")
gates.learned.put_after(running, "learn")
gates.rescored.put_after(scoring, "rescore")

if __name__ == "__main__":
    main()
