"""The `mailtailor` command. Only the module of the command that is asked for gets imported."""

import sys

# name -> "module:attribute" of a function or a Typer group, in the order of --help
COMMANDS = {
    "serve": "serving:serve",
    "import": "importing.command:import_mail",
    "train": "train:train",
    "scores": "scores:scores",
    "classify": "classify:classify",
    "filter": "filter:main",
    "deliveries": "deliveries:deliveries",
    "report": "deliveries:report",
    "label": "scores:label",
    "senders": "senders:group",
    "evaluate": "evaluate:evaluate",
    "compare": "compare:compare",
    "watch": "watch:watch",
    "users": "users:group",
    "keys": "keys:group",
    "worker": "serving:worker",
    "migrate": "serving:migrate",
    "backup": "serving:backup",
}


def main() -> None:
    asked = sys.argv[1] if len(sys.argv) > 1 else ""
    if asked == "filter":  # runs once for each delivery, so it does without Typer
        from mailtailor.cli import filter

        filter.main()
    else:
        from mailtailor.cli.application import run

        run({asked: COMMANDS[asked]} if asked in COMMANDS else COMMANDS)
