"""A table of lap times: `driver,lap,time`, and perhaps number, team, class, status and an id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race import Status
from racereferee.domain.stewarding import name_key
from racereferee.domain.times import clock
from racereferee.domain.timesheet import (
    MAX_TIMED_CARS,
    MAX_TIMED_LAPS,
    Ending,
    Imposed,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.table import Table, parse_table
from racereferee.files.timing import columns, sheets
from racereferee.files.timing.lap_times import parse_milliseconds, parse_time_ms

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
_NO_LAP_ENDED = (Status.RETIRED, Status.DID_NOT_START, Status.DISQUALIFIED)


class _Row(NamedTuple):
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


def find(content: bytes, source: str) -> Table:
    table = parse_table(content, source, _COLUMNS)
    if _LAP_TIME.place_in(table.headings) is None:
        return table
    # Beside a lap time, a plain `time` is the time of day or of the race.
    wanted = [_LAP_TIME if column is _TIME else column for column in _COLUMNS]
    return parse_table(content, source, wanted)


def read(table: Table, wanted: str) -> Timesheet:
    session = sheets.session_named(wanted or Session.RACE)
    if session is None:
        raise BadInputError(
            f"a lap table is a race, sprint, qualifying or practice, not {wanted!r}"
        )
    rows = list(_rows(table, session))
    if len({row.player_id for row in rows}) == len(rows) > len({row.driver for row in rows}):
        rows = [row._replace(player_id="") for row in rows]  # The ids are the rows' own.
    entries = _by_car(table, rows)
    statuses = [_status(table, entry) for entry in entries]
    cars = [_car(table, entry, session) for entry in entries]
    flag_ms, warnings = sheets.flag_ms(cars), list[str]()
    for at, (car, status) in enumerate(zip(cars, statuses, strict=True)):
        if status in _ENDINGS:
            cars[at] = attrs.evolve(car, ending=_ENDINGS[status])
        elif session.is_race:
            cars[at] = sheets.ending_by_flag(_up_to_flag(car, flag_ms, warnings), flag_ms)
    return Timesheet(
        kind="lap table",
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


def _rows(table: Table, session: Session) -> Iterator[_Row]:
    heading = table.headings[_TIME.place_in(table.headings) or 0]
    in_ms = columns.column("ms", _IN_MILLISECONDS).place_in([heading]) is not None
    parse = parse_milliseconds if in_ms else parse_time_ms
    name_in, status_named = cache(columns.name_in), cache(columns.status_named)
    for line, (driver, lap, time, number, player_id, team, car_class, said) in table.rows():
        name = name_in(driver) or columns.driver_in(table, line, driver)
        status = status_named(said) or columns.status_in(table, line, said)
        instead = None if time[:1].isdigit() else status_named(time)
        if instead in _NO_LAP_ENDED:
            status = instead
        stopped = instead is not None and status in _NO_LAP_ENDED
        lap_ms = None
        if not stopped and (session.is_race or instead is None):
            try:
                lap_ms = parse(time)
                if not 0 < lap_ms < sheets.MAX_TIME_MS:
                    raise ValueError("which no lap can take")
            except ValueError as problem:
                found = f"is {time[:40]!r}, {problem}" if time else "is missing"
                raise table.error(line, f"the time {found}") from None
        yield _Row(
            line,
            name,
            0 if stopped else columns.count_in(table, line, "lap number", lap, MAX_TIMED_LAPS),
            lap_ms,
            columns.number_in(table, line, number) if number else None,
            columns.player_id_in(player_id, driver) if player_id else "",
            name_in(team),
            name_in(car_class),
            status,
        )


def _by_car(table: Table, rows: Iterable[_Row]) -> list[list[_Row]]:
    """Each car's rows by lap, and the cars by their first lap, whatever order the rows came in."""
    stints: dict[tuple[str, int | None, str], list[_Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (not row.lap, row.lap, row.lap_ms or 0, row.driver)):
        stints[row.player_id, row.number, row.driver].append(row)
    if len(stints) > MAX_TIMED_CARS * 2:
        raise BadInputError(f"{table.source}: a session can have at most {MAX_TIMED_CARS:,} cars")
    cars: list[list[_Row]] = []
    for stint in stints.values():
        car = next((car for car in cars if _continues(car, stint)), None)
        if car is None:
            cars.append(stint)
        else:
            car += stint
    return [sorted(car, key=lambda row: (row.lap, row.line)) for car in cars]


def _continues(car: list[_Row], stint: list[_Row]) -> bool:
    """Whether a stint is the same car's: its driver written another way, or a driver swap."""
    one, other = car[0], stint[0]
    same_name = name_key(one.driver) == name_key(other.driver)
    tags = [(one.number, other.number), (one.player_id or None, other.player_id or None)]
    compared = [mine == theirs for mine, theirs in tags if None not in (mine, theirs)]
    if not (any(compared) or (same_name and not compared)):
        return False
    if one.driver == other.driver and all(compared):
        return True
    return {row.lap for row in car if row.lap}.isdisjoint(row.lap for row in stint)


def _car(table: Table, rows: list[_Row], session: Session) -> TimedCar:
    laps: list[_Row] = []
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
        laps += [row._replace(lap_ms=None)] * (row.lap - len(laps) - 1)
        laps += [row] * (row.lap > len(laps))
    ends = accumulate(lap.lap_ms or 0 for lap in laps)
    drivers: dict[str, str] = {}
    for row in (*laps, *rows):
        drivers.setdefault(name_key(row.driver), row.driver)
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


def _status(table: Table, rows: list[_Row]) -> Status:
    said = [(row.line, "" if row.status is Status.RUNNING else row.status) for row in rows]
    return Status(_agreed(table, "status", said, rows[0].driver) or Status.RUNNING)


def _agreed(table: Table, what: str, cells: Sequence[tuple[int, str]], driver: str) -> str:
    """What a car's rows say, where some may be blank."""
    given = [(line, cell) for line, cell in cells if cell]
    for line, cell in given:
        first_line, first = given[0]
        if cell != first and name_key(cell) != name_key(first):
            raise table.error(
                line, f"the {what} of {driver} is {cell}, and on line {first_line} it is {first}"
            )
    return given[0][1] if given else ""


def _up_to_flag(car: TimedCar, flag_ms: int, warnings: list[str]) -> TimedCar:
    flagged = next((at for at, lap in enumerate(car.laps, 1) if (lap.elapsed_ms or 0) > flag_ms), 0)
    if flagged in (0, len(car.laps)):
        return car
    warnings.append(
        f"{car.driver} took the flag at the end of lap {flagged}, so later laps do not count; "
        "a status of finished would make them count"
    )
    return attrs.evolve(car, laps=car.laps[:flagged])
