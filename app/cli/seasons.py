"""The `season` commands, for championships."""

from functools import partial
from pathlib import Path
from typing import Annotated

from racereferee.cli.commands import Answer, Commands, Referee, TableAnswer
from racereferee.cli.options import AsFormat, Encoding, Format, RaceId, Signed, argument, flag
from racereferee.cli.output import Data, print_lines, warn
from racereferee.cli.season_tables import print_sanctions, print_standings, standings_rows
from racereferee.cli.tables import Table, keyed

app = Commands()
seasons = app.group("season", "Run a championship.")

Name = Annotated[str, argument("NAME", "The season's name.")]
AsOf = Annotated[int | None, flag("--as-of VERSION", "As it stood then; see `season history`.")]


class _Files(Signed, total=False):
    rules: Annotated[Path, flag("--rules FILE", "The season's rules, in TOML.")]
    roster: Annotated[Path, flag("--roster FILE", "A table of its drivers.")]
    encoding: Encoding


class _Session(Signed, total=False):
    session: Annotated[str | None, flag("--session KIND", "race, sprint or qualifying.")]


@seasons.add()
def new(referee: Referee, name: Name, flags: _Files) -> Answer:
    """Open a season. With no rules it scores 25, 18, 15 and so on."""
    return _changed(referee.seasons.new(name, **flags))


@seasons.add("import")
def import_results(
    referee: Referee,
    name: Name,
    results: Annotated[Path, argument("RESULTS.csv", "A table of round, driver and position.")],
    flags: _Files,
) -> TableAnswer:
    """Make a season from a table of places, or add the table's new rounds to one."""
    referee.seasons.new(name, results=results, **flags)
    return standings(referee, name)


@seasons.add()
def add(
    referee: Referee,
    name: Name,
    race: RaceId,
    round_number: Annotated[int, flag("--round N", "Its round.")],
    flags: _Session,
    scale: Annotated[str, flag("--scale X", "Multiply its points: 2, 0.5 or 1/3.")] = "1",
) -> Answer:
    """Make a race count. The standings then follow every ruling on it."""
    done = referee.seasons.add(name, race, round_number=round_number, scale=scale, **flags)
    return _changed(done)


@seasons.add()
def remove(
    referee: Referee,
    name: Name,
    flags: _Session,
    race: Annotated[str | None, argument("[RACE]", "A race's id.")] = None,
    round_number: Annotated[int | None, flag("--round N", "Or a whole round.")] = None,
) -> Answer:
    """Take a race or a round out of the season."""
    return _changed(referee.seasons.remove(name, race, round_number=round_number, **flags))


@seasons.add()
def amend(
    referee: Referee,
    name: Name,
    flags: _Files,
    merge: Annotated[
        tuple[str, str] | None,
        flag(
            "--merge DRIVER INTO",
            "Count one name's results for another. The same name twice undoes that.",
        ),
    ] = None,
) -> Answer:
    """Replace the rules or the roster, or merge a driver's two names. It applies to all rounds."""
    return _changed(referee.seasons.amend(name, merge=[merge] if merge else (), **flags))


@seasons.add()
def standings(
    referee: Referee,
    name: Name,
    as_of: AsOf = None,
    teams: Annotated[bool, flag("--teams", "Only the teams' table.")] = False,
    as_format: AsFormat = Format.TABLE,
) -> TableAnswer:
    """Show the drivers' and the teams' standings. CSV has the drivers, unless --teams is given."""
    found = referee.seasons.standings(name, as_of=as_of)
    warn(*found["warnings"])
    show = partial(print_standings, drivers=not teams, markdown=as_format is Format.MARKDOWN)
    return TableAnswer(found, show, standings_rows(found, "teams" if teams else "drivers"))


@seasons.add()
def sanctions(referee: Referee, name: Name, as_of: AsOf = None) -> Answer:
    """Show licence points, and the grid drops and bans due at the next round."""
    return Answer(referee.seasons.sanctions(name, as_of=as_of), print_sanctions)


@seasons.add()
def show(referee: Referee, name: Name, as_of: AsOf = None) -> TableAnswer:
    """Show the calendar. With --json, the rules and the roster too."""
    found = referee.seasons.show(name, as_of=as_of)
    table = Table(keyed("round", "session", "race", "scale", "level", "state"))
    return TableAnswer(found, lambda _: table.print(found["sessions"]), found["sessions"])


@seasons.add()
def history(referee: Referee, name: Name) -> TableAnswer:
    """Show what made each version: the season's own events, and decisions in its races."""
    table = Table(keyed("version", "at", "what", "by", "reason"))
    return TableAnswer(referee.seasons.history(name), table.print)


@seasons.add("list")
def list_seasons(referee: Referee) -> TableAnswer:
    """List the seasons in the store."""
    names = referee.seasons.names()
    lines = names or [f"No seasons in {referee.store} yet. `referee season new` opens one."]
    return TableAnswer([{"id": name} for name in names], lambda _: print_lines(*lines))


def _changed(done: Data) -> Answer:
    warn(*done["warnings"])
    return Answer(done, f"{done['id']} is at version {done['version']}.")
