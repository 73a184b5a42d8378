"""The commands for when something goes wrong: `backup`, `resume` and `abort`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from racereferee.cli.options import DEFAULT_STORE, By, Json, RaceId, Reason, Store, flag
from racereferee.cli.output import print_fields, print_json, print_text, warn
from racereferee.cli.progress import working
from racereferee.cli.reports import print_results
from racereferee.domain.errors import BadInputError

app = typer.Typer()


@app.command()
def backup(
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="[PATH_OR_URL]",
            help="A new file, an empty PostgreSQL database, or an earlier backup to bring up to "
            "date. By default referee-DATE-TIME.db.",
        ),
    ] = None,
    output: Annotated[str | None, flag("PATH_OR_URL", "The same.", "-o", "--output")] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Copy the store while it is in use, checking every link. The copy is a store too."""
    import attrs

    if target and output:
        raise BadInputError("name the copy once, with or without -o")
    with working(store) as referee:
        done = referee.backup(target or output or f"referee-{datetime.now(UTC):%Y%m%d-%H%M%S}.db")
    (print_json if as_json else print_fields)(attrs.asdict(done))


@app.command()
def resume(
    race: RaceId,
    drivers: Annotated[
        list[str] | None,
        flag("[NAME=]MODULE:FUNCTION", "As for `run`: trusted code only. Repeats.", "--driver"),
    ] = None,
    difficulty: Annotated[
        str | None,
        flag("LEVEL", "Lets bots take over cars that they did not drive.", "--difficulty"),
    ] = None,
    inputs: Annotated[
        Path | None, flag("FILE", "The table that the race was run from.", "--inputs")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Drive an interrupted race on from its last block. A race of bots needs no flags."""
    import attrs

    with working(store) as referee:
        report = referee.resume(race, drivers=drivers or (), difficulty=difficulty, inputs=inputs)
    for warning in report.warnings:
        warn(warning)
    if as_json:
        print_json(attrs.asdict(report))
    else:
        print_results(referee.results(race))


@app.command()
def abort(
    race: RaceId,
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """End an unfinished race with no result. What was driven still verifies."""
    with working(store) as referee:
        version = referee.abort(race, by=by, reason=reason)
    if as_json:
        print_json({"id": race, "version": version})
    else:
        print_text(f"{race} is aborted, at version {version}.")
