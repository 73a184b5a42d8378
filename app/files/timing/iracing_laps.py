"""iRacing's lap chart: a row for each car and lap, with no classification."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf

import attrs

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.timesheet import (
    Ending,
    Member,
    Report,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.timing import order, sheets
from racereferee.files.timing.game_json import JsonObject, structure
from racereferee.files.timing.result_file import ResultFile, UnreadableError
from racereferee.files.timing.version_1.iracing import ms_of

_KEYS = {"group_id", "lap_number", "lap_time"}
"""The event log's rows have the first two as well."""
_CHEQUERED_FLAG = 16384
_TICKS_PER_MS = 10
_CHUNK_ROWS = 500
_JOIN_THEM = f"iRacing sends it in chunks of {_CHUNK_ROWS} rows, so join them all into one list"
_INCIDENTS = {
    "car contact": IncidentKind.CONTACT,
    "contact": IncidentKind.WALL_HIT,
    "black flag": IncidentKind.GAME_PENALTY,
}


@attrs.frozen
class _Row(JsonObject):
    """Times are in ticks, and -1 is none. Lap 0 is the start."""

    group_id: str
    name: str
    cust_id: str
    display_name: str
    car_number: str
    lap_number: int | None
    lap_position: int | None
    lap_time: int | None
    session_time: int | None
    flags: int | None
    personal_best_lap: bool
    lap_events: list[str]

    @property
    def took_the_flag(self) -> bool:
        return bool((self.flags or 0) & _CHEQUERED_FLAG)


@attrs.frozen
class _Chart(JsonObject):
    rows: list[_Row]


def find(file: ResultFile) -> object:
    """Return the file's rows if it is a lap chart."""
    rows = file.json_list()
    is_chart = rows and isinstance(rows[0], dict) and rows[0].keys() >= _KEYS
    return rows if is_chart else None


def read(file: ResultFile) -> Timesheet:
    rows = structure({"rows": find(file)}, _Chart, file.name).rows
    session = sheets.session_asked(file.session)
    by_car: dict[str, dict[int, _Row]] = defaultdict(dict)
    for row in rows:
        by_car[row.group_id][max(row.lap_number or 0, 0)] = row
    sheets.require_few_cars(len(by_car), file.name)
    starts = [own[0].session_time or 0 for own in by_car.values() if 0 in own]
    finished = any(row.took_the_flag for row in rows)
    if rows and not starts:
        raise UnreadableError(f"{file.name}: this lap chart lacks the start; {_JOIN_THEM}")
    whole_chunks = rows and len(rows) % _CHUNK_ROWS == 0
    if whole_chunks and not finished and session.is_race:
        raise UnreadableError(f"{file.name}: this lap chart is cut off; {_JOIN_THEM}")
    start = min((ticks for ticks in starts if ticks > 0), default=0)
    entries = [(_car(own, start, session, file.name), own) for own in by_car.values()]
    entries.sort(
        key=lambda entry: entry[1][len(entry[0].laps) or min(entry[1])].lap_position or inf
    )
    cars = order.merged(
        [car for car, _ in entries if car.ending is Ending.FINISHED],
        (car for car, _ in entries if car.ending is not Ending.FINISHED),
    )
    laps = {id(car): own for car, own in entries}
    doubts = {
        f"the lap chart may be cut off; {_JOIN_THEM}": whole_chunks,
        sheets.perhaps_no_race("nobody took the flag"): not (finished or file.session),
    }
    return order.sheet_in_order(
        session,
        cars,
        reports=_reports([laps[id(car)] for car in cars]),
        warnings=(words for words, applies in doubts.items() if applies),
    )


def _car(rows: dict[int, _Row], start: int, session: Session, source: str) -> TimedCar:
    flags = [number for number, row in rows.items() if row.took_the_flag and session.is_race]
    count = max(flags or rows)
    driven = {number: rows[number] for number in sorted(rows) if 0 < number <= count}
    timed = {number - 1: _lap(row, rows.get(number - 1), start) for number, row in driven.items()}
    first = rows[min(rows)]
    crew = {row.cust_id: row.display_name or row.name for row in driven.values() or [first]}
    driver, *co_drivers = crew.values()
    stopped = Ending.RETIRED if count else Ending.DID_NOT_START
    car = TimedCar(
        driver=driver,
        co_drivers=tuple(co_drivers),
        player_id=next(iter(crew)),
        team=first.name if first.group_id != first.cust_id else "",
        number=sheets.car_number(first.car_number),
        number_text=sheets.number_text(first.car_number),
        grid=(max(first.lap_position or 0, 0) or None) if 0 in rows and session.is_race else None,
        ending=Ending.FINISHED if flags and count else stopped,
        laps=tuple(sheets.numbered(timed, count, source)),
    )
    seats = {person: seat for seat, person in enumerate(crew)}
    by_lap = (seats[driven[lap].cust_id] if lap in driven else None for lap in range(1, count + 1))
    car = sheets.with_crew(car, [Member(player_id=person) for person in crew], by_lap)
    best = (_ms(row.lap_time) for row in driven.values() if row.personal_best_lap)
    return sheets.with_best_lap(car, min(filter(None, best), default=None))


def _ms(ticks: int | None) -> int | None:
    ms = ms_of(ticks)
    return ms if ms and ms < sheets.MAX_TIME_MS else None


def _lap(row: _Row, before: _Row | None, start: int) -> TimedLap:
    """A lap that the game did not time is measured on the session's clock, and is not valid."""
    end, begun = row.session_time or 0, (before.session_time or 0) if before else 0
    return TimedLap(
        _ms(row.lap_time) or (_ms(end - begun) if begun > 0 else None),
        _ms(end - start - (end - start) % _TICKS_PER_MS),
        valid=bool(_ms(row.lap_time)) and "invalid" not in row.lap_events,
        pit_lane="pitted" in row.lap_events,
    )


def _reports(cars: Sequence[dict[int, _Row]]) -> Iterator[Report]:
    for at, rows in enumerate(cars):
        for number, row in rows.items():
            for event in row.lap_events:
                if kind := _INCIDENTS.get(event):
                    yield Report(kind=kind, car=at, lap=number or None, detail=event)
