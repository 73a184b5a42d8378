"""An Assetto Corsa Competizione result, from a server or the game. Its own order is the result."""

# ruff: noqa: N815 (the fields are named as the game names them)

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.timesheet import (
    Ending,
    Listing,
    Report,
    Session,
    TimedCar,
    TimedLap,
    Timesheet,
)
from racereferee.files.timing import sheets
from racereferee.files.timing.game_json import JsonCar, JsonObject, Ms, all_or_none, structure
from racereferee.files.timing.result_file import ResultFile

DISQUALIFIED = "the game disqualified"
_NUMBERED_SESSIONS = {"0": "FP", "4": "Q", "9": "superpole", "10": "R", "11": "hotlap"}
_ONE_MAKE_CLASSES = {9: "CUP", 28: "CUP", 18: "ST", 29: "ST", 26: "CHL", 27: "TCX"}
_FIRST_MODELS = {80: "GT2", 50: "GT4", 0: "GT3"}


@attrs.frozen
class _Driver(JsonObject):
    firstName: str
    lastName: str
    playerId: str


@attrs.frozen
class _Car(JsonObject):
    carId: int | None
    raceNumber: str
    teamName: str
    carGroup: str
    carModel: int | None
    drivers: list[_Driver]


@attrs.frozen
class _Timing(JsonObject):
    lapCount: int | None
    totalTime: Ms
    bestLap: Ms


@attrs.frozen
class Line(JsonCar):
    car: _Car
    currentDriver: _Driver
    timing: _Timing
    driverTotalTimes: list[Ms]


@attrs.frozen
class _Order(JsonObject):
    leaderBoardLines: list[Line]


@attrs.frozen
class Lap(JsonObject):
    carId: int | None
    driverIndex: int | None
    laptime: Ms
    lapTime: Ms
    isValidForBest: bool | None
    splits: list[Ms]


@attrs.frozen
class _Penalty(JsonObject):
    carId: int | None
    penalty: str
    penaltyValue: int | None
    reason: str
    violationInLap: int | None


@attrs.frozen
class _Settings(JsonObject):
    sessionType: str
    trackName: str


@attrs.frozen
class Result(_Settings):
    """The game's own file has `sessionDef` and `snapShot`. A server's has neither."""

    sessionDef: _Settings | None
    snapShot: _Order | None
    sessionResult: _Order
    laps: list[Lap]
    penalties: list[_Penalty]
    post_race_penalties: list[_Penalty]


def find(file: ResultFile) -> object:
    """Return the file's JSON if this game wrote it."""
    return file.json_with("sessionType", "sessionDef")


def read(file: ResultFile) -> Timesheet:
    return sheet_of(structure(find(file), Result, file.name), file)


def sheet_of(result: Result, file: ResultFile) -> Timesheet:
    """Return a car for each line of the leaderboard."""
    settings = result.sessionDef or result
    name = settings.sessionType
    session = sheets.only_session(_NUMBERED_SESSIONS.get(name, name), file.session, file.name)
    lines = (result.snapShot or result.sessionResult).leaderBoardLines
    places = {line.car.carId: at for at, line in enumerate(lines)}
    places.pop(None, None)
    laps: dict[int | None, list[Lap]] = defaultdict(list)
    for lap in result.laps:
        laps[places.get(lap.carId)].append(lap)
    cars = [_car(line, laps[at], session, file.name) for at, line in enumerate(lines)]
    penalties = [
        (places[car], penalty)
        for penalty in (*result.penalties, *result.post_race_penalties)
        if (car := penalty.carId) in places and penalty.penalty != "None"
    ]
    warnings = [
        f"{DISQUALIFIED} {cars[at].driver} and left them in its order; rule on it if need be"
        for at, penalty in penalties
        if penalty.penalty == "Disqualified"
    ]
    if laps[None]:
        warnings.append(
            f"laps of cars that the result does not list were left out: {len(laps[None])}"
        )
    return Timesheet(
        session=session,
        track=settings.trackName,
        cars=tuple(_as_listed(cars, penalties) if session.is_race else _in_order(cars)),
        reports=tuple(_report(*penalty) for penalty in penalties),
        personal=(sheets.PLAYER_IDS,) if any(map(_has_ids, lines)) else (),
        warnings=tuple(warnings),
    )


