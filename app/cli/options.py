"""The arguments and flags that many commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

DEFAULT_STORE = "referee.db"
DRIVER_HELP = "A name as `results` shows it, or a car number such as '#7'."


def flag(usage: str, meaning: str, envvar: str | None = None) -> Any:
    """Return a Typer option from its usage, such as `-o --output FILE`."""
    names = [word for word in usage.split() if word.startswith("-")]
    metavar = " ".join(usage.split()[len(names) :])
    return typer.Option(*names, metavar=metavar or None, help=meaning, envvar=envvar)


def argument(usage: str, meaning: str) -> Any:
    """Return a Typer argument from its usage, such as `[DRIVER]`."""
    return typer.Argument(metavar=usage, help=meaning)


class Format(StrEnum):
    """The ways to print a table."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


AsFormat = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print it.")
]
RaceId = Annotated[str, argument("RACE", "A race's id in the store.")]
RaceOrFile = Annotated[str, argument("RACE_OR_FILE", "A race's id, or a .race file.")]
Frame = Annotated[int, argument("FRAME", "Counted from 0, at 60 a second.")]
Plan = Annotated[Path | None, argument("[RACE.toml]", "A race's plan. Flags override it.")]
Title = Annotated[str | None, flag("--title TEXT", "The name that travels with the race.")]
Track = Annotated[str | None, flag("--track TRACK", "A built-in track or a file.")]
Vehicle = Annotated[str | None, flag("--vehicle NAME", "A built-in vehicle or a file.")]
Laps = Annotated[int | None, flag("--laps N", "By default, the mode's.")]
Seed = Annotated[int | None, flag("--seed N", "By default, 1337.")]
Engine = Annotated[
    str | None, flag("--engine NAME", "An engine that `plugins` lists. By default, our own.")
]
Encoding = Annotated[
    str | None,
    flag("--encoding NAME", "The input files' encoding, such as cp1250. By default, detected."),
]
By = Annotated[str, flag("--by NAME", "Who decides, for the record.")]
Reason = Annotated[str, flag("--reason TEXT", "Why.")]
NewId = Annotated[str | None, flag("--id NAME", "By default, race-1, race-2 and so on.")]


class Signed(TypedDict):
    """Who made a change, and why."""

    by: By
    reason: Reason


class RaceSetup(TypedDict, total=False):
    """The flags that set up a race, for `run`, `drive` and `lobby new`."""

    title: Title
    mode: Annotated[str | None, flag("--mode ID", "A mode or a file. By default, Race.Circuit.")]
    track: Track
    vehicle: Vehicle
    laps: Laps
    seed: Seed
    difficulty: Annotated[
        str | None, flag("--difficulty LEVEL", "novice, amateur, pro (the default) or expert.")
    ]
