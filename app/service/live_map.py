"""A race that is still being recorded: where its cars are, their order, and the game's notes."""

import threading
from collections import deque

import numpy as np
from typing_extensions import TypedDict

from racereferee.domain.race.recorded import Note, RecordedCar
from racereferee.replay.log.links import START
from racereferee.replay.log.race_topics import RECORDING_OPENED, race_stream, samples_stream
from racereferee.replay.log.store import Store
from racereferee.replay.telemetry.packing import SAMPLE_TOPICS, part_as_recording
from racereferee.replay.telemetry.recording import ABSENT, Recording, Samples

_CELL_MM = 5000
"""The trail has one point in each square of this size that a car has crossed."""
_MOST_CELLS = 30_000
_MOST_NOTES = 30
_STALE_MS = 3000
"""A car whose last sample is this much older than the newest has no known place."""


class LiveCar(TypedDict):
    """A car as it was last seen. `x_m` and `y_m` are None while its place is unknown."""

    car: int
    """Counts the cars in the order that they were first seen."""
    driver: str
    position: int | None
    laps: int
    last_lap_ms: int | None
    in_pits: bool
    ending: str | None
    x_m: float | None
    y_m: float | None


class LiveNote(TypedDict):
    """Something that the game reported."""

    kind: str
    drivers: list[str]
    text: str
    ago_ms: int


class LiveRecordingState(TypedDict):
    """A recording as it arrives. A race that is not being recorded has no cars here."""

    open: bool
    parts: int
    """It grows about once a second, while the recorder runs."""
    cars: list[LiveCar]
    notes: list[LiveNote]
    """The latest, newest first."""
    trail_m: list[tuple[int, int]]
    """Places that cars have passed, in the order that they were first passed."""


class LiveMap:
    """Follows one race's samples. Each look reads only the parts that are new since the last."""

    def __init__(self, race: str) -> None:
        self._race, self._last, self._lock = race, START, threading.Lock()
        self._now_ms = 0
        self._cars: dict[str, RecordedCar] = {}
        self._seen: dict[str, dict[str, int]] = {}
        """Each car's latest time and channels."""
        self._laps: dict[str, dict[int, tuple[int, int | None]]] = {}
        """Each car's timed laps by number: when one ended, and how long it took."""
        self._notes = deque[Note](maxlen=_MOST_NOTES)
        self._cells: dict[tuple[int, int], tuple[int, int]] = {}

    def look(self, store: Store, trail_from: int) -> LiveRecordingState:
        """Return the race as it stands, with the trail's points from number `trail_from` on."""
        if store.last(race_stream(self._race)).topic != RECORDING_OPENED:
            return {"open": False, "parts": 0, "cars": [], "notes": [], "trail_m": []}
        with self._lock:
            for record in store.records(samples_stream(self._race), self._last):
                self._take(part_as_recording(SAMPLE_TOPICS.decode(record.topic, record.body)))
                self._last = record
            # A car's key can be a player's id, so it is never a name.
            numbers = {key: number for number, key in enumerate(self._cars)}
            names = {k: car.driver or f"Car {numbers[k] + 1}" for k, car in self._cars.items()}
            return {
                "open": True,
                "parts": self._last.version,
                "cars": [
                    self._row(key, numbers[key], names[key], place)
                    for place, key in enumerate(sorted(self._cars, key=self._rank), start=1)
                ],
                "notes": [
                    {
                        "kind": note.kind,
                        "drivers": [names[key] for key in note.cars if key in names],
                        "text": note.text,
                        "ago_ms": max(self._now_ms - note.time_ms, 0),
                    }
                    for note in reversed(self._notes)
                ],
                "trail_m": list(self._cells.values())[trail_from:],
            }

    def _take(self, part: Recording) -> None:
        if (end_ms := part.rewound_to_ms) is not None:
            for key, laps in self._laps.items():
                self._laps[key] = {lap: one for lap, one in laps.items() if one[0] <= end_ms}
            self._now_ms, self._seen = end_ms, {}
        self._cars |= {car.key: car for car in part.cars}
        self._notes += part.notes
        for lap in part.laps:
            self._laps.setdefault(lap.car, {})[lap.lap] = lap.end_ms or 0, lap.lap_ms
        for key, samples in part.samples.items():
            self._cars.setdefault(key, RecordedCar(key=key))
            last = {name: int(column[-1]) for name, column in samples.channels.items()}
            seen = self._seen.setdefault(key, {})
            seen |= {name: value for name, value in last.items() if value != ABSENT}
            seen["time_ms"] = int(samples.time_ms[-1])
            self._now_ms = max(self._now_ms, seen["time_ms"])
            self._extend_trail(samples)

    def _extend_trail(self, samples: Samples) -> None:
        places_mm = np.column_stack([samples.channels["x_mm"], samples.channels["y_mm"]])
        for x_mm, y_mm in places_mm[(places_mm != ABSENT).all(axis=1)].tolist():
            cell = x_mm // _CELL_MM, y_mm // _CELL_MM
            if cell not in self._cells and len(self._cells) < _MOST_CELLS:
                self._cells[cell] = round(x_mm / 1000), round(y_mm / 1000)

    def _laps_done(self, key: str) -> int:
        on_lap = self._seen.get(key, {}).get("lap", 0)
        return max([self._cars[key].laps or 0, on_lap - 1, *self._laps.get(key, ())])

    def _given_place(self, key: str) -> int | None:
        return self._seen.get(key, {}).get("place") or self._cars[key].place

    def _last_lap(self, key: str) -> tuple[int, int | None]:
        return self._laps.get(key, {}).get(self._laps_done(key), (0, None))

    def _rank(self, key: str) -> tuple[float, int, int]:
        """Go by the game's own order, or else by who crossed the line first."""
        return self._given_place(key) or np.inf, -self._laps_done(key), self._last_lap(key)[0]

    def _row(self, key: str, number: int, driver: str, place: int) -> LiveCar:
        seen, laps = self._seen.get(key, {}), self._laps_done(key)
        known = {"x_mm", "y_mm"} <= seen.keys() and self._now_ms - seen["time_ms"] <= _STALE_MS
        return {
            "car": number,
            "driver": driver,
            "position": place if self._given_place(key) or laps else None,
            "laps": laps,
            "last_lap_ms": self._last_lap(key)[1],
            "in_pits": bool(seen.get("in_pits")),
            "ending": self._cars[key].ending,
            "x_m": seen["x_mm"] / 1000 if known else None,
            "y_m": seen["y_mm"] / 1000 if known else None,
        }
