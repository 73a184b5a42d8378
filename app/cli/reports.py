"""The commands that read a race: `races`, `results`, `laps`, `incidents` and `events`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from racereferee.cli.options import DEFAULT_STORE, AsFormat, Format, Json, RaceId, Store
from racereferee.cli.output import (
    Column,
    fit_the_terminal,
    plain,
    print_columns,
    print_csv,
    print_json,
    print_table,
    print_text,
)
from racereferee.cli.progress import working
from racereferee.domain.times import clock

if TYPE_CHECKING:
    from racereferee.domain.scoring.classification import Standing
    from racereferee.races.reports import Results

app = typer.Typer()

_LAP_MARKS = ("contact", "wall_hit", "excursion", "recovery", "pit_lane")
_NOT_DETAILS = frozenset({"version", "type", "frame", "driver", "car", "other_car"})


@app.command()
def races(store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """List the races in the store."""
    with working(store) as referee:
        rows = referee.races()
    if as_json:
        print_json(rows)
    elif not rows:
        print_text(f"No races in {store} yet. `referee run` records one.")
    else:
        keys = ["id", "title", "mode", "track", "cars", "phase", "level", "winner"]
        keys += ["problem"] * any(row["problem"] for row in rows)
        print_table([key.title() for key in keys], ([row[key] for key in keys] for row in rows))


@app.command()
def results(
    race: RaceId,
    as_of: Annotated[
        int | None,
        typer.Option("--as-of", metavar="VERSION", help="As they stood after this event."),
    ] = None,
    store: Store = DEFAULT_STORE,
    as_format: AsFormat = Format.TABLE,
    as_json: Json = False,
) -> None:
    """Show the classification, best first."""
    import attrs

    with working(store) as referee:
        found = referee.results(race, as_of=as_of)
    if not as_json and as_format in (Format.TABLE, Format.MARKDOWN):
        print_results(found, markdown=as_format is Format.MARKDOWN)
        return
    from racereferee.races.reports import standing_json

    data = attrs.asdict(found) | {"rows": list(map(standing_json, found.rows))}
    if as_json or as_format is Format.JSON:
        print_json(data)
    else:
        print_csv(data["rows"])


@app.command()
def laps(race: RaceId, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Show every lap with its sectors, and the running order and gaps at the line."""
    with working(store) as referee:
        rows = referee.laps(race)
    if as_json:
        print_json(rows)
        return
    print_table(
        [*_numbers("Lap", "Pos"), "Driver", *_numbers("Time", "Gap"), "Sectors", "Notes"],
        (
            [
                *(row["lap"], row["position"], row["driver"], _clock(row["lap_ms"])),
                f"+{clock(row['gap_ms'])}" if row["gap_ms"] else None,
                "  ".join(map(clock, row["sectors_ms"])),
                ", ".join(_words(mark) for mark in _LAP_MARKS if row[mark]),
            ]
            for row in rows
        ),
    )


@app.command()
def incidents(race: RaceId, store: Store = DEFAULT_STORE, as_json: Json = False) -> None:
    """Show the stewards' list of incidents."""
    with working(store) as referee:
        rows = referee.incidents(race)
    if as_json:
        print_json(rows)
    elif not rows:
        print_text("No incidents.")
    else:
        print_table(
            [*_numbers("Id", "Lap", "Time", "Frame"), "Kind", "Drivers", "Detail"],
            (
                [
                    *(row["id"], row["lap"], _clock(row["elapsed_ms"]), row["frame"]),
                    *(_words(row["kind"]), ", ".join(row["drivers"]), row["detail"]),
                ]
                for row in rows
            ),
        )


@app.command()
def events(
    race: RaceId,
    tape: Annotated[bool, typer.Option("--tape", help="Show the blocks of inputs.")] = False,
    store: Store = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Show the race's stream of events."""
    with working(store) as referee:
        rows = referee.events(race, tape=tape)
    if as_json:
        print_json(rows)
        return
    print_table(
        [*_numbers("Version", "Frame"), "Type", "Driver", "Details"],
        (
            [row["version"], row["frame"], row["type"], row.get("driver"), _details(row)]
            for row in rows
        ),
    )


def print_results(found: "Results", *, markdown: bool = False) -> None:
    rows = found.rows
    any_laps = any(row.laps for row in rows)
    columns: dict[Column, list[object]] = {
        Column("Pos", right=True): [row.position for row in rows],
        Column("No", right=True): [row.number for row in rows],
        Column("Driver"): [row.driver for row in rows],
        Column("Class"): [_class_place(row) for row in rows],
        Column("Laps", right=True): [row.laps if any_laps else None for row in rows],
        Column("Time", right=True): [_clock(row.total_ms) for row in rows],
        Column("Gap", right=True): [_gap(row, rows[0]) for row in rows],
        Column("Best lap", right=True): [_clock(row.best_lap_ms) for row in rows],
        Column("Score", right=True): [row.score for row in rows],
        **{
            Column(_words(name).capitalize(), right=True): [row.details.get(name) for row in rows]
            for name in dict.fromkeys(name for row in rows for name in row.details)
        },
        Column("Penalty", right=True): [_clock(row.penalty_ms or None) for row in rows],
        Column("Status"): [row.status for row in rows],
        Column("Why"): [row.why if _needs_explaining(row) else None for row in rows],
    }
    title = f"{found.phase}, at version {found.version}; evidence level {found.level}"
    if markdown or fit_the_terminal(columns):
        print_columns(columns, title, markdown=markdown)
        return
    reasons = columns.pop(Column("Why"))
    scored = any(row.score is not None for row in rows)
    for heading in ("No", "Best lap", "Time") if scored else ("No", "Laps"):
        if not fit_the_terminal(columns):
            del columns[Column(heading, right=True)]
    print_columns(columns, title, markdown=False)
    if notes := [
        plain(f"{row.driver}: {why}") for row, why in zip(rows, reasons, strict=True) if why
    ]:
        print_text("\n".join(["", *notes]))


def _needs_explaining(row: "Standing") -> bool:
    noted = ";" in row.why or "taken away" in row.why or row.position is None
    return noted or row.score is not None or row.status not in ("finished", "running")


def _numbers(*headings: str) -> list[Column]:
    return [Column(heading, right=True) for heading in headings]


def _words(name: str) -> str:
    return name.replace("_", " ")


def _clock(time_ms: int | None) -> str | None:
    return None if time_ms is None else clock(time_ms)


def _class_place(row: "Standing") -> str | None:
    return f"{row.car_class} {row.class_position or ''}".strip() if row.car_class else None


def _gap(row: "Standing", winner: "Standing") -> str | None:
    if row is winner or row.position is None or row.score is not None:
        return None
    if row.gap_ms is not None:
        return f"{'+' * (row.gap_ms >= 0)}{clock(row.gap_ms)}"
    behind = winner.laps - row.laps
    return f"+{behind} lap{'s' * (behind != 1)}" if behind > 0 else None


def _details(event: dict[str, Any]) -> str:
    """A track, mode or entry is shown by name. `--json` has all of it."""
    return " ".join(
        f"{name}={_brief(name, value)}"
        for name, value in event.items()
        if name not in _NOT_DETAILS and value not in (None, "", (), []) and value is not False
    )


def _brief(name: str, value: Any) -> object:
    if isinstance(value, dict):
        return value.get("id", value.get("name", value.get("sha256")))
    return len(value) if name == "laps" and isinstance(value, tuple | list) else value
