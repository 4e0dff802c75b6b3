"""Putting commands together, and turning their failures into a line and an exit code."""

import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Annotated

import typer

from mailtailor import __version__
from mailtailor.cli.output import complain
from mailtailor.errors import Exit, Failure, Problem, Unavailable


def run(commands: Mapping[str, str]) -> None:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_top)
    for name, place in commands.items():
        module, _, attribute = place.partition(":")
        command = getattr(import_module(f"mailtailor.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, no_args_is_help=True)
        else:
            app.command(name)(command)
    try:
        app(prog_name="mailtailor")
    except Failure as failure:
        complain(str(failure))
        sys.exit(failure.code)
    except Problem as problem:
        complain(problem.detail)
        sys.exit(Exit.UNREACHABLE if isinstance(problem, Unavailable) else Exit.FAILED)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(Exit.FAILED)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mailtailor {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A spam filter for every mailbox, with no labels asked of its owner."""
