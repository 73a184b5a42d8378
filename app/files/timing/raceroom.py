"""A RaceRoom dedicated server's result. One file holds all the sessions of an event."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import inf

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
from racereferee.files.timing import contents, order, sheets
from racereferee.files.timing.game_json import JsonCar, JsonObject, Ms, structure
from racereferee.files.timing.result_file import ResultFile

_ENDINGS = {
    "Finished": Ending.FINISHED,
    "None": Ending.RUNNING,
    "DidNotStart": Ending.DID_NOT_START,
}
_COLLISIONS: dict[int | None, IncidentKind] = {0: IncidentKind.CONTACT, 1: IncidentKind.WALL_HIT}
_SUM_ERROR_MS = 1000


@attrs.frozen
class _Incident(JsonObject):
    Type: int | None
    Points: int | None
    OtherUserId: str


@attrs.frozen
class _Lap(JsonObject):
    Time: Ms
    SectorTimes: list[Ms]
    """Each counts from the start of the lap."""
    Valid: bool | None
    PitStopOccured: bool
    Incidents: list[_Incident]


@attrs.frozen
class _Player(JsonCar):
    UserId: str
    FullName: str
    Username: str
    Position: int | None
    StartPosition: int | None
    BestLapTime: Ms
    TotalTime: Ms
    FinishStatus: str
    RaceSessionLaps: list[_Lap]


@attrs.frozen
class _Session(JsonObject):
    Type: str
    Players: list[_Player]


@attrs.frozen
class _Result(JsonObject):
    Track: str
    TrackLayout: str
    Sessions: list[_Session]


def find(file: ResultFile) -> object:
    """Return the file's JSON if this game wrote it."""
    return file.json_with("Sessions")


def read(file: ResultFile) -> Timesheet:
    return contents.chosen(sessions(file), file)


def sessions(file: ResultFile) -> Iterator[contents.Held]:
    result = structure(find(file), _Result, file.name)
    track = f"{result.Track} {result.TrackLayout}"
    for one in result.Sessions:
        if one.Players:
            kind = sheets.session_named(one.Type) or Session.PRACTICE
            yield contents.Held(one.Type, kind, partial(_sheet, one, kind, track, file.name))


def _sheet(found: _Session, session: Session, track: str, source: str) -> Timesheet:
    players = sorted(found.Players, key=lambda one: max(one.Position or 0, 0) or inf)
    cars = [_car(player, session, source) for player in players]
    if session.is_race and all(car.ending is Ending.RUNNING for car in cars):
        cars = _with_finishers(cars, players)
    untimed = [
        car.driver
        for car in cars
        if session.is_race and car.ending is Ending.FINISHED
        if not car.laps or not all(lap.lap_ms for lap in car.laps)
    ]
    warning = f"the game's order stands, though it did not time every lap of {', '.join(untimed)}"
    return order.sheet_in_order(
        session,
        cars,
        track,
        imposed=(
            Imposed(at, disqualified=True)
            for at, player in enumerate(players)
            if player.FinishStatus == "Disqualified"
        ),
        reports=_collisions(players),
        warnings=[warning] * bool(untimed),
    )


def _with_finishers(cars: list[TimedCar], players: Sequence[_Player]) -> list[TimedCar]:
    """Find who took the flag in a race with no statuses. A car still out has an untimed lap."""
    home = [bool(one.RaceSessionLaps and one.RaceSessionLaps[-1].Time) for one in players]
    flag_ms = order.total_ms(cars[0])
    if not (home[0] and flag_ms):
        return cars
    return [
        attrs.evolve(car, ending=Ending.FINISHED)
        if is_home and (order.total_ms(car) or 0) >= flag_ms
        else car
        for car, is_home in zip(cars, home, strict=True)
    ]


def _car(player: _Player, session: Session, source: str) -> TimedCar:
    # The oldest files have no status, and only a best lap shows that a car raced.
    status = player.FinishStatus or ("Finished" if player.BestLapTime else "")
    ending = _ENDINGS.get(status, Ending.RETIRED)
    total_ms = player.TotalTime if ending is Ending.FINISHED and session.is_race else 0
    laps = sheets.padded(
        list(map(_lap, player.RaceSessionLaps)), len(player.RaceSessionLaps), source
    )
    # An untimed lap at the end was never finished, unless the total has room for it.
    if total_ms <= sum(lap.lap_ms or 0 for lap in laps) + _SUM_ERROR_MS:
        while laps and not laps[-1].lap_ms:
            laps.pop()
    car = TimedCar(
        driver=player.FullName or player.Username,
        player_id=player.UserId if player.UserId.strip("0").isdigit() else "",
        grid=max(player.StartPosition or 0, 0) or None,
        ending=ending,
        laps=order.added_up(laps, total_ms) if session.is_race else tuple(laps),
    )
    return sheets.with_best_lap(car, player.BestLapTime)


def _lap(lap: _Lap) -> TimedLap:
    sectors_ms = tuple(end - start for start, end in pairwise([0, *lap.SectorTimes]))
    return TimedLap(
        lap.Time or None,
        valid=lap.Valid is not False,
        pit_lane=lap.PitStopOccured,
        sectors_ms=sectors_ms if min(sectors_ms, default=0) > 0 else (),
    )


def _collisions(players: Sequence[_Player]) -> Iterator[Report]:
    """Yield each collision once. Both cars report a contact, with a lap and no time."""
    places = {player.UserId: at for at, player in enumerate(players) if player.UserId.isdigit()}
    places.pop("0", None)
    unanswered = Counter[tuple[int | None, int | None, int]]()
    for at, player in enumerate(players):
        for number, lap in enumerate(player.RaceSessionLaps, start=1):
            for incident in lap.Incidents:
                kind, other = _COLLISIONS.get(incident.Type), places.get(incident.OtherUserId)
                if unanswered[other, at, number] and kind is IncidentKind.CONTACT:
                    unanswered[other, at, number] -= 1
                elif kind and other != at:
                    unanswered[at, other, number] += 1
                    detail = f"incident points: {incident.Points or 0}"
                    yield Report(kind=kind, car=at, other_car=other, lap=number, detail=detail)
