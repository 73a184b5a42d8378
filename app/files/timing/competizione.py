"""An Assetto Corsa Competizione result, from a server or the game. Its own order is the result."""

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
from racereferee.files.timing.json_tree import Node

_NUMBERED_SESSIONS = {"0": "FP", "4": "Q", "9": "superpole", "10": "R", "11": "hotlap"}
_ONE_MAKE_CLASSES = {9: "CUP", 28: "CUP", 18: "ST", 29: "ST", 26: "CHL", 27: "TCX"}
_FIRST_MODELS = {80: "GT2", 50: "GT4", 0: "GT3"}


def read(file: Node, wanted: str) -> Timesheet:
    settings = file.child("sessionDef") if file.has("sessionDef") else file
    name = settings.text("sessionType")
    session = sheets.only_session(_NUMBERED_SESSIONS.get(name, name), wanted, file.source)
    result = file.child("snapShot" if file.has("snapShot") else "sessionResult")
    lines = result.cars("leaderBoardLines")
    places = {line.child("car").integer("carId"): at for at, line in enumerate(lines)}
    places.pop(None, None)
    laps: dict[int | None, list[Node]] = defaultdict(list)
    for lap in file.children("laps"):
        laps[places.get(lap.integer("carId"))].append(lap)
    cars = [_car(line, laps[at], session) for at, line in enumerate(lines)]
    penalties = [
        (places[car], penalty)
        for penalty in (*file.children("penalties"), *file.children("post_race_penalties"))
        if (car := penalty.integer("carId")) in places and penalty.text("penalty") != "None"
    ]
    warnings = [
        f"the game disqualified {cars[at].driver} and left them in its order; rule on it if need be"
        for at, penalty in penalties
        if penalty.text("penalty") == "Disqualified"
    ]
    if laps[None]:
        warnings.append(
            f"laps of cars that the result does not list were left out: {len(laps[None])}"
        )
    return Timesheet(
        kind="Assetto Corsa Competizione",
        session=session,
        track=settings.text("trackName"),
        cars=tuple(_as_listed(cars, penalties) if session.is_race else _in_order(cars)),
        reports=tuple(_report(*penalty) for penalty in penalties),
        personal=(sheets.PLAYER_IDS,) if any(map(_has_ids, lines)) else (),
        warnings=tuple(warnings),
    )


def _drivers(line: Node) -> list[Node]:
    return line.child("car").children("drivers") or [line.child("currentDriver")]


def _has_ids(line: Node) -> bool:
    return any(one.text("playerId") for one in (*_drivers(line), line.child("currentDriver")))


def _car(line: Node, laps: Sequence[Node], session: Session) -> TimedCar:
    entry, timing, drivers = line.child("car"), line.child("timing"), _drivers(line)
    names = [sheets.tidy(f"{one.text('firstName')} {one.text('lastName')}") for one in drivers]
    # A first lap includes the wait before the start, so laps never add up to an elapsed time.
    timed = [
        TimedLap(
            lap.time("laptime") or lap.time("lapTime"),
            valid=lap.flag("isValidForBest", default=True),
            sectors_ms=lap.times("splits"),
        )
        for lap in laps
    ]
    count = timing.integer("lapCount")
    if count is None or not session.is_race:
        count = max(count or 0, len(timed))
    timed = sheets.padded(timed, count, line.source)
    car = TimedCar(
        driver=names[0],
        co_drivers=tuple(filter(None, names[1:])),
        player_id=drivers[0].text("playerId"),
        number=sheets.car_number(entry.text("raceNumber")),
        team=entry.text("teamName"),
        car_class=entry.text("carGroup") or _class_of(entry.integer("carModel")),
        ending=Ending.FINISHED if timed else Ending.DID_NOT_START,
        laps=sheets.ending_at(timed, timing.time("totalTime") if session.is_race else None),
    )
    return sheets.with_best_lap(car, timing.time("bestLap"))


def _class_of(model: int | None) -> str:
    if model is None:
        return ""
    series = (name for first, name in _FIRST_MODELS.items() if model >= first)
    return _ONE_MAKE_CLASSES.get(model) or next(series, "")


def _in_order(cars: Sequence[TimedCar]) -> Iterator[TimedCar]:
    for place, car in enumerate(cars, start=1):
        yield attrs.evolve(car, listing=Listing(place, len(car.laps), None))


def _as_listed(
    cars: Sequence[TimedCar], penalties: Sequence[tuple[int, Node]]
) -> Iterator[TimedCar]:
    """A car that stopped has a total to its last sector, so totals alone would reorder the list."""
    added_ms = [0] * len(cars)
    for at, penalty in penalties:
        if penalty.text("penalty") == "PostRaceTime":
            added_ms[at] += 1000 * (penalty.integer("penaltyValue") or 0)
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


def _report(car: int, penalty: Node) -> Report:
    name, reason = (
        re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", penalty.text(key)).lower()
        for key in ("penalty", "reason")
    )
    if penalty.text("penalty") == "PostRaceTime":
        name = f"{penalty.integer('penaltyValue') or 0} s, already in the total,"
    lap = penalty.integer("violationInLap")
    return Report(
        kind=IncidentKind.GAME_PENALTY,
        car=car,
        lap=lap if lap and lap > 0 else None,
        detail=sheets.tidy(f"{name} for {reason}" if reason else name.rstrip(",")),
    )
