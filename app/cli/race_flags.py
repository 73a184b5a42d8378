"""The flags that choose a race's set-up, which `run`, `drive` and `lobby new` share."""

from pathlib import Path
from typing import Annotated

import typer

from racereferee.cli.options import flag

Plan = Annotated[
    Path | None, typer.Argument(metavar="[RACE.toml]", help="A race file. Flags override it.")
]
Id = Annotated[str | None, flag("NAME", "By default race-1, race-2 and so on.", "--id")]
Title = Annotated[str | None, flag("TEXT", "The name that travels with the race.", "--title")]
Mode = Annotated[str | None, flag("ID", "A mode or a file. By default Race.Circuit.", "--mode")]
Track = Annotated[str | None, flag("TRACK", "A built-in track or a file.", "--track")]
Vehicle = Annotated[str | None, flag("NAME", "A built-in vehicle or a file.", "--vehicle")]
Laps = Annotated[int | None, flag("N", "By default, the mode's.", "--laps")]
Seed = Annotated[int | None, flag("N", "By default 1337.", "--seed")]
Difficulty = Annotated[
    str | None, flag("LEVEL", "novice, amateur, pro (the default) or expert.", "--difficulty")
]
