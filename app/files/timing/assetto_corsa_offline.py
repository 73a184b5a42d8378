"""The `race_out.json` that Assetto Corsa writes on the player's own computer."""

# ruff: noqa: N815 (the fields are named as the game names them)

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import attrs

from racereferee.domain.race.timesheet import Ending, Session, TimedCar, TimedLap, Timesheet
from racereferee.files.timing import contents, order, sheets
from racereferee.files.timing.game_json import JsonCar, JsonObject, Ms, all_or_none, structure
from racereferee.files.timing.result_file import ResultFile

_TYPES: dict[int | None, Session] = {2: Session.QUALIFYING, 3: Session.RACE}


@attrs.frozen
class _Player(JsonCar):
    name: str


@attrs.frozen
class _Lap(JsonObject):
    car: int | None
    lap: int | None
    time: Ms
    sectors: list[Ms]
    cuts: int | None


@attrs.frozen
class _Session(JsonObject):
    name: str
    type: int | None
    laps: list[_Lap]
    bestLaps: list[_Lap]
    lapstotal: list[int]
    raceResult: list[int]


@attrs.frozen
class _Result(JsonObject):
    track: str
    players: list[_Player]
    sessions: list[_Session]


def find(file: ResultFile) -> object:
    """Return the file's JSON if this game wrote it."""
    found = file.json_with("players")
    return found if found and found.keys() & {"sessions", "number_of_sessions"} else None


def read(file: ResultFile) -> Timesheet:
    return contents.chosen(sessions(file), file)


def sessions(file: ResultFile) -> Iterator[contents.Held]:
    result = structure(find(file), _Result, file.name)
    for one in result.sessions:
        if one.laps or one.bestLaps:
            kind = _TYPES.get(one.type, Session.PRACTICE)
            yield contents.Held(one.name, kind, partial(_sheet, result, one, kind, file.name))


def _sheet(result: _Result, found: _Session, session: Session, source: str) -> Timesheet:
    laps = defaultdict(list)
    for lap in found.laps:
        laps[lap.car].append(lap)
    counts, best_ms = (
        dict(enumerate(found.lapstotal)),
        {one.car: one.time for one in found.bestLaps},
    )
    cars = {
        at: sheets.with_best_lap(
            TimedCar(driver=player.name, laps=_laps(laps[at], counts.get(at), session, source)),
            best_ms.get(at),
        )
        for at, player in enumerate(result.players)
        if player.name or laps[at]  # The others are unused slots.
    }
    placed = [cars.pop(at) for at in found.raceResult if at in cars]
    in_order = order.merged(placed, cars.values())
    return order.sheet_in_order(session, list(_with_endings(in_order)), result.track)


def _laps(
    laps: Sequence[_Lap], count: int | None, session: Session, source: str
) -> tuple[TimedLap, ...]:
    timed = [
        TimedLap(lap.time or None, valid=not lap.cuts, sectors_ms=all_or_none(lap.sectors))
        for lap in sorted(laps, key=lambda lap: lap.lap or 0)
    ]
    if not session.is_race:
        return tuple(sheets.padded(timed, len(timed), source))
    return order.added_up(sheets.padded(timed, len(timed) if count is None else count, source))


def _with_endings(cars: Sequence[TimedCar]) -> Iterator[TimedCar]:
    """The game writes the file when the player stops, and gives no car a status."""
    flag_ms, most = sheets.flag_ms(cars), max((len(car.laps) for car in cars), default=0)
    for car in cars:
        ending = Ending.RUNNING if sheets.still_running(car, flag_ms) else Ending.RETIRED
        if car.laps and (len(car.laps) == most or (order.total_ms(car) or 0) >= flag_ms):
            ending = Ending.FINISHED
        yield attrs.evolve(car, ending=ending)
