"""The history that an Automobilista 2 or Project CARS server keeps in `sms_stats_data.json`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import inf
from typing import Any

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
from racereferee.domain.stewarding.names import name_key
from racereferee.files.timing import contents, order, sheets
from racereferee.files.timing.game_json import JsonObject, Ms, all_or_none, structure
from racereferee.files.timing.result_file import ResultFile, UnreadableError

_START = re.compile(r'\s*(//.*sms_stats|(//.*+\s*+)*+\{\s*"(next_history_index|stats)")')
_COMMENT = re.compile(r"(?m)^[ \t]*//.*")
_ENDINGS = {
    "Finished": Ending.FINISHED,
    **dict.fromkeys(("", "Racing", "EnteringPits", "InPits", "ExitingPits"), Ending.RUNNING),
}
_NO_RESULT = "the server wrote no result for this race, so the cars are placed by their laps"
_SAME_CONTACT_WITHIN_S = 2

_Key = tuple[int | None, str]


@attrs.frozen
class _Attributes(JsonObject):
    RacePosition: int | None
    Lap: int | None
    """In a result, the laps done. In an event, the lap's number, from 0."""
    State: str
    TotalTime: Ms
    FastestLapTime: Ms
    LapTime: Ms
    Sector1Time: Ms
    Sector2Time: Ms
    Sector3Time: Ms
    CountThisLapTimes: int | None
    NewState: str
    OtherParticipantId: int | None
    CollisionMagnitude: int | None


@attrs.frozen
class _Record(JsonObject):
    """A row of the result, or an event."""

    participantid: int | None
    refid: str
    name: str
    is_player: bool | None
    event_name: str
    time: int | None
    attributes: _Attributes

    @property
    def key(self) -> _Key:
        """The server gives a leaver's participant id to the next to join."""
        return self.participantid, self.refid


@attrs.frozen
class _Records(JsonObject):
    results: dict[str, _Record]
    events: dict[str, _Record]


@attrs.frozen
class _Stage(JsonObject):
    """A history is long, so a stage's records are checked only if it is read."""

    results: Any
    events: Any


@attrs.frozen
class _Member(JsonObject):
    name: str
    steamid: str


@attrs.frozen
class _Lobby(JsonObject):
    index: str
    members: dict[str, _Member]
    stages: dict[str, _Stage]


@attrs.frozen
class _Stats(JsonObject):
    history: dict[str, _Lobby]
    players: dict[str, _Member]


@attrs.frozen
class _File(JsonObject):
    stats: _Stats


def matches(file: ResultFile) -> bool:
    return bool(_START.match(file.text))


def read(file: ResultFile) -> Timesheet:
    """Read the session that was asked for. Of several of its kind, the latest is read.

    A race that has laps and no result is read only by its name, or if there is no other race.
    """
    stages = list(_stages(file))
    races = [(one, has_result) for one, has_result in stages if one.session.is_race]
    no_other = not any(has_result for _, has_result in races)
    held = [
        one
        for one, has_result in stages
        if has_result or no_other or name_key(one.name) == name_key(file.session)
    ]
    sheet = contents.chosen(held, file, latest=True)
    if file.session or no_other or races[-1][1]:
        return sheet
    name = races[-1][0].name
    warning = f'the latest race has laps but no result; to read it, give --session "{name}"'
    return attrs.evolve(sheet, warnings=(warning, *sheet.warnings))


def sessions(file: ResultFile) -> Iterator[contents.Held]:
    return (one for one, has_result in _stages(file) if has_result)


def _stages(file: ResultFile) -> Iterator[tuple[contents.Held, bool]]:
    """Yield each stage that can be read, and whether the server wrote its result."""
    found = file.rewritten(_COMMENT.sub("", file.text)).json_with("stats")
    if found is None:
        raise UnreadableError(f"{file.name}: this server history is cut off, or has no stats")
    stats = structure(found, _File, file.name).stats
    ids: dict[str, list[str]] = defaultdict(list)
    for steam_id, player in stats.players.items():
        ids[player.name] += [steam_id] * (steam_id.isascii() and steam_id.isdigit())
    by_name = {name: sheets.tidy(own[0]) for name, own in ids.items() if name and len(own) == 1}
    for place, lobby in enumerate(stats.history.values(), start=1):
        for name, stage in lobby.stages.items():
            kind = sheets.session_named(name) or Session.PRACTICE
            if stage.results or (kind.is_race and _has_laps(stage)):
                sheet = partial(_sheet, stage, kind, lobby, by_name, file.name)
                # The oldest files do not number their lobbies.
                held = contents.Held(f"{name} of lobby {lobby.index or place}", kind, sheet)
                yield held, bool(stage.results)


def _has_laps(stage: _Stage) -> bool:
    events = stage.events if isinstance(stage.events, list) else ()
    return any(isinstance(one, dict) and one.get("event_name") == "Lap" for one in events)


