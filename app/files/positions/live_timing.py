"""A recording of Formula One's live timing: positions, car data, laps, names and flags."""

import math
from array import array
from collections import defaultdict
from typing import Any

import attrs
import numpy as np

from racereferee.domain.race.recorded import Note, NoteKind, RecordedCar, RecordedLap, Source
from racereferee.domain.race.timesheet import Ending, Session
from racereferee.files.positions.columns import Floats
from racereferee.files.positions.feed import Update, updates_in
from racereferee.files.positions.members import Member
from racereferee.files.positions.messages import feed_notes, in_order
from racereferee.files.positions.records import count, fields, milliseconds, number, seconds_in
from racereferee.files.positions.samples import (
    F1_ACCURACY,
    f1_channels,
    f1_samples,
)
from racereferee.files.timing.sheets import MAX_TIME_MS, session_named, tidy
from racereferee.replay.telemetry.recording import Recording, Samples

_TOPICS = {
    **dict.fromkeys(("Position.z", "CarData.z", "RaceControlMessages", "TrackStatus"), ""),
    **dict.fromkeys(("SessionData", "SessionStatus", "SessionInfo", "LapCount"), ""),
    "DriverList": "Name|Tla",
    "TopThree": "FullName",
    "TimingData": "NumberOfLaps|LastLapTime|Retired|Stopped|['\"]Position['\"]",
}
"""Most lines are gaps and sector times, which are not worth parsing."""
_CAR_CHANNELS = {"speed": "2", "throttle": "4", "brake": "5", "gear": "3", "rpm": "0"}
_TRACK_STATUS = {
    "1": NoteKind.GREEN_FLAG,
    "2": NoteKind.YELLOW_FLAG,
    "4": NoteKind.SAFETY_CAR,
    "5": NoteKind.RED_FLAG,
    "6": NoteKind.SAFETY_CAR,
}
_NUMBERS = frozenset(map(str, range(100)))
"""Those of competitors. The safety car and the medical car have higher ones."""
_SAME_MOMENT_S = 5


@attrs.define
class _Car:
    positions: "array[float]" = attrs.field(factory=lambda: array("d"))
    """Time, x, y and z, over and over."""
    readings: "array[float]" = attrs.field(factory=lambda: array("d"))
    """Time and `_CAR_CHANNELS`, over and over."""
    facts: dict[str, Any] = attrs.field(factory=dict)
    lap_ends_s: dict[int, float] = attrs.field(factory=dict)
    lap_times: list[tuple[float, float]] = attrs.field(factory=list)
    """When each was told, and its seconds."""


@attrs.define
class _Session:
    """All that the updates have said so far."""

    cars: defaultdict[str, _Car] = attrs.field(factory=lambda: defaultdict(_Car))
    facts: dict[str, Any] = attrs.field(factory=dict)
    notes: list[Note] = attrs.field(factory=list)
    flags: list[tuple[float, NoteKind]] = attrs.field(factory=list)
    starts_s: list[float] = attrs.field(factory=list)
    stream_starts_s: list[float] = attrs.field(factory=list)

    def take(self, update: Update) -> None:
        topic, payload, time_s = update
        if topic == "Position.z":
            self._take_positions(update)
        elif topic == "CarData.z":
            self._take_readings(payload)
        elif topic == "TimingData":
            self._take_timing(update)
        elif topic == "RaceControlMessages":
            self.notes += feed_notes(update)
        elif topic == "DriverList":
            for car, facts in self._of_cars(payload):
                car.facts |= facts
        elif topic == "TopThree":
            # It repeats only what differs from the car before, so its teams cannot be trusted.
            named = {str(one.get("RacingNumber")): one for one in _items(payload.get("Lines"))}
            for car, facts in self._of_cars(named):
                car.facts.setdefault("FullName", facts.get("FullName"))
        elif topic == "TrackStatus" and (flag := _TRACK_STATUS.get(str(payload.get("Status")))):
            self.flags.append((time_s, flag))
        elif topic == "SessionStatus" and payload.get("Status") == "Started":
            self.starts_s.append(time_s)
        else:
            self.facts |= payload
            series = _items(payload.get("StatusSeries"))
            started = (one for one in series if one.get("SessionStatus") == "Started")
            self.starts_s += [seconds_in(str(one.get("Utc"))) for one in started]

    def _take_positions(self, update: Update) -> None:
        for sample in _items(update.payload.get("Position")):
            time_s = seconds_in(str(sample.get("Timestamp")))
            if update.time_s < time_s / 2:
                self.stream_starts_s.append(time_s - update.time_s)
            for car, at in self._of_cars(sample.get("Entries")):
                car.positions.extend((time_s, *map(number, map(at.get, "XYZ"))))

    def _take_readings(self, payload: dict[str, Any]) -> None:
        for sample in _items(payload.get("Entries")):
            time_s = seconds_in(str(sample.get("Utc")))
            for car, entry in self._of_cars(sample.get("Cars")):
                channels = map(fields(entry.get("Channels")).get, _CAR_CHANNELS.values())
                car.readings.extend((time_s, *map(number, channels)))

    def _take_timing(self, update: Update) -> None:
        for car, line in self._of_cars(update.payload.get("Lines")):
            car.facts |= line
            if lap := count(line.get("NumberOfLaps")):
                car.lap_ends_s.setdefault(lap, update.time_s)
            if value := fields(line.get("LastLapTime")).get("Value"):
                car.lap_times.append((update.time_s, seconds_in(str(value))))

    def _of_cars(self, node: Any) -> list[tuple[_Car, dict[str, Any]]]:
        return [
            (self.cars[key], fields(one)) for key, one in fields(node).items() if key in _NUMBERS
        ]


