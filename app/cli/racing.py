"""The commands that record a race or end one: `run`, `resume`, `abort` and `recount`."""

from pathlib import Path
from typing import Annotated, TypedDict

from racereferee.cli.commands import Answer, Commands, Referee
from racereferee.cli.options import Encoding, Engine, NewId, Plan, RaceId, RaceSetup, Signed, flag
from racereferee.cli.output import print_fields, warn
from racereferee.cli.reports import print_results
from racereferee.cli.tables import Table, left

app = Commands()

_DRIVER = flag(
    "--driver [NAME=]MODULE:FUNCTION",
    "A Python function that drives a car; repeat it for more cars. Use trusted code only: "
    "it has all your rights, as does a driver named in RACE.toml.",
)
_ORDER = flag(
    "--order SECONDS:KIND[:DRIVER[:REASON]]",
    "An order from race control, that long after the start: drive-through, stop-go, retire or "
    "red-flag. Repeats.",
)


class _Run(RaceSetup, total=False):
    race: NewId
    bots: Annotated[
        int, flag("--bots N", "By default, the mode's field; with --driver, as few as it needs.")
    ]
    inputs: Annotated[
        Path, flag("--inputs FILE", "A table as `inputs` prints it. It defines the entries.")
    ]
    encoding: Encoding
    drivers: Annotated[list[str], _DRIVER]
    orders: Annotated[list[str], _ORDER]
    fights: Annotated[
        str | None,
        flag("--fights MODULE:FUNCTION", "Trusted code that reports an outside fight's outcome."),
    ]
    engine: Engine
    export_to: Annotated[Path, flag("-o --output FILE", "Also export the race.")]


class _Resume(TypedDict, total=False):
    drivers: Annotated[list[str], _DRIVER]
    difficulty: Annotated[
        str | None, flag("--difficulty LEVEL", "Let bots take over cars that they did not drive.")
    ]
    inputs: Annotated[Path, flag("--inputs FILE", "The table that the race was run from.")]
    encoding: Encoding


@app.add(simulates=True)
def run(
    referee: Referee,
    flags: _Run,
    plan: Plan = None,
    dry_run: Annotated[
        bool, flag("--dry-run", "Show the steps that make the race ready, and record nothing.")
    ] = False,
) -> Answer:
    """Record a race. Every flag has a default."""
    if dry_run:
        table = Table([left("Step"), left("Detail")])
        return Answer(referee.dry_run(plan, **flags), lambda ready: table.print(ready["steps"]))
    report = referee.run(plan, **flags)
    warn(*report.warnings)

    def show(_: object) -> None:
        print_results(referee.results(report.race))
        print()
        fields = {name: getattr(report, name) for name in ("race", "frames", "cars", "final_hash")}
        print_fields(fields | {"file": flags.get("export_to")})

    return Answer(report, show)


@app.add(simulates=True)
def resume(referee: Referee, race: RaceId, flags: _Resume) -> Answer:
    """Continue an interrupted race from its last block. A race of bots needs no flags."""
    report = referee.resume(race, **flags)
    warn(*report.warnings)
    return Answer(report, lambda _: print_results(referee.results(race)))


@app.add()
def abort(referee: Referee, race: RaceId, signed: Signed) -> Answer:
    """End an unfinished race with no result. What was driven still verifies."""
    version = referee.abort(race, **signed)
    return Answer({"id": race, "version": version}, f"{race} is aborted, at version {version}.")


@app.add()
def recount(
    referee: Referee,
    race: RaceId,
    signed: Signed,
    review: Annotated[
        bool, flag("--review", "Change final points. It needs --by and --reason.")
    ] = False,
) -> Answer:
    """Update a tournament's points after rulings on its heats."""
    version = referee.recount(race, review=review, **signed)
    return Answer({"id": race, "version": version}, lambda _: print_results(referee.results(race)))
