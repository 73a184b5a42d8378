"""Options that many commands share."""

from typing import Annotated

import typer

DEFAULT_STORE = "referee.db"

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Store = Annotated[
    str, typer.Option("--store", envvar="REFEREE_STORE", metavar="PATH", help="The event store.")
]
RaceId = Annotated[str, typer.Argument(metavar="RACE", help="A race's id in the store.")]