def drivers_in(line: Line) -> list[_Driver]:
    return line.car.drivers or [line.currentDriver]


def _has_ids(line: Line) -> bool:
    return any(one.playerId for one in (*drivers_in(line), line.currentDriver))


def _car(line: Line, laps: Sequence[Lap], session: Session, source: str) -> TimedCar:
    entry, timing, drivers = line.car, line.timing, drivers_in(line)
    names = [sheets.tidy(f"{one.firstName} {one.lastName}") for one in drivers]
    # A first lap includes the wait before the start, so laps never add up to an elapsed time.
    timed = [
        TimedLap(
            lap.laptime or lap.lapTime or None,
            valid=lap.isValidForBest is not False,
            sectors_ms=all_or_none(lap.splits),
        )
        for lap in laps
    ]
    count = timing.lapCount
    if count is None or not session.is_race:
        count = max(count or 0, len(timed))
    timed = sheets.padded(timed, count, source)
    car = TimedCar(
        driver=names[0],
        co_drivers=tuple(filter(None, names[1:])),
        player_id=drivers[0].playerId,
        number=sheets.car_number(entry.raceNumber),
        team=entry.teamName,
        car_class=entry.carGroup or _class_of(entry.carModel),
        ending=Ending.FINISHED if timed else Ending.DID_NOT_START,
        laps=sheets.ending_at(timed, (timing.totalTime or None) if session.is_race else None),
    )
    return sheets.with_best_lap(car, timing.bestLap)


def _class_of(model: int | None) -> str:
    if model is None:
        return ""
    series = (name for first, name in _FIRST_MODELS.items() if model >= first)
    return _ONE_MAKE_CLASSES.get(model) or next(series, "")


def _in_order(cars: Sequence[TimedCar]) -> Iterator[TimedCar]:
    for place, car in enumerate(cars, start=1):
        yield attrs.evolve(car, listing=Listing(place, len(car.laps), None))


def _as_listed(
    cars: Sequence[TimedCar], penalties: Sequence[tuple[int, _Penalty]]
) -> Iterator[TimedCar]:
    """Keep the game's order. A stopped car's total ends at its last sector, so it can be lower."""
    added_ms = [0] * len(cars)
    for at, penalty in penalties:
        if penalty.penalty == "PostRaceTime":
            added_ms[at] += 1000 * (penalty.penaltyValue or 0)
    totals = [car.laps[-1].elapsed_ms if car.laps else None for car in cars]
    on_the_road = [
        attrs.evolve(car, laps=sheets.ending_at(car.laps, total and total - added))
        for car, total, added in zip(cars, totals, added_ms, strict=True)
    ]
    flag_ms = sheets.flag_ms(on_the_road)
    ahead = None
    for at, (car, total_ms) in enumerate(zip(cars, totals, strict=True)):
        if not car.laps:
            yield car
            continue
        listing = Listing(at + 1, len(car.laps), total_ms)
        if ahead and listing.laps >= ahead.laps:
            time_ms = total_ms and ahead.time_ms and max(total_ms, ahead.time_ms)
            listing = Listing(at + 1, ahead.laps, time_ms)
        ahead = listing
        yield attrs.evolve(sheets.ending_by_flag(car, flag_ms), listing=listing)


def _report(car: int, penalty: _Penalty) -> Report:
    name, reason = (
        re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", words).lower()
        for words in (penalty.penalty, penalty.reason)
    )
    if penalty.penalty == "PostRaceTime":
        name = f"{penalty.penaltyValue or 0} s, already in the total,"
    lap = penalty.violationInLap
    return Report(
        kind=IncidentKind.GAME_PENALTY,
        car=car,
        lap=lap if lap and lap > 0 else None,
        detail=sheets.tidy(f"{name} for {reason}" if reason else name.rstrip(",")),
    )
