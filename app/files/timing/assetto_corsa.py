"""An Assetto Corsa server's result, with what server managers add to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median_low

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
from racereferee.files.timing.json_tree import Node

_NS_PER_MS = 1_000_000
_SAME_CONTACT_WITHIN_EVENTS = 20
_SAME_CONTACT_WITHIN_M = 30

_Key = tuple[str, str]
"""A GUID, or for a driver with none, a name. `CarId` is only a slot, and slots are reused."""


def read(file: Node, wanted: str) -> Timesheet:
    session = sheets.only_session(file.text("Type"), wanted, file.source)
    rows, laps = _by_driver(file.cars("Result")), _by_driver(file.children("Laps"))
    teams = {
        _key(driver, "Guid", "Name"): driver.text("Team")
        for driver in (car.child("Driver") for car in file.cars("Cars"))
    }
    results = {key: _last_result(rows[key], laps.get(key, [])) for key in rows}
    start_ms = _start_ms(results, laps)
    cars = {
        key: _car(results.get(key), laps.get(key, []), start_ms, session, teams.get(key, ""))
        for key in results | laps
    }
    events = file.children("Events")
    for event in events:
        # One who crashed and left before ending a lap is listed nowhere else.
        for driver in (event.child("Driver"), event.child("OtherDriver")):
            if driver.text("Name") and event.text("Type") == "COLLISION_WITH_CAR":
                entry = TimedCar(
                    driver=driver.text("Name"), player_id=driver.text("Guid"), ending=Ending.RETIRED
                )
                cars.setdefault(_key(driver, "Guid", "Name"), entry)
    if session.is_race:
        flag_ms = sheets.flag_ms(list(cars.values()))
        cars = {
            key: car if car.ending is Ending.DID_NOT_START else sheets.ending_by_flag(car, flag_ms)
            for key, car in cars.items()
        }
    places = {key: at for at, key in enumerate(cars)}
    return Timesheet(
        kind="Assetto Corsa",
        session=session,
        track=f"{file.text('TrackName')} {file.text('TrackConfig')}".strip(),
        cars=tuple(cars.values()),
        reports=tuple(_collisions(events, places)),
        imposed=tuple(
            _imposed(places[key], row, laps.get(key, [])) for key, row in results.items()
        ),
        personal=(sheets.PLAYER_IDS,) if any(guid for guid, _ in cars | teams) else (),
    )


def _key(node: Node, guid: str, name: str) -> _Key:
    return (node.text(guid), "") if node.text(guid) else ("", node.text(name))


def _by_driver(nodes: Sequence[Node]) -> dict[_Key, list[Node]]:
    grouped = defaultdict(list)
    for node in nodes:
        if node.text("DriverName") or (node.text("DriverGuid") and node.has("LapTime")):
            grouped[_key(node, "DriverGuid", "DriverName")].append(node)
    return dict(grouped)


def _last_result(rows: Sequence[Node], laps: Sequence[Node]) -> Node:
    """A driver who came back in another slot is listed in both."""
    return max(rows, key=lambda row: (_total_ms(row, laps) or 0, row.time("TotalTime") or 0))


def _total_ms(row: Node | None, laps: Sequence[Node]) -> int | None:
    """A row's total is its slot's, so it holds only if the driver's last lap was in that slot."""
    if row is None or not laps or row.integer("CarId") != laps[-1].integer("CarId"):
        return None
    return row.time("TotalTime")


def _start_ms(results: Mapping[_Key, Node], laps: Mapping[_Key, list[Node]]) -> int | None:
    """When the session began, on the clock that stamps the laps."""
    starts = [
        stamp_ms - total_ms
        for key, its in laps.items()
        if (total_ms := _total_ms(results.get(key), its))
        and (stamp_ms := its[-1].integer("Timestamp"))
    ]
    first_laps = [
        stamp_ms - (its[0].time("LapTime") or 0)
        for its in laps.values()
        if (stamp_ms := its[0].integer("Timestamp"))
    ]
    return median_low(starts) if starts else min(first_laps, default=None)


def _car(
    row: Node | None, laps: Sequence[Node], start_ms: int | None, session: Session, team: str
) -> TimedCar:
    named = row or laps[-1]
    timed = [
        TimedLap(
            lap.time("LapTime"),
            _elapsed_ms(lap, start_ms),
            valid=not lap.integer("Cuts"),
            sectors_ms=lap.times("Sectors"),
        )
        for lap in laps
    ]
    timed = sheets.padded(timed, len(timed), named.source)
    car = TimedCar(
        driver=named.text("DriverName"),
        player_id=named.text("DriverGuid"),
        team=team,
        ending=Ending.FINISHED if laps else Ending.DID_NOT_START,
        laps=sheets.ending_at(timed, _total_ms(row, laps) if session.is_race else None),
    )
    # A slot's best lap misses those that the same driver set in another slot.
    one_slot = row and all(lap.integer("CarId") == row.integer("CarId") for lap in laps)
    return sheets.with_best_lap(car, row.time("BestLap") if row and laps and one_slot else None)


def _elapsed_ms(lap: Node, start_ms: int | None) -> int | None:
    stamp_ms = lap.integer("Timestamp")
    return (
        stamp_ms - start_ms if stamp_ms and start_ms is not None and stamp_ms > start_ms else None
    )


def _imposed(car: int, row: Node, driven: Sequence[Node]) -> Imposed:
    """A manager leaves `TotalTime` as it was, and writes a Go duration beside it."""
    applies = row.flag("HasPenalty", default=True)
    duration = max(row.integer("PenaltyTime") or 0, 0) * applies
    laps = max(row.integer("LapPenalty") or 0, 0) * applies
    time_ms = duration // _NS_PER_MS if duration >= _NS_PER_MS else duration
    # The duration is the whole penalty, including the part that the manager turned into laps.
    as_laps_ms = laps * (driven[-1].time("LapTime") or 0) if driven else 0
    time_ms -= as_laps_ms if time_ms >= as_laps_ms else 0
    return Imposed(car, time_ms, laps, row.flag("Disqualified"))


def _collisions(events: Sequence[Node], places: Mapping[_Key, int]) -> Iterator[Report]:
    """Both cars report a contact. With no time to go by, nearness in the list and on track do."""
    reports: list[Report] = []
    speeds: list[int] = []
    latest: dict[frozenset[int | None], tuple[int, int, complex]] = {}
    for at, event in enumerate(events):
        car, other = (
            places.get(_key(event.child(who), "Guid", "Name")) for who in ("Driver", "OtherDriver")
        )
        between_cars = event.text("Type") == "COLLISION_WITH_CAR"
        if car is None or car == other or not event.text("Type").startswith("COLLISION"):
            continue
        world, speed = event.child("WorldPosition"), event.integer("ImpactSpeed") or 0
        spot = complex(world.integer("X") or 0, world.integer("Z") or 0)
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
