"""A session of an EA F1 game, as the telemetry tool Pits n' Giggles saves it."""

from collections.abc import Iterator, Sequence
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
from racereferee.files.cells import parse_number
from racereferee.files.timing import order, sheets
from racereferee.files.timing.game_json import Hyphenated, JsonCar, Ms, structure
from racereferee.files.timing.result_file import ResultFile

_ENDINGS = {"FINISHED": Ending.FINISHED, "ACTIVE": Ending.RUNNING, "": Ending.RUNNING}
_OTHER_SESSIONS = {"shoo": Session.QUALIFYING, "time trial": Session.PRACTICE}
"""By a part of the name. The tool spells "Sprint Shootout" in more than one way."""
_LAP_IS_VALID = 1


@attrs.frozen
class _Classification(Hyphenated):
    position: int | None
    num_laps: int | None
    grid_position: int | None
    result_status: str
    result_reason: str
    best_lap_time_ms: Ms
    total_race_time: str
    """In seconds, and without `penalties_time`."""
    penalties_time: int | None


@attrs.frozen
class _Lap(Hyphenated):
    lap_time_in_ms: Ms
    sector_1_time_in_ms: Ms
    sector_1_time_minutes: Ms
    sector_2_time_in_ms: Ms
    sector_2_time_minutes: Ms
    sector_3_time_in_ms: Ms
    sector_3_time_minutes: Ms
    lap_valid_bit_flags: int | None


@attrs.frozen
class _History(Hyphenated):
    lap_history_data: list[_Lap]


@attrs.frozen
class _Stint(Hyphenated):
    end_lap: int | None


@attrs.frozen
class _Participant(Hyphenated):
    race_number: str


@attrs.frozen
class _Latest(Hyphenated):
    car_position: int | None
    grid_position: int | None
    result_status: str
    penalties: int | None


@attrs.frozen
class _Warning(Hyphenated):
    entry_type: str
    old_value: int | None
    new_value: int | None
    lap_number: int | None


@attrs.frozen
class _Collision(Hyphenated):
    driver_1_index: int | None
    driver_1_lap: int | None
    driver_1_name: str
    driver_2_index: int | None
    driver_2_lap: int | None
    driver_2_name: str


@attrs.frozen
class _Collisions(Hyphenated):
    records: list[_Collision]


@attrs.frozen
class _Car(Hyphenated, JsonCar):
    index: int | None
    driver_name: str
    team: str
    participant_data: _Participant
    final_classification: _Classification | None
    lap_data: _Latest
    session_history: _History
    tyre_set_history: list[_Stint]
    warning_penalty_history: list[_Warning]
    collisions: _Collisions


@attrs.frozen
class _Settings(Hyphenated):
    session_type: str
    track_id: str


@attrs.frozen
class _Result(Hyphenated):
    classification_data: list[_Car]
    session_info: _Settings


def find(file: ResultFile) -> object:
    """Return the file's JSON if this tool wrote it."""
    return file.json_with("classification-data")


def read(file: ResultFile) -> Timesheet:
    result = structure(find(file), _Result, file.name)
    name = result.session_info.session_type
    name = next((kind for part, kind in _OTHER_SESSIONS.items() if part in name.casefold()), name)
    session = sheets.only_session(name, file.session, file.name)
    entries = [(car, _classification(car)) for car in result.classification_data]
    entries = [(car, said) for car, said in entries if car.driver_name or said.num_laps]
    entries.sort(key=lambda entry: max(entry[1].position or 0, 0) or inf)
    imposed = [_imposed(at, said, session) for at, (_, said) in enumerate(entries)]
    return order.sheet_in_order(
        session,
        [_car(car, said, session, file.name) for car, said in entries],
        result.session_info.track_id,
        imposed=(one for one in imposed if one != Imposed(one.car)),
        reports=_reports([car for car, _ in entries]),
    )


