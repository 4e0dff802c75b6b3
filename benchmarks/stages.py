"""The mean AUC after each of TPN2's three stages, on the rows that the service would train on.

Run: python benchmarks/stages.py CORPORA_FOLDER [SCENARIO ...]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scenarios import SCENARIOS, Mail, Scenario
from sklearn.metrics import roc_auc_score

from mailtailor.features.document import Bag, Document
from mailtailor.features.matrix import presence
from mailtailor.features.reading import read_messages
from mailtailor.features.svmlight import read_rows
from mailtailor.training.methods.inputs import UNLABELLED, Background, Mailbox, Public
from tpn2 import TPN2


def read(mail: list[Mail], scenario: Scenario) -> tuple[list[Bag], list[bool]]:
    """The readable messages' features and true labels."""
    raws = [message.raw for message in mail]
    is_mail = scenario.format == "mbox"
    documents = read_messages(raws) if is_mail else read_rows(b"0 " + raw for raw in raws)
    pairs = [
        (document.bag, message.spam)
        for document, message in zip(documents, mail, strict=True)
        if isinstance(document, Document)
    ]
    return [bag for bag, _ in pairs], [spam for _, spam in pairs]


def measure(name: str, scenario: Scenario, w: float, p: float) -> str:
    public, labels = read(scenario.public, scenario)
    users = list(scenario.users.values())
    pool = {index: read(user.stored, scenario)[0] for index, user in enumerate(users)}
    background = Background(Public(public, np.array(labels, np.int8)), pool)
    aucs, rounds, seconds = [], [], 0.0
    for index, user in enumerate(users):
        unlabelled = np.full(len(pool[index]), UNLABELLED, np.int8)
        data = background.training_set(Mailbox(index, pool[index], unlabelled))
        start = time.process_time()
        model = TPN2(w, p, random_state=0).fit(data.X, data.y, groups=data.groups, user=index)
        seconds += time.process_time() - start
        bags, truth = read(user.later or user.stored, scenario)
        stages = model.staged_decision_function(presence(bags, data.columns))
        aucs.append([roc_auc_score(truth, scores) for scores in stages])
        rounds.append([stage.rounds for stage in model.stages_[1:]])
    cells = [
        f"`{name}`",
        *(f"{auc:.3f}" for auc in np.mean(aucs, axis=0)),
        ", ".join(f"{count:.0f}" for count in np.mean(rounds, axis=0)),
        f"{seconds / len(users):.1f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that scenarios.py describes")
    parser.add_argument("scenarios", nargs="*", default=["ecml-b", "office"])
    parser.add_argument("-w", type=float, default=TPN2().w, help="weight of the user's own mail")
    parser.add_argument("-p", type=float, default=TPN2().p, help="assumed share of spam")
    arguments = parser.parse_args()
    if unknown := set(arguments.scenarios) - set(SCENARIOS):
        parser.error(f"no scenario {min(unknown)}: choose from {', '.join(SCENARIOS)}")
    print("| scenario | stage 1 | stage 2 | stage 3 | rounds of 2 and 3 | CPU seconds a user |")
    print("|---|---|---|---|---|---|")
    for name in arguments.scenarios:
        print(measure(name, SCENARIOS[name](arguments.corpora), arguments.w, arguments.p))


if __name__ == "__main__":
    main()
