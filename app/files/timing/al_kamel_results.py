"""A classification by the timekeeper Al Kamel, of a race or of a session ranked by best lap."""

from math import inf

import attrs

from racereferee.domain.race.state import Status
from racereferee.domain.race.timesheet import (
    MAX_TIMED_CARS,
    MAX_TIMED_LAPS,
    Ending,
    Imposed,
    Member,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.table import Table
from racereferee.files.timing import columns, order, sheets
from racereferee.files.timing.result_file import ResultFile

_SEATS = range(1, 7)
_NAMES = [
    ("DRIVER_FIRSTNAME", "DRIVER_SECONDNAME"),
    *((f"DRIVER{seat}_FIRSTNAME", f"DRIVER{seat}_SECONDNAME") for seat in _SEATS),
    *((f"DRIVER_{seat}",) for seat in _SEATS),
]
_COLUMNS = (
    columns.column("POSITION", "POS", required=True),
    columns.column("NUMBER", required=True),
    columns.column("TOTAL_TIME", "ELAPSED"),
    columns.column("FL_TIME", "BEST_LAP_TIME TIME"),
    columns.column("FL_LAPNUM", "BEST_LAP_NUM LAP"),
    columns.column("CLASS", "CLASS_TYPE"),
    columns.column("DRIVERS", "DRIVER DRIVER_NAME"),
    *map(columns.column, ("STATUS", "LAPS", "TEAM")),
    *(columns.column(part) for name in _NAMES for part in name),
)
_ENDINGS: dict[Status | None, Ending] = {
    Status.FINISHED: Ending.FINISHED,
    Status.RUNNING: Ending.FINISHED,
    Status.DISQUALIFIED: Ending.FINISHED,
    Status.DID_NOT_START: Ending.DID_NOT_START,
}


def matches(file: ResultFile) -> bool:
    return (
        file.has_columns("POSITION", "NUMBER", "STATUS", "LAPS", "TOTAL_TIME")
        or file.has_columns("POSITION", "NUMBER", "GAP_FIRST")
        or file.has_columns("POS", "NUMBER", "GAP_FIRST")
    )


def read(file: ResultFile) -> Timesheet:
    table, rows = columns.named_rows(file, _COLUMNS, MAX_TIMED_CARS)
    session = Session.RACE if table.has("TOTAL_TIME") else Session.QUALIFYING
    session = sheets.session_asked(file.session or session)
    if session.is_race and not (table.has("TOTAL_TIME") and table.has("LAPS")):
        raise table.error(1, "a race's result needs the columns LAPS and TOTAL_TIME")
    rows.sort(key=lambda row: sheets.car_number(row[1]["POSITION"]) or inf)
    return order.sheet_in_order(
        session,
        [_car(table, line, cells, session) for line, cells in rows],
        imposed=(
            Imposed(at, disqualified=True)
            for at, (_, cells) in enumerate(rows)
            if _status(cells) is Status.DISQUALIFIED
        ),
    )


def _status(cells: dict[str, str]) -> Status | None:
    """Return None for a status that is the reason why the car stopped."""
    if cells["STATUS"].casefold() == "not started":
        return Status.DID_NOT_START
    return columns.status_named(cells["STATUS"])


def _car(table: Table, line: int, cells: dict[str, str], session: Session) -> TimedCar:
    people = [" ".join(cells[part] for part in name) for name in _NAMES]
    names = map(columns.name_in, (*people, *cells["DRIVERS"].split(" / ")))
    driver, *co_drivers = dict.fromkeys(filter(None, names)) or [""]
    count = columns.laps_in(table, line, cells["LAPS"], MAX_TIMED_LAPS)
    best_ms = columns.time_in(table, line, "best lap", cells["FL_TIME"])
    best_lap = sheets.car_number(cells["FL_LAPNUM"]) or 0
    laps = sheets.numbered({best_lap - 1: TimedLap(best_ms)}, count, table.source)
    total_ms = columns.time_in(table, line, "total time", cells["TOTAL_TIME"])
    status = _status(cells)
    ending = _ENDINGS.get(status, Ending.RETIRED)
    if not laps and ending is Ending.FINISHED:
        ending = Ending.RETIRED
    has_reason = status in (None, Status.NOT_CLASSIFIED)
    car = TimedCar(
        driver=driver,
        co_drivers=tuple(co_drivers),
        number=sheets.car_number(cells["NUMBER"].lstrip("'")),
        number_text=sheets.number_text(cells["NUMBER"]),
        team=columns.name_in(cells["TEAM"]),
        car_class=columns.name_in(cells["CLASS"]),
        ending=ending,
        retirement=sheets.tidy(cells["STATUS"].lower()) if has_reason else "",
        laps=sheets.ending_at(laps, total_ms if session.is_race else None),
    )
    if car.number is None and not driver:
        car = attrs.evolve(car, driver=sheets.tidy(f"Car #{cells['NUMBER']}"))
    return sheets.with_best_lap(sheets.with_crew(car, [Member()] * (1 + len(co_drivers))), best_ms)
