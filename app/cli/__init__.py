"""The `referee` command. Each module here holds one group of commands, and no rules.

A command imports the rest of the product inside its function, so that it loads only what it uses.
"""

import copy
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from racereferee import __version__
from racereferee.cli import (
    auditing,
    boards,
    catalogue,
    cores,
    demo,
    evidence,
    garage,
    listening,
    online,
    posting,
    racing,
    record,
    reports,
    seasons,
    serving,
    stewarding,
    transfer,
    verifying,
    watching,
)
from racereferee.cli.errors import errors_reported

app = typer.Typer(
    help="Record a race, and let anyone verify it from its inputs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in (
    *(demo, racing, verifying, reports, transfer, evidence, stewarding, record, watching),
    *(auditing, boards, catalogue, garage, seasons, posting, serving, online, listening, cores),
):
    app.registered_commands += _module.app.registered_commands
    app.registered_groups += _module.app.registered_groups


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"referee {__version__}")
        raise typer.Exit


@app.callback()
def _flags_before_the_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default the process's own, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot encode must not stop a command.
        sys.stdout.reconfigure(errors="backslashreplace")
    first_word = next(iter(sys.argv[1:] if arguments is None else arguments), "")
    try:
        with errors_reported():
            _app_for(first_word)(args=arguments, prog_name="referee")
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _app_for(name: str) -> typer.Typer:
    """Return the app with only the command `name`, because Typer builds all that it is given."""
    only = copy.copy(app)
    only.registered_commands = [one for one in app.registered_commands if one.name == name]
    only.registered_groups = [one for one in app.registered_groups if one.name == name]
    return only if only.registered_commands or only.registered_groups else app
