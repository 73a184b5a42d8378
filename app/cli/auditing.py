"""The anti-cheat commands: `audit`, `screen`, `floor`, and `flag` to review what they find."""

from pathlib import Path
from typing import Annotated, TypedDict

from racereferee.cli.commands import Answer, Commands, Referee, Storeless, TableAnswer
from racereferee.cli.errors import Exit
from racereferee.cli.options import By, Encoding, RaceId, Reason, Track, Vehicle, argument, flag
from racereferee.cli.output import Data, counted, print_fields, print_lines, warn
from racereferee.cli.tables import Column, Table, keyed, left
from racereferee.domain.times import clock

app = Commands()
reviews = app.group("flag", "Confirm or dismiss a review flag.")

Kind = Annotated[str, argument("KIND", "Such as copied_run.")]
Driver = Annotated[str, flag("--driver NAME", "Whose flag, if several drivers have one.")]
FloorPlan = Annotated[
    Path | None,
    argument("[RACE.toml]", "A plan with a tune, weather or rivals. Its first car counts."),
]


class _Audit(TypedDict, total=False):
    workers: Annotated[int, flag("--workers N", "By default, one for each core.")]
    scheduler: Annotated[
        str | None, flag("--scheduler ADDRESS", "Use a Dask scheduler's workers instead.")
    ]
    minimum_lap_s: Annotated[
        float, flag("--minimum-lap SECONDS", "The league's minimum, for imported races.")
    ]
    top_speed_kmh: Annotated[
        float, flag("--top-speed KMH", "The league's top speed, for imported races.")
    ]
    track: Annotated[str | None, flag("--track TRACK", "The track for a top speed.")]


class _Floor(TypedDict, total=False):
    track: Track
    vehicle: Vehicle
    mode: Annotated[str | None, flag("--mode ID", "By default, Race.TimeTrial.")]


@app.add(simulates=True)
def audit(
    referee: Referee,
    flags: _Audit,
    races: Annotated[
        list[str] | None,
        argument("[RACE_OR_FILE]...", "Ids, files or folders. By default, the whole store."),
    ] = None,
    no_replay: Annotated[
        bool, flag("--no-replay", "Only list the claimed laps that beat the floor.")
    ] = False,
) -> TableAnswer:
    """Verify and flag many races. Exits 1 on a proof flag, else 2 if one cannot be read."""
    if no_replay:
        columns = keyed("race", "driver", "detail")
        return _findings(referee.auditor.quick_laps(races or ()), "race", "lap", columns)
    columns = keyed("race", "driver", "kind", "strength", "review", "detail")
    return _findings(referee.auditor.audit(races or (), **flags), "race", "flag", columns)


@app.add(simulates=True)
def screen(
    referee: Storeless,
    files: Annotated[list[str], argument("FILE...", "Tables with time_ms and steer columns.")],
    encoding: Encoding = None,
) -> TableAnswer:
    """Flag inhuman steering and copies among input traces from any game."""
    columns = [left("Files", show=" and ".join), *keyed("kind", "strength", "detail")]
    return _findings(referee.auditor.screen(files, encoding=encoding), "trace", "flag", columns)


@app.add()
def floor(referee: Referee, flags: _Floor, plan: FloorPlan = None) -> Answer:
    """Show the time that a clean lap cannot beat. By default: dry, alone, on the stock tune."""
    found = referee.floor(plan, **flags)
    times = {"floor": clock(found.floor_ms), "sectors": "  ".join(map(clock, found.sectors_ms))}
    setup = {"track": found.track, "vehicle": found.vehicle, "mode": found.mode}
    return Answer(found, lambda _: print_fields(times | setup))


def _add_review(name: str, summary: str, *, confirmed: bool) -> None:
    @reviews.add(name, summary)
    def review(
        referee: Referee, race: RaceId, kind: Kind, by: By, reason: Reason, driver: Driver = ""
    ) -> Answer:
        done = referee.auditor.review(
            race, kind, confirmed=confirmed, by=by, reason=reason, driver=driver
        )
        text = f"{done['id']}: {done['driver']}'s {kind} in {race} is {done['review']}."
        return Answer(done, text)


_add_review("confirm", "Uphold a review flag. On a board, the run loses its rank.", confirmed=True)
_add_review("dismiss", "Clear a review flag, even one that was confirmed.", confirmed=False)


def _findings(report: Data, checked: str, finding: str, columns: list[Column]) -> TableAnswer:
    """Return the answer for a report. `checked` and `finding` are nouns, such as race and flag."""
    rows = report[f"{finding}s"]
    for one in [*report.get("cannot_verify", ()), *report.get("warnings", ())]:
        warn(f"{one['race']}: {one['problem']}")

    def show(_: object) -> None:
        if rows:
            Table(columns).print(rows)
            print()
        found = counted(len(rows), finding) if rows else f"no {finding}s"
        print_lines(f"Checked {counted(report['checked'], checked)}: {found}.")

    errors = [one["problem"] for one in report["unreadable"]]
    return TableAnswer(report, show, rows, errors=errors, status=_status(report))


def _status(report: Data) -> Exit:
    if any(one["strength"] == "proof" for one in report.get("flags", ())):
        return Exit.MISMATCH
    if report["unreadable"]:
        return Exit.BAD_INPUT
    return Exit.CANNOT_VERIFY if report.get("cannot_verify") else Exit.FINE
