"""`tracks`, `vehicles`, `modes`, `tunes` and `rulesets`: list them, show one, check one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from racereferee.cli.errors import Exit
from racereferee.cli.options import Json
from racereferee.cli.output import Column, print_error, print_json, print_table, print_text

if TYPE_CHECKING:
    from racereferee.catalogue.lookup import Catalogue
    from racereferee.domain.checks.findings import Check
    from racereferee.domain.setup.mode import Mode
    from racereferee.domain.setup.ruleset import Ruleset
    from racereferee.domain.setup.track import Track
    from racereferee.domain.setup.vehicle import Tune, Vehicle

Name = Annotated[str, typer.Argument(metavar="NAME_OR_FILE", help="A shipped name, or a file.")]
Row = dict[str, object]

_ONLY_IN_JSON = ("network", "requires_online", "panels")


def register(app: typer.Typer) -> None:
    for noun, summary in (
        ("track", _track_row),
        ("vehicle", _vehicle_row),
        ("mode", _mode_row),
        ("tune", _tune_row),
        ("ruleset", _ruleset_row),
    ):
        app.add_typer(_commands(noun, summary), name=f"{noun}s")


def report(check: "Check", name: str, as_json: bool) -> None:
    """Prints a check's outcome. One that is blocked exits as bad input."""
    from racereferee.domain.checks.findings import Readiness
    from racereferee.files.structure import to_data

    if as_json:
        print_json(to_data(check))
    else:
        print_text(f"{name}: {check.status}")
        for finding in check.findings:
            where = f"{finding.field}: " if finding.field else ""
            print_text(f"  {finding.severity}: {where}{finding.problem}")
    if check.status is Readiness.BLOCKED:
        print_error(f"{name} is blocked, and cannot be used until its findings are fixed")
        raise typer.Exit(Exit.BAD_INPUT)


def print_value(value: object, as_json: bool) -> None:
    from racereferee.files.structure import to_data
    from racereferee.files.toml import to_toml

    if as_json:
        print_json(to_data(value))
    else:
        typer.echo(to_toml(value).encode(), nl=False)  # TOML is UTF-8, whatever the console is.


def print_rows(rows: list[Row], as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    rows = [{key: cell for key, cell in row.items() if key not in _ONLY_IN_JSON} for row in rows]
    columns = [Column(key, right=type(cell) in (int, float)) for key, cell in rows[0].items()]
    print_table(columns, (list(row.values()) for row in rows))


def _commands(noun: str, summary: Callable[[Any], Row]) -> typer.Typer:
    group = typer.Typer(
        help=f"List the shipped {noun}s, or show or check one.", rich_markup_mode=None
    )

    @group.callback(invoke_without_command=True)
    def listing(context: typer.Context, as_json: Json = False) -> None:
        context.obj = as_json
        if context.invoked_subcommand is None:
            catalogue = _catalogue(noun)
            print_rows(
                [{"id": one, **summary(catalogue.find(one))} for one in catalogue.ids], as_json
            )

    @group.command(help=f"Print a {noun} as TOML that can be edited and loaded again.")
    def show(context: typer.Context, name: Name, as_json: Json = False) -> None:
        print_value(_catalogue(noun).find(name), as_json or context.obj)

    @group.command(help=f"Say whether a {noun} is ready, needs attention or is blocked, and why.")
    def check(context: typer.Context, name: Name, as_json: Json = False) -> None:
        report(_catalogue(noun).check(name), name, as_json or context.obj)

    return group


def _catalogue(noun: str) -> "Catalogue[Any]":
    from racereferee.catalogue.lookup import catalogue_of

    return catalogue_of(noun)


def _track_row(track: "Track") -> Row:
    return {"name": track.name, "kind": track.kind, "length_m": round(track.length_m)}


def _vehicle_row(vehicle: "Vehicle") -> Row:
    import attrs

    from racereferee.domain.setup.envelope import envelope

    figures = attrs.asdict(envelope(vehicle))
    return {"name": vehicle.name, "profile": vehicle.base.profile, **figures}


def _mode_row(mode: "Mode") -> Row:
    import attrs

    from racereferee.domain.modes.hud import panels_of

    return {
        "family": mode.family,
        "scoring": mode.scoring,
        "min_drivers": mode.min_drivers,
        "max_drivers": mode.max_drivers,
        "track": mode.default_track,
        "summary": mode.summary,
        "network": mode.ruleset.network,
        "requires_online": mode.requires_online,
        "panels": [attrs.asdict(panel) for panel in panels_of(mode)],
    }


def _tune_row(tune: "Tune") -> Row:
    return {"compound": tune.compound, "wing_scale": tune.wing_scale}


def _ruleset_row(ruleset: "Ruleset") -> Row:
    return {
        "network": ruleset.network,
        "ranking": ruleset.ranking,
        "laps": ruleset.laps,
        "dial": ruleset.dial,
        "contact": ruleset.contact,
    }
