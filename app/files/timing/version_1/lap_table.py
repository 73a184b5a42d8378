"""A table of lap times: `driver,lap,time`, and perhaps number, team, class, status and an id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from statistics import median
from typing import NamedTuple

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.state import Status
from racereferee.domain.race.timesheet import (
    MAX_TIMED_LAPS,
    Ending,
    Imposed,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.domain.stewarding.names import name_key
from racereferee.domain.times import clock
from racereferee.files.cells import parse_number
from racereferee.files.table import Column, Table, is_total
from racereferee.files.table import Row as Cells
from racereferee.files.timing import columns, sheets
from racereferee.files.timing.lap_times import parse_milliseconds, parse_time_ms
from racereferee.files.timing.result_file import ResultFile, UnreadableError

_IN_MILLISECONDS = "time_ms lap_time_ms lap_ms milliseconds ms"
_LAP = columns.column("lap", "lap_number lap_no lap_num lap_nr laps runde tour giro", required=True)
_TIME = columns.column(
    "time",
    "lap_time lap_times time_s lap_time_s time_sec time_seconds lap_time_seconds seconds secs "
    f"duration lap_duration lap_tm zeit rundenzeit temps tempo tiempo {_IN_MILLISECONDS}",
    required=True,
)
_LAP_TIME = columns.column("lap_time", required=True)
_COLUMNS = (
    *(columns.DRIVER, _LAP, _TIME),
    *(columns.NUMBER, columns.PLAYER_ID, columns.TEAM, columns.CLASS, columns.STATUS),
)
_ENDINGS = {
    Status.FINISHED: Ending.FINISHED,
    Status.RETIRED: Ending.RETIRED,
    Status.DID_NOT_START: Ending.DID_NOT_START,
}
_STINTS_PER_CAR = 2
_LONG_LAP_NUMBER = len(str(MAX_TIMED_LAPS))
_STOPPAGE_LAPS = 5
"""A lap as long as this many usual ones was under a red flag."""
_STOPPED = (Status.RETIRED, Status.DID_NOT_START, Status.DISQUALIFIED)


class Row(NamedTuple):
    """One lap of one car."""

    line: int
    driver: str
    lap: int
    lap_ms: int | None
    """None on a row that only says why the car stopped."""
    number: int | None
    player_id: str
    team: str
    car_class: str
    status: Status
    cells: Cells
    zeros: int = 0
    """How many stand before the number. Version 1 does not count them."""

    @property
    def written_number(self) -> tuple[int, int] | None:
        return None if self.number is None else (self.number, self.zeros)


def read(file: ResultFile) -> Timesheet:
    table, session = table_in(file), session_of(file)
    entries = by_car(table, list(rows_in(table, session)))
    statuses = [status_of(table, entry) for entry in entries]
    return sheet_of([car_of(table, entry, session) for entry in entries], statuses, session)


def session_of(file: ResultFile) -> Session:
    session = sheets.session_named(file.session or Session.RACE)
    if session is None:
        raise BadInputError(
            f"a lap table is a race, sprint, qualifying or practice, not {file.session!r}"
        )
    return session


def sheet_of(cars: list[TimedCar], statuses: Sequence[Status], session: Session) -> Timesheet:
    """Give each car its ending, by its status or else by the flag."""
    flag_ms = sheets.flag_ms(cars)
    no_ending = [at for at, status in enumerate(statuses) if status not in _ENDINGS]
    warnings = _stop_at_flag(cars, no_ending, flag_ms) if session.is_race else []
    for at, (car, status) in enumerate(zip(cars, statuses, strict=True)):
        if status in _ENDINGS:
            cars[at] = attrs.evolve(car, ending=_ENDINGS[status])
        elif session.is_race:
            cars[at] = sheets.ending_by_flag(car, flag_ms)
    return Timesheet(
        session=session,
        cars=tuple(cars),
        imposed=tuple(
            Imposed(at, disqualified=True)
            for at, status in enumerate(statuses)
            if status is Status.DISQUALIFIED
        ),
        personal=(sheets.PLAYER_IDS,) if any(car.player_id for car in cars) else (),
        warnings=tuple(warnings),
    )


def table_in(file: ResultFile, *more: Column) -> Table:
    """Return the file's table. The cells of `more` columns come last in each row."""
    try:
        table = columns.table_of(file.content, file.name, (*_COLUMNS, *more), file.encoding)
        if _LAP_TIME.place_in(table.headings) is None:
            return table
        # Beside a lap time, a plain `time` is the time of day or of the race.
        wanted = [_LAP_TIME if column is _TIME else column for column in _COLUMNS]
        return columns.table_of(file.content, file.name, (*wanted, *more), file.encoding)
    except BadInputError as error:
        raise UnreadableError(str(error)) from None


