"""Options that many commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

import typer

DEFAULT_STORE = "referee.db"

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Store = Annotated[
    str,
    typer.Option(
        "--store",
        envvar="REFEREE_STORE",
        metavar="PATH_OR_URL",
        help="A SQLite file, or a postgresql:// URL.",
    ),
]
RaceId = Annotated[str, typer.Argument(metavar="RACE", help="A race's id in the store.")]
RaceOrFile = Annotated[
    str, typer.Argument(metavar="RACE_OR_FILE", help="A race's id, or a .race file.")
]
By = Annotated[str, typer.Option("--by", metavar="NAME", help="Who decides, for the record.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why.")]


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


AsFormat = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print it.")
]


def flag(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning)


def with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """Typer reads flags from the signature, so a wrapper that adds some declares them."""
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    return command
