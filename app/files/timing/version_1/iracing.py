"""An iRacing result. It has places, lap counts and gaps, and no lap times or totals."""

from typing import NamedTuple

import attrs

from racereferee.domain.race.timesheet import (
    Ending,
    Imposed,
    Listing,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.domain.stewarding.names import name_key
from racereferee.files.timing import sheets
from racereferee.files.timing.game_json import JsonCar, JsonObject, structure
from racereferee.files.timing.result_file import ResultFile

_TICKS_PER_MS = 10


@attrs.frozen
class _Driver(JsonObject):
    display_name: str
    cust_id: str
    laps_complete: int | None


@attrs.frozen
class _Livery(JsonObject):
    car_number: str


@attrs.frozen
class Row(_Driver, JsonCar):
    """A driver, or a team with `driver_results`. Times are in ticks, and -1 is none."""

    driver_results: list[_Driver]
    livery: _Livery
    car_class_id: int | None
    car_class_short_name: str
    finish_position: int | None
    reason_out: str
    starting_position: int | None
    interval: int | None
    class_interval: int | None
    best_lap_time: int | None
    best_lap_num: int | None
    best_qual_lap_time: int | None
    best_qual_lap_num: int | None


@attrs.frozen
class _Session(JsonObject):
    simsession_number: int | None
    simsession_name: str
    simsession_type_name: str
    results: list[Row]


@attrs.frozen
class _CarClass(JsonObject):
    car_class_id: int | None
    short_name: str
    name: str


@attrs.frozen
class _Track(JsonObject):
    track_name: str
    config_name: str


@attrs.frozen
class _Result(JsonObject):
    session_results: list[_Session]
    car_classes: list[_CarClass]
    track: _Track


def find(file: ResultFile) -> object:
    """Return the file's JSON if this game wrote it."""
    return file.json_with("session_results")


class Chosen(NamedTuple):
    """The session to read, in its file."""

    result: _Result
    session: Session
    rows: list[Row]
    """In finishing order."""
    warnings: tuple[str, ...]


def read(file: ResultFile) -> Timesheet:
    return sheet_of(choose(file), file)


def choose(file: ResultFile) -> Chosen:
    result = structure(find(file), _Result, file.name)
    sessions: dict[str, tuple[Session, _Session]] = {}
    # The main session is number 0, and those before it count down from -1.
    for one in sorted(result.session_results, key=lambda one: abs(one.simsession_number or 0)):
        name = one.simsession_name or one.simsession_type_name or "RACE"
        kind = sheets.session_named(one.simsession_type_name or name) or Session.PRACTICE
        sessions[f"{name} {len(sessions) + 1}" if name in sessions else name] = kind, one
    session, chosen, warnings = sheets.pick_session(sessions, file.session, file.name)
    return Chosen(result, session, sorted(chosen.results, key=_place), warnings)


def sheet_of(chosen: Chosen, file: ResultFile) -> Timesheet:
    """Return a car for each row."""
    result, session, rows, warnings = chosen
    classes = {one.car_class_id: one.short_name or one.name for one in result.car_classes}
    cars = [_car(row, session, classes, file.name) for row in rows]
    excluded = [at for at, row in enumerate(rows) if _disqualified(row)]
    ahead = None
    for at, row in enumerate(rows):
        listing = _listing(row, at + 1, len(cars[at].laps), None if at in excluded else ahead)
        ahead = ahead if at in excluded else listing
        cars[at] = attrs.evolve(cars[at], listing=listing)
    track = result.track
    return Timesheet(
        session=session,
        track=f"{track.track_name} {track.config_name.replace('N/A', '')}".strip(),
        cars=tuple(cars),
        imposed=tuple(Imposed(at, disqualified=True) for at in excluded),
        personal=(sheets.PLAYER_IDS,) if any(car.player_id for car in cars) else (),
        warnings=warnings,
    )


def _place(row: Row) -> tuple[bool, int]:
    place = row.finish_position
    return place is None or place < 0, place or 0


def _disqualified(row: Row) -> bool:
    return row.reason_out.casefold().startswith(("disqualified", "dq"))


def ms_of(ticks: int | None) -> int | None:
    return None if ticks is None or ticks < 0 else (ticks + _TICKS_PER_MS // 2) // _TICKS_PER_MS


def _car(row: Row, session: Session, classes: dict[int | None, str], source: str) -> TimedCar:
    crew = row.driver_results
    driver, *co_drivers = crew or [row]
    laps = sheets.padded([], row.laps_complete or 0, source)
    if session is Session.QUALIFYING and ms_of(row.best_qual_lap_time):
        best_ms, best_lap = ms_of(row.best_qual_lap_time), row.best_qual_lap_num or 0
    else:
        best_ms, best_lap = ms_of(row.best_lap_time), row.best_lap_num or 0
    if best_ms and 1 <= best_lap <= len(laps):
        laps[best_lap - 1] = TimedLap(best_ms)
    reason = name_key(row.reason_out)
    stopped = session.is_race and (not laps or reason not in ("", "running"))
    car = TimedCar(
        driver=driver.display_name,
        co_drivers=tuple(one.display_name for one in co_drivers),
        player_id=driver.cust_id,
        number=sheets.car_number(row.livery.car_number),
        team=row.display_name if crew else "",
        car_class=row.car_class_short_name or classes.get(row.car_class_id, ""),
        ending=Ending.RETIRED if stopped else Ending.FINISHED,
        retirement=reason if stopped and reason != "running" else "",
        laps=tuple(laps),
    )
    return sheets.with_best_lap(car, best_ms)


def _listing(row: Row, place: int, laps: int, ahead: Listing | None) -> Listing:
    gap_ms = ms_of(row.interval)
    if ahead is None or laps < ahead.laps:
        return Listing(place, laps, gap_ms, gap_ms)
    if gap_ms is None or ahead.time_ms is None:
        return Listing(place, ahead.laps, None, gap_ms)
    return Listing(place, ahead.laps, max(gap_ms, ahead.time_ms), gap_ms)