def rows_in(table: Table, session: Session) -> Iterator[Row]:
    heading = table.headings[_TIME.place_in(table.headings) or 0]
    in_ms = columns.column("ms", _IN_MILLISECONDS).place_in([heading]) is not None
    parse = parse_milliseconds if in_ms else parse_time_ms
    status_named, name_in = cache(columns.status_named), cache(columns.name_in)
    rows = [row for row in table.rows(is_entry=_is_a_first_lap) if _is_a_lap(row[1])]
    _require_within_limits(table, rows)
    for line, cells in rows:
        driver, lap, time, number, player_id, team, car_class, said, *_ = cells
        name = name_in(driver) or columns.driver_in(table, line, driver)
        status = status_named(said) or columns.status_in(table, line, said)
        instead = None if time[:1].isdigit() else status_named(time)
        if instead in _STOPPED:
            status = instead
        stopped = instead is not None and status in _STOPPED
        lap_ms = None
        if not stopped and (session.is_race or instead is None):
            try:
                lap_ms = parse(time)
                if not 0 < lap_ms < sheets.MAX_TIME_MS:
                    raise ValueError("which no lap can take")
            except ValueError as problem:
                found = f"is {time[:40]!r}, {problem}" if time else "is missing"
                raise table.error(line, f"the time {found}") from None
        yield Row(
            line,
            name,
            0 if stopped else columns.count_in(table, line, "lap number", lap, MAX_TIMED_LAPS),
            lap_ms,
            columns.number_in(table, line, number) if number else None,
            columns.player_id_in(player_id, driver) if player_id else "",
            name_in(team),
            name_in(car_class),
            status,
            cells,
        )


