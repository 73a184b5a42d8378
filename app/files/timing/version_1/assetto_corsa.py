"""An Assetto Corsa server's result, with what server managers add to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median_low
from typing import Any, TypeVar

import attrs

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.timesheet import (
    Ending,
    Imposed,
    Report,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.timing import sheets
from racereferee.files.timing.game_json import JsonCar, JsonObject, Ms, all_or_none, structure
from racereferee.files.timing.result_file import ResultFile

_NS_PER_MS = 1_000_000
_SAME_CONTACT_WITHIN_EVENTS = 20
_SAME_CONTACT_WITHIN_M = 30

_Key = tuple[str, str]
"""A GUID, or for a driver with none, a name. `CarId` is only a slot, and slots are reused."""


@attrs.frozen
class Person(JsonObject):
    Name: str
    Guid: str
    GuidsList: list[str]
    Team: str

    @property
    def key(self) -> _Key:
        return (self.Guid, "") if self.Guid else ("", self.Name)


@attrs.frozen
class _Slot(JsonCar):
    CarId: int | None
    Driver: Person


@attrs.frozen
class Entry(JsonObject):
    DriverName: str
    DriverGuid: str
    CarId: int | None
    LapTime: Any
    """In a row of `Result`, it only matters whether there is one."""


@attrs.frozen
class Lap(Entry):
    LapTime: Ms | None
    Timestamp: int | None
    Cuts: int | None
    Sectors: list[Ms]


@attrs.frozen
class Row(Entry, JsonCar):
    TotalTime: Ms
    BestLap: Ms
    GridPosition: int | None
    HasPenalty: bool | None
    PenaltyTime: int | None
    LapPenalty: int | None
    Disqualified: bool


@attrs.frozen
class _Point(JsonObject):
    X: int | None
    Z: int | None


@attrs.frozen
class _Event(JsonObject):
    Type: str
    CarId: int | None
    Driver: Person
    OtherCarId: int | None
    OtherDriver: Person
    ImpactSpeed: int | None
    WorldPosition: _Point


@attrs.frozen
class Result(JsonObject):
    Type: str
    TrackName: str
    TrackConfig: str
    Cars: list[_Slot]
    Result: list[Row]
    Laps: list[Lap]
    Events: list[_Event]


_Entries = TypeVar("_Entries", bound=Entry)


def find(file: ResultFile) -> object:
    """Return the file's JSON if this game wrote it."""
    return file.json_with("Result")


def read(file: ResultFile) -> Timesheet:
    return sheet_of(structure(find(file), Result, file.name), file)


def sheet_of(result: Result, file: ResultFile) -> Timesheet:
    """Return a car for each GUID, and for each name that has none."""
    session = sheets.only_session(result.Type, file.session, file.name)
    rows, laps = _by_driver(result.Result), _by_driver(result.Laps)
    teams = {car.Driver.key: car.Driver.Team for car in result.Cars}
    results = {key: _last_result(rows[key], laps.get(key, [])) for key in rows}
    start_ms = _start_ms(results, laps)
    cars = {
        key: _car(
            results.get(key), laps.get(key, []), start_ms, session, teams.get(key, ""), file.name
        )
        for key in results | laps
    }
    for event in result.Events:
        # One who crashed and left before ending a lap is listed nowhere else.
        for driver in (event.Driver, event.OtherDriver):
            if driver.Name and event.Type == "COLLISION_WITH_CAR":
                entry = TimedCar(driver=driver.Name, player_id=driver.Guid, ending=Ending.RETIRED)
                cars.setdefault(driver.key, entry)
    if session.is_race:
        flag_ms = sheets.flag_ms(list(cars.values()))
        cars = {
            key: car if car.ending is Ending.DID_NOT_START else sheets.ending_by_flag(car, flag_ms)
            for key, car in cars.items()
        }
    places = {key: at for at, key in enumerate(cars)}
    return Timesheet(
        session=session,
        track=f"{result.TrackName} {result.TrackConfig}".strip(),
        cars=tuple(cars.values()),
        reports=tuple(_collisions(result.Events, places)),
        imposed=tuple(
            _imposed(places[key], row, laps.get(key, [])) for key, row in results.items()
        ),
        personal=(sheets.PLAYER_IDS,) if any(guid for guid, _ in cars | teams) else (),
    )


def _by_driver(entries: Sequence[_Entries]) -> dict[_Key, list[_Entries]]:
    grouped = defaultdict(list)
    for entry in entries:
        if entry.DriverName or (entry.DriverGuid and entry.LapTime is not None):
            key = (entry.DriverGuid, "") if entry.DriverGuid else ("", entry.DriverName)
            grouped[key].append(entry)
    return dict(grouped)