def _classification(car: _Car) -> _Classification:
    """Return the game's classification, or how the car stood if the file was saved before it."""
    latest, laps = car.lap_data, car.session_history.lap_history_data
    return car.final_classification or _Classification(
        position=latest.car_position,
        num_laps=max((at for at, lap in enumerate(laps, 1) if lap.lap_time_in_ms), default=0),
        grid_position=latest.grid_position,
        result_status=latest.result_status,
        result_reason="",
        best_lap_time_ms=Ms(0),
        total_race_time="",
        penalties_time=latest.penalties,
    )


def _imposed(at: int, said: _Classification, session: Session) -> Imposed:
    time_ms = 1000 * max(said.penalties_time or 0, 0) * session.is_race
    counts = said.result_status in _ENDINGS and said.num_laps
    return Imposed(at, time_ms if counts else 0, disqualified=said.result_status == "DISQUALIFIED")


def _car(car: _Car, said: _Classification, session: Session, source: str) -> TimedCar:
    stops = {stint.end_lap for stint in car.tyre_set_history[:-1]}
    history = car.session_history.lap_history_data
    laps = [_lap(lap, pit_lane=number in stops) for number, lap in enumerate(history, start=1)]
    ending = _ENDINGS.get(said.result_status, Ending.RETIRED)
    if session.is_race:
        total_ms = 1000 * (parse_number(said.total_race_time) or 0)
        known = ending is Ending.FINISHED and 0 < total_ms < sheets.MAX_TIME_MS
        laps = sheets.padded(laps, said.num_laps or 0, source)
        laps = list(order.added_up(laps, int(total_ms) if known else None))
    else:
        laps = [lap for lap in sheets.padded(laps, len(laps), source) if lap.lap_ms]
    reason = "not classified" if said.result_status == "NOT_CLASSIFIED" else said.result_reason
    timed = TimedCar(
        driver=car.driver_name,
        number=sheets.car_number(car.participant_data.race_number),
        team=car.team,
        grid=max(said.grid_position or 0, 0) or None,
        ending=ending,
        retirement=reason.lower() if ending is Ending.RETIRED and reason != "retired" else "",
        laps=tuple(laps),
    )
    return sheets.with_best_lap(timed, said.best_lap_time_ms)


def _lap(lap: _Lap, *, pit_lane: bool) -> TimedLap:
    sectors_ms = (
        60_000 * lap.sector_1_time_minutes + lap.sector_1_time_in_ms,
        60_000 * lap.sector_2_time_minutes + lap.sector_2_time_in_ms,
        60_000 * lap.sector_3_time_minutes + lap.sector_3_time_in_ms,
    )
    return TimedLap(
        lap.lap_time_in_ms or None,
        valid=lap.lap_valid_bit_flags is None or bool(lap.lap_valid_bit_flags & _LAP_IS_VALID),
        pit_lane=pit_lane,
        sectors_ms=sectors_ms if all(sectors_ms) else (),
    )


def _reports(cars: Sequence[_Car]) -> Iterator[Report]:
    """Yield warnings, penalties and contacts. A contact is listed under both cars."""
    places = {car.index: at for at, car in enumerate(cars)}
    places.pop(None, None)
    seen = set()
    for at, car in enumerate(cars):
        for one in car.warning_penalty_history:
            if (one.new_value or 0) > (one.old_value or 0):  # It falls when one is served.
                cut = one.entry_type.startswith("Corner Cutting")
                kind = IncidentKind.TRACK_LIMITS if cut else IncidentKind.GAME_PENALTY
                lap = max(one.lap_number or 0, 0) or None
                yield Report(kind=kind, car=at, lap=lap, detail=one.entry_type.lower())
        for hit in car.collisions.records:
            own = hit.driver_1_index, hit.driver_1_lap, hit.driver_1_name
            other = hit.driver_2_index, hit.driver_2_lap, hit.driver_2_name
            own, other = (own, other) if own[0] == car.index else (other, own)
            if (pair := frozenset((own, other))) not in seen and places.get(other[0]) != at:
                seen.add(pair)
                yield Report(
                    kind=IncidentKind.CONTACT,
                    car=at,
                    other_car=places.get(other[0]),
                    lap=max(own[1] or 0, 0) or None,
                    detail="" if other[0] in places else sheets.tidy(f"with {other[2]}"),
                )