def _require_within_limits(table: Table, rows: list[tuple[int, Cells]]) -> None:
    """Refuse too many cars or laps, before the slow work of reading each time."""
    names: set[str] = set()
    for driver in {row[0] for _, row in rows}:
        names.add(columns.name_in(driver))
        sheets.require_few_cars(len(names) // _STINTS_PER_CAR, table.source)
    for line, (_, lap, time, *_) in (row for row in rows if len(row[1][1]) >= _LONG_LAP_NUMBER):
        if time[:1].isdigit():
            columns.count_in(table, line, "lap number", lap, MAX_TIMED_LAPS)


def _is_a_lap(row: Cells) -> bool:
    """Return False for a driver's total, which has a label in place of the lap's number."""
    return row[1].isdigit() or not is_total(row[1])


def _is_a_first_lap(row: Cells) -> bool:
    driver, lap, *_ = row
    return is_total(driver) and parse_number(lap) == 1


def _without_false_ids(rows: list[Row]) -> list[Row]:
    """Drop an `id` or `no` column that only numbers the rows, or is the same in all."""
    drivers = len({row.driver for row in rows})
    # With one lap each, every true id is on one row too.
    several_laps = drivers < len(rows) and any(row.lap > 1 for row in rows)
    ids = {row.player_id for row in rows}
    one_for_all = len(ids) == 1 < drivers
    if any(ids) and (one_for_all or (several_laps and len(ids) == len(rows))):
        rows = [row._replace(player_id="") for row in rows]
    if several_laps and len({row.written_number for row in rows}) == len(rows):
        rows = [row._replace(number=None) for row in rows]
    return rows


def by_car(table: Table, rows: list[Row]) -> list[list[Row]]:
    """Group the rows by car and sort them by lap. The cars are in order of their first lap."""
    rows = _without_false_ids(rows)
    stints: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (not row.lap, row.lap, row.lap_ms or 0, row.driver)):
        stints[row.player_id, row.written_number, row.driver].append(row)
    sheets.require_few_cars(len(stints) // _STINTS_PER_CAR, table.source)
    cars: list[list[Row]] = []
    for stint in stints.values():
        car = next((car for car in cars if _continues(car, stint)), None)
        if car is None:
            cars.append(stint)
        else:
            car += stint
    return [sorted(car, key=lambda row: (row.lap, row.line)) for car in cars]


def _continues(car: list[Row], stint: list[Row]) -> bool:
    """Return whether a stint is this car's: its driver spelt another way, or a driver swap."""
    one, other = car[0], stint[0]
    same_name = name_key(one.driver) == name_key(other.driver)
    tags = [
        (one.written_number, other.written_number),
        (one.player_id or None, other.player_id or None),
    ]
    compared = [mine == theirs for mine, theirs in tags if None not in (mine, theirs)]
    if not (any(compared) or (same_name and not compared)):
        return False
    if one.driver == other.driver and all(compared):
        return True
    return {row.lap for row in car if row.lap}.isdisjoint(row.lap for row in stint)


def car_of(table: Table, rows: list[Row], session: Session) -> TimedCar:
    laps: list[Row] = []
    for row in rows:
        if laps and row.lap == laps[-1].lap and row.lap_ms != laps[-1].lap_ms:
            times = " and ".join(clock(one.lap_ms or 0) for one in (laps[-1], row))
            raise table.error(
                row.line,
                f"lap {row.lap} of {row.driver} is given twice, as {times} (see line "
                f"{laps[-1].line}); remove one, or tell two drivers apart by a number column",
            )
        if row.lap > len(laps) + 1 and session.is_race:
            raise table.error(
                row.line, f"{row.driver} has lap {row.lap}, and lap {len(laps) + 1} is missing"
            )
        while row.lap > len(laps):
            laps.append(row if row.lap == len(laps) + 1 else row._replace(lap_ms=None))
    ends = accumulate(lap.lap_ms or 0 for lap in laps)
    drivers: dict[str, str] = {}
    for name in dict.fromkeys(row.driver for row in (*laps, *rows)):
        drivers.setdefault(name_key(name), name)
    driver, *co_drivers = drivers.values()
    return TimedCar(
        driver=driver,
        co_drivers=tuple(co_drivers),
        number=next((row.number for row in rows if row.number is not None), None),
        player_id=next((row.player_id for row in rows if row.player_id), ""),
        team=_agreed(table, "team", [(row.line, row.team) for row in rows], driver),
        car_class=_agreed(table, "class", [(row.line, row.car_class) for row in rows], driver),
        laps=tuple(
            TimedLap(lap.lap_ms, end if session.is_race else None)
            for lap, end in zip(laps, ends, strict=True)
        ),
    )


def status_of(table: Table, rows: list[Row]) -> Status:
    said = [(row.line, "" if row.status is Status.RUNNING else row.status) for row in rows]
    return Status(_agreed(table, "status", said, rows[0].driver) or Status.RUNNING)


def _agreed(table: Table, what: str, cells: Sequence[tuple[int, str]], driver: str) -> str:
    """Return the one value that a car's rows give. Some may be blank, but none may differ."""
    given = [(line, cell) for line, cell in cells if cell]
    for line, cell in given:
        first_line, first = given[0]
        if cell != first and name_key(cell) != name_key(first):
            raise table.error(
                line, f"the {what} of {driver} is {cell}, and on line {first_line} it is {first}"
            )
    return given[0][1] if given else ""


def _stop_at_flag(cars: list[TimedCar], no_ending: Iterable[int], flag_ms: int) -> list[str]:
    """Take the cool-down lap off each car with no stated ending, and return warnings."""
    late = {at: sum((lap.elapsed_ms or 0) > flag_ms for lap in cars[at].laps) for at in no_ending}
    names = ", ".join(cars[at].driver for at, laps in late.items() if laps > 1)
    if not names:
        return []
    times_ms = [lap.lap_ms or 0 for lap in max(cars, key=lambda car: len(car.laps)).laps]
    # After a red flag, sums of laps are not on one clock, so they cannot show who had finished.
    if max(late.values()) > 2 or max(times_ms) > _STOPPAGE_LAPS * median(times_ms):
        return [f"every lap counts, though by their times these drove on after the flag: {names}"]
    for at in (at for at, laps in late.items() if laps > 1):
        cars[at] = attrs.evolve(cars[at], laps=cars[at].laps[:-1])
    return [f"a lap begun after the flag does not count, unless the status is finished: {names}"]
