"""The `referee` command. Each module here holds one group of commands, and no rules.

Command modules import the rest of the product inside their functions, so that a command pays
only for what it uses.
"""

import copy
import io
import sys
from collections.abc import Sequence

import typer
from typer.main import get_command_name

from racereferee.cli import (
    auditing,
    boards,
    catalogue,
    evidence,
    floor,
    garage,
    online,
    racing,
    record,
    recovery,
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
for _group in (
    *(racing, verifying, reports, transfer, evidence, stewarding, record, floor),
    *(watching, auditing, boards, recovery),
):
    app.add_typer(_group.app)
catalogue.register(app)
app.add_typer(garage.commands, name="garage")
app.add_typer(seasons.commands, name="season")
app.add_typer(serving.app)
app.add_typer(online.app)
app.add_typer(serving.tokens, name="token")
app.add_typer(online.lobbies, name="lobby")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default the process's own, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot encode must not stop a command.
        sys.stdout.reconfigure(errors="backslashreplace")
    first_word = next(iter(sys.argv[1:] if arguments is None else arguments), "")
    try:
        with errors_reported():
            (_narrowed(app, first_word) or app)(args=arguments, prog_name="referee")
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _narrowed(group: typer.Typer, name: str) -> typer.Typer | None:
    """`group` with only the command `name`, as Typer builds every one that it is given."""
    only = copy.copy(group)
    only.registered_groups = [part for part in group.registered_groups if part.name == name]
    only.registered_commands = [
        one
        for one in group.registered_commands
        if one.callback and name == (one.name or get_command_name(one.callback.__name__))
    ]
    for part in group.registered_groups:
        unnamed = part.typer_instance if not isinstance(part.name, str) else None
        if unnamed and (narrowed := _narrowed(unnamed, name)):
            only.add_typer(narrowed)
    return only if only.registered_groups or only.registered_commands else None
