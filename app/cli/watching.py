"""`watch`, `tower`, `telemetry` and `publish`: a race or a season, as people see it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from racereferee.cli.options import DEFAULT_STORE, Json, RaceOrFile, Store, flag
from racereferee.cli.output import (
    Column,
    plain,
    print_columns,
    print_csv,
    print_json,
    print_table,
    print_text,
)
from racereferee.cli.progress import working
from racereferee.domain.errors import BadInputError
from racereferee.domain.times import clock

app = typer.Typer()

Data = dict[str, Any]


class Sheet(StrEnum):
    TRACE = "trace"
    COMPARISON = "comparison"
    HEAT_MAP = "heat-map"


@app.command()
def watch(
    race_or_file: RaceOrFile,
    html: Annotated[
        Path | None, flag("FILE", "Write the page, and open nothing.", "--html")
    ] = None,
    incident: Annotated[int | None, flag("ID", "Start at this incident's evidence.")] = None,
    what_ifs: Annotated[
        int | None, flag("N", "Undisputed contacts to examine, hardest first. By default 2 to 12.")
    ] = None,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Open the replay in a browser, or write it as one page that works offline."""
    with working(store) as referee:
        written = referee.watch(race_or_file, html, incident=incident, what_ifs=what_ifs)
    if as_json:
        print_json({"file": str(written), "bytes": written.stat().st_size})
        return
    print_text(plain(f"Wrote {written} ({written.stat().st_size / 1e6:.1f} MB)."))
    if html is None:
        open_in_browser(written)


def open_in_browser(page: Path) -> None:
    import os
    import sys
    import webbrowser

    # With no screen, `webbrowser` would start a text browser, which cannot play the page.
    screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
    if not (screen and webbrowser.open(page.resolve().as_uri())):
        print_text("Open that file in a browser.")


@app.command()
def tower(
    race_or_file: RaceOrFile,
    frame: Annotated[int, typer.Argument(metavar="FRAME", help="From 0, at 60 a second.")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Show the positions and gaps at a frame, as the replay page does."""
    with working(store) as referee:
        [lines] = referee.tower(race_or_file, [frame])
    if as_json:
        print_json(lines)
        return
    keys = ("position", "driver", "gap", "interval", "state", "penalty")
    columns = {
        Column(key.title(), right=key != "driver"): [line[key] or None for line in lines]
        for key in keys
    }
    print_columns(columns, f"Frame {frame}", markdown=False)


@app.command()
def telemetry(
    race_or_file: RaceOrFile,
    driver: Annotated[str, typer.Argument(metavar="DRIVER", help="As `results` names them.")],
    lap: Annotated[int | None, flag("N", "The lap to compare. By default their best.")] = None,
    against: Annotated[
        str | None, flag("DRIVER", "Whose lap to compare with. By default the fastest other.")
    ] = None,
    against_lap: Annotated[int | None, flag("N", "Which lap to compare with.")] = None,
    csv: Annotated[
        bool, typer.Option("--csv", help="Print the table that --table names, as CSV.")
    ] = False,
    table: Annotated[
        Sheet, typer.Option(case_sensitive=False, help="A trace has a row for each frame.")
    ] = Sheet.TRACE,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """A driver's laps, style and inputs, and one lap against another by distance."""
    with working(store) as referee:
        found = referee.telemetry(
            race_or_file, driver, lap=lap, against=against, against_lap=against_lap
        )
    if as_json:
        print_json(found)
    elif csv or table is not Sheet.TRACE:
        if not (columns := found[table.replace("-", "_")]):
            raise BadInputError(f"there are too few complete laps for a {table}")
        columns = columns.get("points", columns)
        rows = zip(*columns.values(), strict=True)
        print_csv([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        _print_telemetry(found)


def _print_telemetry(found: Data) -> None:
    print_text(plain(f"{found['driver']}: {found['style']}, {found['why']}") + "\n")
    print_table(
        [*(Column(head, right=True) for head in ("Lap", "Time", "Top km/h")), "Sectors", ""],
        (
            [
                *(lap["lap"], clock(lap["lap_ms"]), f"{lap['top_speed_mps'] * 3.6:.0f}"),
                "  ".join(map(clock, lap["sectors_ms"])),
                None if lap["valid"] else "not valid",
            ]
            for lap in found["laps"]
        ),
    )
    if not (compared := found["comparison"]):
        return
    own, other, points = compared["lap"], compared["against"], compared["points"]
    last = len(points["along_m"]) - 1
    print_text("")
    print_table(
        [Column(head, right=True) for head in ("At m", "km/h", "Against km/h", "Time gained")],
        (
            [
                f"{points['along_m'][at]:.0f}",
                *(f"{points[name][at] * 3.6:.0f}" for name in ("speed_mps", "against_speed_mps")),
                f"{points['gained_ms'][at] / 1000:+.3f}",
            ]
            for at in (last * tenth // 10 for tenth in range(1, 11))
        ),
        f"Lap {own['lap']} against {other['driver']}'s lap {other['lap']}",
    )


@app.command()
def publish(
    name: Annotated[
        str,
        typer.Argument(
            metavar="SEASON_OR_BOARD", help="Where both have the name, a board is board/NAME."
        ),
    ],
    folder: Annotated[Path, flag("DIR", "Where to write the site.", "-o", "--output")],
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Write a static site: standings, results, decisions, replays, and text for a chat."""
    with working(store) as referee:
        files = referee.publish(name, folder)
    if as_json:
        print_json({"folder": str(folder), "files": files})
    else:
        print_text(plain(f"Wrote {len(files)} files. Start at {folder / 'index.html'}."))
        print_text(plain(f"Text to paste into a chat is in {folder / 'chat.txt'}."))
