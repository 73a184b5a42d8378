"""A recording: the positions of a race's cars as a game or a timing feed gave them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Note, RecordedCar, RecordedLap, Source

Whole = NDArray[np.int64]

MAX_RECORDED_CARS = 128
MAX_SAMPLES = 20_000_000
"""Over all cars."""
MAX_SPAN_MS = 26 * 3600 * 1000
ABSENT = -(2**31)
"""Stands for one value that the source did not give. Any other is nearer to 0."""
UNIT = 10_000
"""What 1 is in a heading's parts, in a pedal and in the steering."""

SAMPLE_CHANNELS = {
    "x_mm": "On the ground. Seen from above, y is a quarter turn anticlockwise from x",
    "y_mm": "On the ground",
    "heading_x": "Where the car points, as a vector that is `UNIT` long",
    "heading_y": "Its other part",
    "speed_mmps": "Over the ground",
    "throttle": "From 0 to `UNIT`",
    "brake": "From 0 to `UNIT`",
    "steer": "From `-UNIT` (left) to `UNIT`",
    "gear": "The gear in use",
    "rpm": "Engine speed",
    "lap": "The lap that the source has the car on, from 1, or 0 before the line",
    "place": "The car's place in the source's own running order",
    "in_pits": "1 in the pit lane or the garage",
}
"""Every sample has the first two."""


class Samples(NamedTuple):
    """One car's samples, in the order of their times. No two have the same time."""

    time_ms: Whole
    channels: Mapping[str, Whole]

    def where(self, rows: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Samples":
        return Samples(self.time_ms[rows], {n: one[rows] for n, one in self.channels.items()})

    @classmethod
    def joined(cls, parts: "list[Samples]") -> "Samples":
        """Put samples in order. Of two with the same time, the first is kept."""
        time_ms = np.concatenate([part.time_ms for part in parts])
        channels = {
            name: np.concatenate(
                [part.channels.get(name, np.full(len(part.time_ms), ABSENT)) for part in parts]
            )
            for name in SAMPLE_CHANNELS
            if any(name in part.channels for part in parts)
        }
        if (time_ms[1:] > time_ms[:-1]).all():
            return cls(time_ms, channels)
        return cls(time_ms, channels).where(np.unique(time_ms, return_index=True)[1])


@attrs.frozen(kw_only=True, eq=False)
class Recording:
    """A whole recording, or a part that brings only what is new since the part before."""

    source: Source | None = None
    """A whole recording has one. A part has it only if it has changed."""
    cars: tuple[RecordedCar, ...] = ()
    samples: Mapping[str, Samples] = attrs.field(factory=dict)
    """By the key of their car."""
    laps: tuple[RecordedLap, ...] = ()
    notes: tuple[Note, ...] = ()
    rewound_to_ms: int | None = None
    """The game went back to this time, so the samples and laps of earlier parts end there."""
    warnings: tuple[str, ...] = ()
    """What its reader skipped or assumed. They are shown, and not recorded."""

    @property
    def known_source(self) -> Source:
        if self.source is None:
            raise BadInputError("the recording does not say where it came from")
        return self.source

    @classmethod
    def joined(cls, parts: Iterable["Recording"]) -> "Recording":
        """Make one recording of its parts. A later source, car or lap replaces an earlier one."""
        source, notes, warnings = None, list[Note](), list[str]()
        cars: dict[str, RecordedCar] = {}
        laps: dict[tuple[str, int], RecordedLap] = {}
        samples: dict[str, list[Samples]] = {}
        for part in parts:
            if (end_ms := part.rewound_to_ms) is not None:
                laps = {key: lap for key, lap in laps.items() if (lap.end_ms or 0) <= end_ms}
                for own in samples.values():
                    own[:] = [(all_ := Samples.joined(own)).where(all_.time_ms < end_ms)]
            source = part.source or source
            cars |= {car.key: car for car in part.cars}
            laps |= {(lap.car, lap.lap): lap for lap in part.laps}
            notes += part.notes
            warnings += part.warnings
            for key, more in part.samples.items():
                samples.setdefault(key, []).append(more)
                cars.setdefault(key, RecordedCar(key=key))
        return cls(
            source=source,
            cars=tuple(cars.values()),
            samples={key: Samples.joined(own) for key, own in samples.items()},
            laps=tuple(laps.values()),
            notes=tuple(sorted(notes, key=lambda note: note.time_ms)),
            warnings=tuple(warnings),
        )
