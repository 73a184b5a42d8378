"""The timekeeper Al Kamel's lap analysis. It has no classification, so no penalty is in it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

import attrs

from racereferee.domain.race.timesheet import (
    MAX_TIMED_LAPS,
    Member,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.table import Table
from racereferee.files.timing import columns, order, sheets
from racereferee.files.timing.lap_times import time_or_none_ms
from racereferee.files.timing.result_file import ResultFile

_NEEDED = ("NUMBER", "LAP_NUMBER", "LAP_TIME", "ELAPSED")
_SECTORS = ("S1", "S2", "S3")
_IN_PIT = "CROSSING_FINISH_LINE_IN_PIT"
_COLUMNS = (
    *(columns.column(name, required=True) for name in _NEEDED),
    *map(columns.column, (*_SECTORS, _IN_PIT, "DRIVER_NAME", "TEAM", "CLASS", "FLAG_AT_FL")),
)


class _Row(NamedTuple):
    line: int
    lap: TimedLap
    cells: dict[str, str]


_Laps = dict[int, _Row]
"""One car's rows, by lap from 0."""


def matches(file: ResultFile) -> bool:
    return file.has_columns(*_NEEDED, _IN_PIT) or file.has_columns(*_NEEDED, "DRIVER_NUMBER")


def read(file: ResultFile) -> Timesheet:
    session = sheets.session_asked(file.session)
    table, rows = columns.named_rows(file, _COLUMNS, columns.MAX_ENTRY_ROWS)
    by_car: dict[str, _Laps] = defaultdict(dict)
    for line, cells in rows:
        lap = columns.count_in(table, line, "lap", cells["LAP_NUMBER"], MAX_TIMED_LAPS)
        row = _Row(line, _lap(table, line, cells), cells)
        if by_car[cells["NUMBER"]].setdefault(lap - 1, row).lap != row.lap:
            raise table.error(line, f"car {cells['NUMBER'][:40]} has two rows for lap {lap}")
    sheets.require_few_cars(len(by_car), file.name)
    flag_ms = _flag_ms(by_car.values()) if session.is_race else None
    if session.is_race:
        _require_one_clock(table, by_car.values())
    cars = sorted((_car(own, flag_ms, file.name) for own in by_car.values()), key=order.on_the_road)
    flag_ms = flag_ms or sheets.flag_ms(cars)
    cars = [sheets.ending_by_flag(car, flag_ms) for car in cars]
    in_pit = sum(lap.pit_lane for car in cars for lap in car.laps[-1:])
    doubtful = not file.session and in_pit * 2 > len(cars)
    doubt = sheets.perhaps_no_race("most cars end in the pit lane")
    return order.sheet_in_order(session, cars, warnings=[doubt] * doubtful)


def _lap(table: Table, line: int, cells: dict[str, str]) -> TimedLap:
    sectors_ms = tuple(time_or_none_ms(cells[sector]) or 0 for sector in _SECTORS)
    return TimedLap(
        columns.time_in(table, line, "lap time", cells["LAP_TIME"]),
        columns.time_in(table, line, "elapsed time", cells["ELAPSED"]),
        pit_lane=cells[_IN_PIT].upper() == "B",
        sectors_ms=sectors_ms if all(sectors_ms) else (),
    )


def _require_one_clock(table: Table, cars: Iterable[_Laps]) -> None:
    for rows in cars:
        timed = [row for _, row in sorted(rows.items()) if row.lap.elapsed_ms]
        for before, row in pairwise(timed):
            if (row.lap.elapsed_ms or 0) < (before.lap.elapsed_ms or 0):
                problem = "ELAPSED goes back; a spreadsheet may have cut off its hours"
                raise table.error(row.line, problem)


def _flag_ms(cars: Collection[_Laps]) -> int | None:
    """Return when the winner finished, if the table marks the laps that ended under the flag."""
    finishes = []
    for rows in cars:
        flagged = [lap for lap, row in rows.items() if row.cells["FLAG_AT_FL"].upper() == "FF"]
        if flagged and (elapsed_ms := rows[min(flagged)].lap.elapsed_ms):
            finishes.append((-min(flagged), elapsed_ms))
    if not finishes:
        return None
    # The mark shows the flag at that instant, so the winner's own lap can end just before it.
    _, marked_ms = min(finishes)
    ends = ((-lap, row.lap.elapsed_ms) for rows in cars for lap, row in rows.items())
    return min((lap, end_ms) for lap, end_ms in ends if end_ms and end_ms <= marked_ms)[1]


def _car(rows: _Laps, flag_ms: int | None, source: str) -> TimedCar:
    """Return a car, without any lap that it began after the flag."""
    late = (lap for lap, row in rows.items() if flag_ms and (row.lap.elapsed_ms or 0) >= flag_ms)
    count = min(late, default=max(rows)) + 1
    names = {lap: columns.name_in(rows[lap].cells["DRIVER_NAME"]) for lap in sorted(rows)}
    seats = {name: seat for seat, name in enumerate(dict.fromkeys(filter(None, names.values())))}
    driver, *co_drivers = seats or [""]
    cells = rows[min(rows)].cells
    car = TimedCar(
        driver=driver,
        co_drivers=tuple(co_drivers),
        number=sheets.car_number(cells["NUMBER"].lstrip("'")),
        number_text=sheets.number_text(cells["NUMBER"]),
        team=columns.name_in(mode(row.cells["TEAM"] for row in rows.values())),
        car_class=columns.name_in(mode(row.cells["CLASS"] for row in rows.values())),
        laps=tuple(sheets.numbered({lap: row.lap for lap, row in rows.items()}, count, source)),
    )
    if car.number is None and not driver:
        car = attrs.evolve(car, driver=sheets.tidy(f"Car #{cells['NUMBER']}"))
    by_lap = (seats.get(names.get(lap, "")) for lap in range(count))
    return sheets.with_crew(car, [Member()] * len(seats), by_lap)