def _sheet(
    stage: _Stage, session: Session, lobby: _Lobby, ids: dict[str, str], source: str
) -> Timesheet:
    records = structure({"results": stage.results, "events": stage.events}, _Records, source)
    rows = {row.key: row for row in records.results.values()}
    events = defaultdict(list)
    for event in records.events.values():
        events[event.key].append(event)
    sheets.require_few_cars(len(rows.keys() | events.keys()), source)
    cars = {}
    for key in rows | events:
        row = rows.get(key)
        car = _car(row, events[key], session, source)
        cars[key] = _named(car, row or events[key][-1], lobby, ids)
    finishers = [cars[key] for key in rows if cars[key].ending is Ending.FINISHED]
    distance = max((len(car.laps) for car in finishers), default=inf)
    for key in cars.keys() - rows.keys():
        if len(cars[key].laps) == distance:  # They left before the server said that they finished.
            cars[key] = attrs.evolve(cars[key], ending=Ending.FINISHED)
    unlisted = [cars[key] for key in cars if key not in rows and cars[key].laps]
    keeps_all = not (rows and session.is_race)
    added = [car for car in unlisted if car.ending is Ending.FINISHED or keeps_all]
    placed = sorted(rows, key=lambda key: max(rows[key].attributes.RacePosition or 0, 0) or inf)
    listed = {cars[key].driver for key in rows} - {""}  # One who rejoined has two keys.
    added = [car for car in added if car.driver not in listed]
    in_order = order.merged([cars[key] for key in placed], added)
    at_of = {id(car): at for at, car in enumerate(in_order)}
    places = {key: at_of[id(car)] for key, car in cars.items() if id(car) in at_of}
    lacking = [
        f"the server's result lacks {car.driver or 'a driver with no name'}, who "
        + ("is placed by their laps" if id(car) in at_of else f"left after lap {len(car.laps)}")
        for car in unlisted
        if car.driver not in listed
    ]
    return order.sheet_in_order(
        session,
        in_order,
        imposed=(
            Imposed(places[key], disqualified=True)
            for key in placed
            if rows[key].attributes.State == "Disqualified"
        ),
        reports=_collisions(list(records.events.values()), places, cars),
        warnings=lacking if rows else [_NO_RESULT],
    )


def _named(car: TimedCar, record: _Record, lobby: _Lobby, ids: dict[str, str]) -> TimedCar:
    if record.is_player is False:  # A computer's car has the `refid` of the lobby's host.
        return attrs.evolve(car, driver=record.name)
    member = lobby.members.get(record.refid, _Member("", ""))
    name = record.name or member.name
    return attrs.evolve(car, driver=name, player_id=member.steamid.lstrip("0") or ids.get(name, ""))


def _car(row: _Record | None, events: Sequence[_Record], session: Session, source: str) -> TimedCar:
    timed: dict[int, TimedLap] = {}
    pitted, state = False, ""
    for event in events:
        said = event.attributes
        if event.event_name == "State":
            pitted |= said.NewState == "EnteringPits"
            state = state if state == "Finished" else said.NewState
        elif event.event_name == "Lap":
            timed[said.Lap or 0 if session.is_race else len(timed)] = TimedLap(
                said.LapTime or None,
                valid=said.CountThisLapTimes != 0,
                pit_lane=pitted,
                sectors_ms=all_or_none([said.Sector1Time, said.Sector2Time, said.Sector3Time]),
            )
            pitted = False
    count, total_ms, best_ms = max(timed, default=-1) + 1, 0, 0
    if row:
        said = row.attributes
        count = said.Lap or 0 if session.is_race else max(count, said.Lap or 0)
        state, best_ms = said.State, said.FastestLapTime
        total_ms = said.TotalTime if state == "Finished" else 0
    laps = sheets.numbered(timed, count, source)
    car = TimedCar(
        driver="",
        ending=_ENDINGS.get(state, Ending.RETIRED),
        laps=order.added_up(laps, total_ms) if session.is_race else tuple(laps),
    )
    return sheets.with_best_lap(car, best_ms)


def _collisions(
    events: Sequence[_Record], places: dict[_Key, int], cars: dict[_Key, TimedCar]
) -> Iterator[Report]:
    """Yield each impact once. Its time is known to a second."""
    first_laps = (one for one in events if one.event_name == "Lap" and one.attributes.Lap == 0)
    start_ms = min(
        (1000 * (one.time or 0) - one.attributes.LapTime for one in first_laps), default=0
    )
    keys = {key[0]: key for key in reversed(cars)}
    laps: dict[_Key, int] = {}
    latest_s: dict[frozenset[int | None], int] = {}
    for event in events:
        said, time_s = event.attributes, event.time or 0
        keys[event.participantid] = event.key
        if event.event_name == "Lap":
            laps[event.key] = max(said.Lap or 0, 0) + 1
        if event.event_name != "Impact" or event.key not in places:
            continue
        pair = frozenset((event.participantid, said.OtherParticipantId))
        repeated = time_s - latest_s.get(pair, -inf) <= _SAME_CONTACT_WITHIN_S
        latest_s[pair] = time_s
        if repeated or len(pair) == 1:
            continue
        other = keys.get(said.OtherParticipantId)
        unlisted = f", with {cars[other].driver}" if other and other not in places else ""
        elapsed_ms = 1000 * time_s - start_ms
        yield Report(
            kind=IncidentKind.WALL_HIT if said.OtherParticipantId == -1 else IncidentKind.CONTACT,
            car=places[event.key],
            other_car=places.get(other) if other else None,
            lap=laps.get(event.key, 0) + 1,
            elapsed_ms=elapsed_ms if 0 < elapsed_ms < sheets.MAX_TIME_MS else None,
            detail=sheets.tidy(
                f"impact of strength {said.CollisionMagnitude or 0}{unlisted}".rstrip()
            ).removesuffix(", with"),
        )
