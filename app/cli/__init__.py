"""The `referee` command. Each module here holds one group of commands, and no rules.

Command modules import the rest of the product inside their functions, so that a command pays
only for what it uses.
"""

import io
import sys
from collections.abc import Sequence

import typer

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
    try:
        with errors_reported():
            app(args=arguments, prog_name="referee")
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
