"""`audit`, `screen`, and `flag` for a steward's word on what they find."""

from typing import Annotated, Any

import typer

from racereferee.cli.deciding import By, Reason
from racereferee.cli.errors import Exit
from racereferee.cli.options import DEFAULT_STORE, Json, RaceId, Store, flag
from racereferee.cli.output import print_error, print_json, print_table, print_text, warn
from racereferee.cli.progress import working

app = typer.Typer()
reviewing = typer.Typer(
    help="Confirm or dismiss a review flag.", rich_markup_mode=None, no_args_is_help=True
)
app.add_typer(reviewing, name="flag")

Kind = Annotated[str, typer.Argument(metavar="KIND", help="Such as copied_run.")]
Driver = Annotated[str, flag("NAME", "Whose flag, where several drivers have one.", "--driver")]


@app.command()
def audit(
    races: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RACE_OR_FILE]...", help="Ids, files or folders. By default the whole store."
        ),
    ] = None,
    workers: Annotated[int | None, flag("N", "By default one for each core.", "--workers")] = None,
    scheduler: Annotated[
        str | None, flag("ADDRESS", "Use a Dask scheduler's workers instead.", "--scheduler")
    ] = None,
    minimum_lap_s: Annotated[
        float, flag("SECONDS", "The league's minimum, for imported races.", "--minimum-lap")
    ] = 0.0,
    top_speed_kmh: Annotated[
        float, flag("KMH", "The league's top speed, for imported races.", "--top-speed")
    ] = 0.0,
    track: Annotated[str | None, flag("TRACK", "The track for a top speed.", "--track")] = None,
    no_replay: Annotated[
        bool, typer.Option("--no-replay", help="Only list the claimed laps under the floor.")
    ] = False,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Verify and flag many races. Exits 1 on a proof flag, else 2 if one cannot be read."""
    with working(store) as referee:
        if no_replay:
            report = referee.auditor.quick_laps(races or ())
        else:
            report = referee.auditor.audit(
                races or (),
                workers=workers,
                scheduler=scheduler,
                minimum_lap_s=minimum_lap_s,
                top_speed_kmh=top_speed_kmh,
                track=track,
            )
    for one in [*report.get("cannot_verify", ()), *report.get("warnings", ())]:
        warn(f"{one['race']}: {one['problem']}")
    if as_json:
        print_json(report)
    elif no_replay:
        _print_findings(report, "race", "laps", ("race", "driver", "detail"))
    else:
        columns = ("race", "driver", "kind", "strength", "review", "detail")
        _print_findings(report, "race", "flags", columns)
    _finish(report)


@app.command()
def screen(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Tables with time_ms and steer columns.")
    ],
    as_json: Json = False,
) -> None:
    """Flag inhuman steering and copies among input traces from any game."""
    with working(DEFAULT_STORE) as referee:
        report = referee.auditor.screen(files)
    if as_json:
        print_json(report)
    else:
        flags = [one | {"files": " and ".join(one["files"])} for one in report["flags"]]
        columns = ("files", "kind", "strength", "detail")
        _print_findings(report | {"flags": flags}, "trace", "flags", columns)
    _finish(report)


@reviewing.command()
def confirm(
    race: RaceId,
    kind: Kind,
    by: By,
    reason: Reason,
    driver: Driver = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Uphold a review flag. On a board, the run loses its rank."""
    _review(store, as_json, race, kind, confirmed=True, by=by, reason=reason, driver=driver)


@reviewing.command()
def dismiss(
    race: RaceId,
    kind: Kind,
    by: By,
    reason: Reason,
    driver: Driver = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Clear a review flag, also one that was confirmed."""
    _review(store, as_json, race, kind, confirmed=False, by=by, reason=reason, driver=driver)


def _review(store: str, as_json: bool, race: str, kind: str, **decision: Any) -> None:
    with working(store) as referee:
        receipt = referee.auditor.review(race, kind, **decision)
    if as_json:
        print_json(receipt)
    else:
        print_text(
            f"{receipt['id']}: {receipt['driver']}'s {kind} in {race} is {receipt['review']}."
        )


def _print_findings(report: dict[str, Any], noun: str, key: str, columns: tuple[str, ...]) -> None:
    found, checked = report[key], report["checked"]
    if found:
        rows = [[one[column] for column in columns] for one in found]
        print_table([column.title() for column in columns], rows)
        print_text("")
    what = key.removesuffix("s") if len(found) == 1 else key
    print_text(f"Checked {checked:,} {noun}{'s' * (checked != 1)}: {len(found) or 'no'} {what}.")


def _finish(report: dict[str, Any]) -> None:
    for one in report["unreadable"]:
        print_error(one["problem"])
    if any(one["strength"] == "proof" for one in report.get("flags", ())):
        raise typer.Exit(Exit.MISMATCH)
    if report["unreadable"]:
        raise typer.Exit(Exit.BAD_INPUT)
    if report.get("cannot_verify"):
        raise typer.Exit(Exit.CANNOT_VERIFY)