def read(members: list[Member]) -> Recording:
    session, warnings = _Session(), list[str]()
    for update in updates_in(members, _TOPICS, warnings):
        session.take(update)
    cars = dict(sorted(session.cars.items(), key=lambda one: int(one[0])))
    zero_s = float(np.median(session.stream_starts_s or [0]))

    def utc_ms(time_s: float) -> int | None:
        return milliseconds(time_s + zero_s * (time_s < zero_s / 2))

    samples = {key: _samples(members[0].name, car) for key, car in cars.items()}
    # The feed also lists cars of other sessions, which have no position and no lap.
    cars = {key: car for key, car in cars.items() if len(samples[key].time_ms) or car.lap_ends_s}
    places = {key: count(car.facts.get("Position")) for key, car in cars.items()}
    ordered = len({*places.values()} - {None}) == len(cars)
    flags = [
        Note(time_ms=time_ms, kind=kind)
        for time_s, kind in session.flags
        if (time_ms := utc_ms(time_s)) is not None
        and not any(
            note.kind is kind and abs(note.time_ms - time_ms) < _SAME_MOMENT_S * 1000
            for note in session.notes
        )
    ]
    return Recording(
        source=Source(
            kind="F1 live timing",
            accuracy=F1_ACCURACY,
            session=session_named(str(session.facts.get("Name", ""))) or Session.RACE,
            venue=tidy(str(fields(session.facts.get("Meeting")).get("Name") or "")),
            utc=True,
            start_ms=min(filter(None, map(utc_ms, session.starts_s)), default=None),
            laps=count(session.facts.get("TotalLaps")),
        ),
        cars=tuple(_car(key, car, places[key] if ordered else None) for key, car in cars.items()),
        samples={key: samples[key] for key in cars},
        laps=tuple(
            RecordedLap(car=key, lap=lap, lap_ms=_lap_ms(car, end_s), end_ms=utc_ms(end_s))
            for key, car in cars.items()
            for lap, end_s in sorted(car.lap_ends_s.items())
        ),
        notes=in_order([*session.notes, *flags]),
        warnings=tuple(warnings),
    )


def _samples(source: str, car: _Car) -> Samples:
    """Give each position the car's nearest reading, if there is one within half a second."""
    time_s, *xyz = np.reshape(car.positions, (-1, 4)).T
    readings = np.reshape(car.readings, (-1, len(_CAR_CHANNELS) + 1))
    readings = readings[np.argsort(readings[:, 0])][: np.sum(~np.isnan(readings[:, 0]))]
    channels: dict[str, Floats] = {}
    if len(readings):
        rows = np.interp(np.nan_to_num(time_s), readings[:, 0], np.arange(len(readings)))
        nearest = readings[np.rint(rows).astype(int)]
        nearest[abs(nearest[:, 0] - time_s) > 0.5] = np.nan
        channels = f1_channels(dict(zip(_CAR_CHANNELS, nearest.T[1:], strict=True)))
    return f1_samples(source, time_s, xyz, **channels)


def _lap_ms(car: _Car, end_s: float) -> int | None:
    """A lap's time comes with its count, or a moment apart from it."""
    near = (lap_s for told_s, lap_s in car.lap_times if abs(told_s - end_s) < _SAME_MOMENT_S)
    return count(next(near, math.nan) * 1000, MAX_TIME_MS)


def _car(key: str, car: _Car, place: int | None) -> RecordedCar:
    facts = car.facts
    name = " ".join(str(facts[part]) for part in ("FirstName", "LastName") if facts.get(part))
    return RecordedCar(
        key=key,
        driver=tidy(name or str(facts.get("FullName") or facts.get("Tla") or "")),
        number=int(key),
        team=tidy(str(facts.get("TeamName") or "")),
        place=place,
        laps=max(car.lap_ends_s, default=None),
        ending=Ending.RETIRED if facts.get("Retired") or facts.get("Stopped") else None,
    )


def _items(node: Any) -> list[dict[str, Any]]:
    return [fields(one) for one in fields(node).values()]