def _last_result(rows: Sequence[Row], laps: Sequence[Lap]) -> Row:
    """Return a driver's last row. One who came back in another slot is listed in both."""
    return max(rows, key=lambda row: (_total_ms(row, laps) or 0, row.TotalTime))


def _total_ms(row: Row | None, laps: Sequence[Lap]) -> int | None:
    """Return a row's total. It is the slot's, so the driver's last lap must be in that slot."""
    if row is None or not laps or row.CarId != laps[-1].CarId:
        return None
    return row.TotalTime or None


def _start_ms(results: Mapping[_Key, Row], laps: Mapping[_Key, list[Lap]]) -> int | None:
    """Return when the session began, on the clock that stamps the laps."""
    starts = [
        stamp_ms - total_ms
        for key, its in laps.items()
        if (total_ms := _total_ms(results.get(key), its)) and (stamp_ms := its[-1].Timestamp)
    ]
    first_laps = [
        stamp_ms - (its[0].LapTime or 0) for its in laps.values() if (stamp_ms := its[0].Timestamp)
    ]
    return median_low(starts) if starts else min(first_laps, default=None)


def _car(
    row: Row | None,
    laps: Sequence[Lap],
    start_ms: int | None,
    session: Session,
    team: str,
    source: str,
) -> TimedCar:
    named = row or laps[-1]
    timed = [
        TimedLap(
            lap.LapTime or None,
            _elapsed_ms(lap, start_ms),
            valid=not lap.Cuts,
            sectors_ms=all_or_none(lap.Sectors),
        )
        for lap in laps
    ]
    timed = sheets.padded(timed, len(timed), source)
    car = TimedCar(
        driver=named.DriverName,
        player_id=named.DriverGuid,
        team=team,
        ending=Ending.FINISHED if laps else Ending.DID_NOT_START,
        laps=sheets.ending_at(timed, _total_ms(row, laps) if session.is_race else None),
    )
    # A slot's best lap misses those that the same driver set in another slot.
    one_slot = row and all(lap.CarId == row.CarId for lap in laps)
    return sheets.with_best_lap(car, row.BestLap if row and laps and one_slot else None)


def _elapsed_ms(lap: Lap, start_ms: int | None) -> int | None:
    stamp_ms = lap.Timestamp
    return (
        stamp_ms - start_ms if stamp_ms and start_ms is not None and stamp_ms > start_ms else None
    )


def _imposed(car: int, row: Row, driven: Sequence[Lap]) -> Imposed:
    """Return a server manager's penalty. It is a Go duration, and is not in `TotalTime`."""
    applies = row.HasPenalty is not False
    duration = max(row.PenaltyTime or 0, 0) * applies
    laps = max(row.LapPenalty or 0, 0) * applies
    time_ms = duration // _NS_PER_MS if duration >= _NS_PER_MS else duration
    # The duration is the whole penalty, including the part that the manager turned into laps.
    as_laps_ms = laps * (driven[-1].LapTime or 0) if driven else 0
    time_ms -= as_laps_ms if time_ms >= as_laps_ms else 0
    return Imposed(car, time_ms, laps, row.Disqualified)


def _collisions(events: Sequence[_Event], places: Mapping[_Key, int]) -> Iterator[Report]:
    """Yield each collision once. Both cars report it, close together in the list and on track."""
    reports: list[Report] = []
    speeds: list[int] = []
    latest: dict[frozenset[int | None], tuple[int, int, complex]] = {}
    for at, event in enumerate(events):
        car, other = places.get(event.Driver.key), places.get(event.OtherDriver.key)
        between_cars = event.Type == "COLLISION_WITH_CAR"
        if car is None or car == other or not event.Type.startswith("COLLISION"):
            continue
        world, speed = event.WorldPosition, event.ImpactSpeed or 0
        spot = complex(world.X or 0, world.Z or 0)
        pair = frozenset((car, other))
        index, last_at, last_spot = latest.get(pair, (-1, 0, 0j))
        if (
            index < 0
            or at - last_at > _SAME_CONTACT_WITHIN_EVENTS
            or abs(spot - last_spot) > _SAME_CONTACT_WITHIN_M
        ):
            index = len(reports)
            kind = IncidentKind.CONTACT if between_cars else IncidentKind.WALL_HIT
            reports.append(Report(kind=kind, car=car, other_car=other))
            speeds.append(0)
        speeds[index] = max(speeds[index], speed)
        latest[pair] = index, at, spot
    for report, speed in zip(reports, speeds, strict=True):
        yield attrs.evolve(report, detail=f"impact at {speed} km/h")
