"""`floor`: the time that a clean lap cannot beat."""

from pathlib import Path
from typing import Annotated

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, Store
from racereferee.cli.output import print_fields, print_json
from racereferee.cli.progress import working
from racereferee.domain.times import clock

app = typer.Typer()


@app.command()
def floor(
    plan: Annotated[
        Path | None,
        typer.Argument(
            metavar="[RACE.toml]", help="For a tune, weather or company: its first car."
        ),
    ] = None,
    track: Annotated[str | None, typer.Option(metavar="NAME_OR_FILE", help="The track.")] = None,
    vehicle: Annotated[str | None, typer.Option(metavar="NAME_OR_FILE", help="The car.")] = None,
    mode: Annotated[
        str | None, typer.Option(metavar="ID", help="By default Race.TimeTrial.")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Show the time that a clean lap cannot beat. By default: dry, alone, on the stock tune."""
    import attrs

    with working(store) as referee:
        found = referee.floor(plan, track=track, vehicle=vehicle, mode=mode)
    if as_json:
        print_json(attrs.asdict(found))
        return
    print_fields(
        {
            "floor": clock(found.floor_ms),
            "sectors": "  ".join(map(clock, found.sectors_ms)),
            "track": found.track,
            "vehicle": found.vehicle,
            "mode": found.mode,
        }
    )
