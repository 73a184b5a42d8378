"""The `contest` commands."""

from pathlib import Path
from typing import Annotated, TypedDict

from racereferee.cli.commands import Commands, Storeless, TableAnswer
from racereferee.cli.options import Laps, Seed, Vehicle, argument, flag
from racereferee.cli.output import Data, counted, print_lines, warn
from racereferee.cli.tables import Table, left, right

app = Commands()
contest = app.group("contest", "Race driver programs that you do not trust.")


class _Terms(TypedDict, total=False):
    tracks: Annotated[list[str], flag("--track TRACK", "Repeats. By default, the mode's.")]
    laps: Laps
    heats: Annotated[int, flag("--heats N", "On each track. By default, 2.")]
    mode: Annotated[str | None, flag("--mode ID", "By default, Race.Circuit.")]
    vehicle: Vehicle
    seed: Seed
    frame_ms: Annotated[int, flag("--frame-ms N", "The time for one frame. By default, 1000.")]
    total_s: Annotated[int, flag("--total-s N", "An entry's time in one heat. By default, 60.")]
    memory_mb: Annotated[int, flag("--memory-mb N", "An entry's memory. By default, 512.")]
    trust: Annotated[bool, flag("--trust", "Run the entries even if there is no sandbox.")]
    workers: Annotated[int, flag("--workers N", "Heats at once. By default, one a core.")]
    scheduler: Annotated[str | None, flag("--scheduler ADDRESS", "Run the heats on Dask.")]


@contest.add(simulates=True)
def run(
    referee: Storeless,
    folder: Annotated[Path, argument("FOLDER", "Holds each entry: NAME.py, or a folder.")],
    output: Annotated[Path, flag("-o --output DIR", "For the site, the races and their store.")],
    terms: _Terms,
    more_tracks: Annotated[list[str] | None, argument("[TRACK]...", "More tracks.")] = None,
) -> TableAnswer:
    """Run the heats, and publish the ranking. Run it again to go on after a stop."""
    terms["tracks"] = [*terms.get("tracks", ()), *(more_tracks or ())]
    result = referee.contest(folder, output, **terms)
    warn(*result["warnings"])

    def show(_: Data) -> None:
        columns = [right("Pos", "position"), left("Entrant"), right("Points", show="{:g}".format)]
        fault = left("First fault", lambda row: next(iter(row["faults"]), None))
        rows = result["rows"]
        Table([*columns, right("Wins"), fault]).without_blank_columns(rows).print(rows)
        print_lines("", f"{counted(len(result['heats']), 'heat')}. Open {output / 'index.html'}")

    return TableAnswer(result, show, result["rows"])
