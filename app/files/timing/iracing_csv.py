"""The event result that iRacing's members download as CSV. It is read as its JSON would be."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import attrs

from racereferee.domain.race.timesheet import MAX_TIMED_CARS, MAX_TIMED_LAPS, Timesheet
from racereferee.files.table import Column, Table
from racereferee.files.timing import columns, iracing, sheets
from racereferee.files.timing.lap_times import time_or_none_ms
from racereferee.files.timing.result_file import ResultFile

MAX_ROWS = 10_000
_TICKS_PER_MS = 10
_REASONS_OUT = {"0": "Running", "29": "Disqualified", "34": "Disqualified"}
_LAPPED = re.compile(r"(?i).*\d\s*L(aps?)?")
_COLUMNS = (
    *(Column("Fin Pos"), Column("Name", ("Driver",)), Column("Laps Comp")),
    Column("Car #", required=False, needs_its_hash=True),
    *(
        Column(name, required=False)
        for name in (
            *("Team ID", "Cust ID", "Car Class", "Start Pos", "Out ID", "Out"),
            *("Interval", "Qualify Time", "Fastest Lap Time", "Fast Lap#"),
        )
    ),
)


def matches(file: ResultFile) -> bool:
    return file.has_columns("Fin Pos", "Laps Comp")


def read(file: ResultFile) -> Timesheet:
    session = sheets.session_asked(file.session)
    table, rows = columns.named_rows(file, _COLUMNS, MAX_ROWS)
    results = sorted(_cars(table, rows), key=lambda car: car["finish_position"])
    for winner in results[:1]:
        winner["interval"] = max(winner["interval"], 0)
    as_json = {
        "track": {"track_name": _track(file)},
        "session_results": [{"simsession_name": session, "results": results}],
    }
    sheet = iracing.read(attrs.evolve(file.rewritten(json.dumps(as_json)), session=""))
    laps = [car["laps_complete"] for car in results if car["reason_out"] == "Running"]
    if file.session or all(ahead >= behind for ahead, behind in pairwise(laps)):
        return sheet
    doubt = sheets.perhaps_no_race("the order does not follow the laps")
    return attrs.evolve(sheet, warnings=(doubt, *sheet.warnings))


def _cars(table: Table, rows: Sequence[tuple[int, dict[str, str]]]) -> list[dict[str, Any]]:
    """Return each car with its crew. A car's row has its team's id in place of a person's."""
    own = {line: _result(table, line, cells) for line, cells in rows}
    teams = {_team(cells): line for line, cells in rows if cells["Team ID"] == cells["Cust ID"]}
    lines: dict[str, int] = {}
    for line, cells in rows:
        team, person = cells["Team ID"], cells["Cust ID"]
        if team != person and (car := teams.get(_team(cells))):
            own[car].setdefault("driver_results", []).append(own.pop(line))
        elif team.startswith("-") and team != person:
            raise table.error(line, f"the crew of team {team[:40]} has no row for its car")
        elif (first := lines.setdefault(f"{person} {cells['Name']} {cells['Car #']}", line)) < line:
            problem = f"this car is on line {first} too; give each session a file of its own"
            raise table.error(line, problem)
    return list(own.values())


def _team(cells: dict[str, str]) -> str:
    """Only a negative id is surely a team's. Rows with any other must share a place too."""
    team = cells["Team ID"]
    return team if team.startswith("-") else f"{team} {cells['Fin Pos']}"


def _result(table: Table, line: int, cells: dict[str, str]) -> dict[str, Any]:
    place = columns.count_in(table, line, "Fin Pos", cells["Fin Pos"], MAX_TIMED_CARS)
    grid = sheets.car_number(cells["Start Pos"])
    return {
        "display_name": columns.name_in(cells["Name"]),
        "cust_id": ""
        if cells["Cust ID"].startswith("-")
        else columns.player_id_in(cells["Cust ID"], ""),
        "laps_complete": columns.laps_in(table, line, cells["Laps Comp"], MAX_TIMED_LAPS),
        "livery": {"car_number": cells["Car #"].lstrip("'")},
        "car_class_short_name": cells["Car Class"],
        "finish_position": place - 1,
        "starting_position": grid - 1 if grid else None,
        "reason_out": _REASONS_OUT.get(cells["Out ID"], cells["Out"]),
        "interval": _gap_ticks(table, line, cells["Interval"]),
        "best_lap_time": _TICKS_PER_MS * (time_or_none_ms(cells["Fastest Lap Time"]) or -1),
        "best_lap_num": sheets.car_number(cells["Fast Lap#"]),
        "best_qual_lap_time": _TICKS_PER_MS * (time_or_none_ms(cells["Qualify Time"]) or -1),
    }


def _gap_ticks(table: Table, line: int, cell: str) -> int:
    """Return the gap to the winner, which is written with a minus. It is -1 if there is none."""
    gap = cell.lstrip("'-\u2212\u2013+ ")
    if not gap or _LAPPED.fullmatch(gap):
        return -1
    return _TICKS_PER_MS * (columns.time_in(table, line, "Interval", gap) or 0)


def _track(file: ResultFile) -> str:
    """Return the track from the two lines above the table."""
    for headings, cells in pairwise(file.top_rows):
        if (at := Column("Track").place_in(headings)) is not None and at < len(cells):
            return cells[at]
    return ""
