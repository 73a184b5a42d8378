"""`season`: championships."""

from pathlib import Path
from typing import Annotated, Any

import typer

from racereferee.cli.options import (
    DEFAULT_STORE,
    AsFormat,
    By,
    Format,
    Json,
    RaceId,
    Reason,
    Store,
    flag,
)
from racereferee.cli.output import print_json, print_text, warn
from racereferee.cli.progress import working
from racereferee.cli.season_tables import (
    print_calendar,
    print_history,
    print_sanctions,
    print_standings,
    print_standings_csv,
)

commands = typer.Typer(help="Run a championship.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The season's name.")]
Rules = Annotated[Path | None, flag("FILE", "The season's rules, in TOML.", "--rules")]
Roster = Annotated[Path | None, flag("FILE", "A table of its drivers.", "--roster")]
Session = Annotated[str | None, flag("KIND", "race, sprint or qualifying.", "--session")]
AsOf = Annotated[int | None, flag("VERSION", "As it stood then; see `season history`.", "--as-of")]


@commands.command()
def new(
    name: Name,
    rules: Rules = None,
    roster: Roster = None,
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Open a season. With no rules it scores 25, 18, 15 and so on."""
    with working(store) as referee:
        done = referee.seasons.new(name, rules=rules, roster=roster, by=by, reason=reason)
    _report(done, as_json)


@commands.command("import")
def import_(
    name: Name,
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS.csv", help="A table of round, driver and position.")
    ],
    rules: Rules = None,
    roster: Roster = None,
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Make a season from a table of places, or add the table's new rounds to one."""
    with working(store) as referee:
        referee.seasons.new(name, rules=rules, roster=roster, results=results, by=by, reason=reason)
    standings(name, store=store, as_json=as_json)


@commands.command()
def add(
    name: Name,
    race: RaceId,
    round_number: Annotated[int, flag("N", "Its round.", "--round")],
    session: Session = None,
    scale: Annotated[str, flag("X", "Multiplies its points: 2, 0.5 or 1/3.", "--scale")] = "1",
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Make a race count. The standings then follow every ruling on it."""
    with working(store) as referee:
        done = referee.seasons.add(
            name,
            race,
            round_number=round_number,
            session=session,
            scale=scale,
            by=by,
            reason=reason,
        )
    _report(done, as_json)


@commands.command()
def remove(
    name: Name,
    race: Annotated[str | None, typer.Argument(metavar="[RACE]", help="A race's id.")] = None,
    round_number: Annotated[int | None, flag("N", "Or a whole round.", "--round")] = None,
    session: Session = None,
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Take a race or a round out of the season."""
    with working(store) as referee:
        done = referee.seasons.remove(
            name, race, round_number=round_number, session=session, by=by, reason=reason
        )
    _report(done, as_json)


@commands.command()
def amend(
    name: Name,
    rules: Rules = None,
    roster: Roster = None,
    merge: Annotated[
        tuple[str, str] | None,
        flag(
            "DRIVER INTO",
            "Count one name's results for another. The same name twice undoes that.",
            "--merge",
        ),
    ] = None,
    by: By = "",
    reason: Reason = "",
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Replace the rules or the roster, or merge a driver's two names. It applies to all rounds."""
    with working(store) as referee:
        done = referee.seasons.amend(
            name, rules=rules, roster=roster, merge=[merge] if merge else (), by=by, reason=reason
        )
    _report(done, as_json)


@commands.command()
def standings(
    name: Name,
    as_of: AsOf = None,
    teams: Annotated[bool, typer.Option("--teams", help="Only the teams' table.")] = False,
    store: Store = DEFAULT_STORE,
    as_format: AsFormat = Format.TABLE,
    as_json: Json = False,
) -> None:
    """Show the drivers' and the teams' standings."""
    with working(store) as referee:
        found = referee.seasons.standings(name, as_of=as_of)
    for warning in found["warnings"]:
        warn(warning)
    if as_json or as_format is Format.JSON:
        print_json(found)
    elif as_format is Format.CSV:
        print_standings_csv(found, "teams" if teams else "drivers")
    else:
        print_standings(found, drivers=not teams, markdown=as_format is Format.MARKDOWN)


@commands.command()
def sanctions(
    name: Name, as_of: AsOf = None, store: Store = DEFAULT_STORE, as_json: Json = False
) -> None:
    """Show licence points, and the grid drops and bans due at the next round."""
    with working(store) as referee:
        found = referee.seasons.sanctions(name, as_of=as_of)
    (print_json if as_json else print_sanctions)(found)


@commands.command()
def show(
    name: Name, as_of: AsOf = None, store: Store = DEFAULT_STORE, as_json: Json = False
) -> None:
    """Show the calendar. With --json, the rules and the roster too."""
    with working(store) as referee:
        found = referee.seasons.show(name, as_of=as_of)
    (print_json if as_json else print_calendar)(found)


@commands.command()
def history(name: Name, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Show what made each version: the season's own events, and decisions in its races."""
    with working(store) as referee:
        rows = referee.seasons.history(name)
    (print_json if as_json else print_history)(rows)


@commands.command("list")
def list_(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """List the seasons in the store."""
    with working(store) as referee:
        names = referee.seasons.names()
    if as_json:
        print_json([{"id": name} for name in names])
    else:
        print_text(
            "\n".join(names) or f"No seasons in {store} yet. `referee season new` opens one."
        )


def _report(done: dict[str, Any], as_json: bool) -> None:
    for warning in done["warnings"]:
        warn(warning)
    if as_json:
        print_json(done)
    else:
        print_text(f"{done['id']} is at version {done['version']}.")
