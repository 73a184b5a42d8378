"""One session's recording, as it builds up from packets."""

from collections import deque
from collections.abc import Mapping
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.race.recorded import Note, NoteKind, RecordedCar, RecordedLap, Source
from racereferee.replay.telemetry.recording import (
    ABSENT,
    MAX_RECORDED_CARS,
    MAX_SPAN_MS,
    Recording,
    Samples,
)

Floats = NDArray[np.float64]

MAX_REACH_MM = 100_000_000
MAX_SPEED_MMPS = 300_000
_BEGUN_AFTER_MS = 400
"""A session counts once its samples span this long, so that a stray packet makes no race."""
_SAME_NOTE_MS = 1000
_RATE_STEPS = 2000
"""The rate is taken from this many of the latest steps between samples."""


class Capture:
    """A session's source, cars and laps so far, and what has changed since the last `take`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.cars: dict[str, RecordedCar] = {}
        self.laps: dict[tuple[str, int], RecordedLap] = {}
        self.notes = deque[Note](maxlen=100)
        self.latest_ms: int | None = None
        """The time of the latest sample."""
        self.heard_ms = 0
        """When its latest packet arrived."""
        self.ends_ms: int | None = None
        """The arrival time after which no more of its packets are expected."""
        self.begun = False
        self.over = False
        self._first_ms: int | None = None
        self._told_source: Source | None = None
        self._told_cars: dict[str, RecordedCar] = {}
        self._last_ms: dict[str, int] = {}
        self._steps_ms = deque[int](maxlen=_RATE_STEPS)
        self._samples: dict[str, list[Samples]] = {}
        self._rows: dict[str, list[tuple[int, Mapping[str, float]]]] = {}
        self._new_laps: set[tuple[str, int]] = set()
        self._new_notes: list[Note] = []
        self._rewound_to_ms: int | None = None
        self._warnings: dict[str, bool] = {}

    @classmethod
    def resuming(cls, earlier: Recording) -> Self:
        """Make the capture that goes on from what was recorded before."""
        capture = cls(earlier.known_source)
        capture.cars = {car.key: car for car in earlier.cars}
        capture.laps = {(lap.car, lap.lap): lap for lap in earlier.laps}
        capture.notes.extend(earlier.notes)
        capture._told_source, capture._told_cars = capture.source, dict(capture.cars)
        capture._last_ms = {
            key: int(own.time_ms[-1]) for key, own in earlier.samples.items() if len(own.time_ms)
        }
        capture.latest_ms = max(capture._last_ms.values(), default=None)
        capture.begun = True
        return capture

    def describe(self, **changes: Any) -> None:
        self.source = attrs.evolve(self.source, **changes)

    def rate(self, **changes: Any) -> None:
        """Change what the source says of its accuracy."""
        self.describe(accuracy=attrs.evolve(self.source.accuracy, **changes))

    def car(self, key: str, **changes: Any) -> RecordedCar:
        """Return a car, after any changes. It is in the recording once it has a sample."""
        if key not in self.cars and len(self.cars) >= 4 * MAX_RECORDED_CARS:
            raise ValueError("too many cars")
        car = self.cars.get(key) or RecordedCar(key=key)
        self.cars[key] = car = attrs.evolve(car, **changes) if changes else car
        return car

    def lap(self, key: str, number: int, **changes: Any) -> None:
        known = self.laps.get((key, number))
        lap = attrs.evolve(known or RecordedLap(car=key, lap=number), **changes)
        if lap != known and number >= 1 and 0 < (lap.lap_ms or 0) < MAX_SPAN_MS:
            self.laps[key, number] = lap
            self._new_laps.add((key, number))

    def end_of_lap_ms(self, key: str, number: int) -> int | None:
        """Return when a lap ended, if that is known. A race's lap 0 ends at the start."""
        if number == 0 and self.source.session.is_race:
            return self.source.start_ms
        return lap.end_ms if (lap := self.laps.get((key, number))) else None

    def note(self, time_ms: int, kind: NoteKind, *cars: str, **details: Any) -> None:
        """Add a note, unless it repeats a recent one."""
        note = Note(time_ms=time_ms, kind=kind, cars=cars, **details)
        if not any(
            (old.kind, set(old.cars), old.text) == (kind, set(cars), note.text)
            and abs(old.time_ms - time_ms) < _SAME_NOTE_MS
            for old in self.notes
        ):
            self.notes.append(note)
            self._new_notes.append(note)

    def warn(self, warning: str) -> None:
        self._warnings.setdefault(warning, False)

    def sample(self, key: str, time_ms: int, **channels: float) -> None:
        """Add one sample. A session's samples all have the same channels."""
        self._rows.setdefault(key, []).append((time_ms, channels))

    def samples(self, key: str, time_ms: NDArray[np.int64], channels: Mapping[str, Floats]) -> None:
        """Add samples. One with no real position is dropped, and other bad values are `ABSENT`."""
        real = (np.abs(channels["x_mm"]) < MAX_REACH_MM) & (np.abs(channels["y_mm"]) < MAX_REACH_MM)
        real &= (channels["x_mm"] != 0) | (channels["y_mm"] != 0)
        if not real.any():
            return
        if key not in self._last_ms and len(self._last_ms) >= MAX_RECORDED_CARS:
            self.warn(f"only the first {MAX_RECORDED_CARS} cars are recorded")
            return
        table = np.array(list(channels.values()))[:, real]
        whole = np.where(np.abs(table) < MAX_REACH_MM, np.rint(table), ABSENT).astype(np.int64)
        time_ms = time_ms[real]
        more = Samples(time_ms, dict(zip(channels, whole, strict=True)))
        self._samples.setdefault(key, []).append(more)
        times = sorted(time_ms.tolist())
        steps = np.diff([self._last_ms.get(key, times[0]), *times])
        self._steps_ms.extend(steps[steps > 0].tolist())
        self._last_ms[key] = max(times[-1], self._last_ms.get(key, times[-1]))
        self.latest_ms = max(self._last_ms.values())
        self._first_ms = times[0] if self._first_ms is None else min(self._first_ms, times[0])
        self.begun |= self.latest_ms - self._first_ms >= _BEGUN_AFTER_MS

    def rewind(self, to_ms: int) -> None:
        """Forget the samples and laps from a time on, because the game went back to it."""
        self.gather()
        for own in self._samples.values():
            own[:] = [more.where(more.time_ms < to_ms) for more in own]
        self.laps = {key: lap for key, lap in self.laps.items() if (lap.end_ms or 0) <= to_ms}
        self._new_laps.intersection_update(self.laps)
        self._last_ms = {key: min(last_ms, to_ms) for key, last_ms in self._last_ms.items()}
        self.latest_ms = to_ms
        if self._rewound_to_ms is None or to_ms < self._rewound_to_ms:
            self._rewound_to_ms = to_ms

    def unsaved_ms(self) -> int:
        return max((own[-1][0] - own[0][0] for own in self._rows.values()), default=0)

    def gather(self) -> None:
        """Turn what is waiting into samples."""
        rows, self._rows = self._rows, {}
        for key, own in rows.items():
            channels = {name: np.array([row[name] for _, row in own], float) for name in own[0][1]}
            self.samples(key, np.array([time_ms for time_ms, _ in own], np.int64), channels)

    def take(self) -> Recording | None:
        """Return what is new, or None if nothing is or the session has not begun."""
        self.gather()
        if not self.begun:
            return None
        self._measure_rate()
        cars = [self.car(key) for key in self._last_ms]
        laps = sorted(key for key in self._new_laps if key[0] in self._last_ms)
        samples = {key: Samples.joined(own) for key, own in self._samples.items()}
        part = Recording(
            source=None if self.source == self._told_source else self.source,
            cars=tuple(car for car in cars if car != self._told_cars.get(car.key)),
            samples={key: own for key, own in samples.items() if len(own.time_ms)},
            laps=tuple(self.laps[key] for key in laps),
            notes=tuple(self._new_notes),
            rewound_to_ms=self._rewound_to_ms,
            warnings=tuple(warning for warning, told in self._warnings.items() if not told),
        )
        self._told_source, self._told_cars = self.source, {car.key: car for car in cars}
        self._samples, self._new_notes, self._rewound_to_ms = {}, [], None
        self._new_laps.difference_update(laps)
        self._warnings = dict.fromkeys(self._warnings, True)
        news = any(attrs.astuple(part, recurse=False)) or part.rewound_to_ms is not None
        return part if news else None

    def _measure_rate(self) -> None:
        """State the rate of the samples. Once stated, only a real change alters it."""
        if self._steps_ms:
            rate_hz = max(round(1000 / float(np.median(self._steps_ms)), 1), 0.01)
            if not self._told_source or not 0.9 < rate_hz / self.source.accuracy.rate_hz < 1.1:
                self.rate(rate_hz=rate_hz)
