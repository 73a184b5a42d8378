"""A trace: one body's channels over a window, as the measurements of a contact need them."""

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.replay.frames.frames import Column, Frames

_MEASURES = (
    *("x_m", "y_m", "heading_x", "heading_y", "distance_m", "offset_m"),
    *("sensed_speed_mps", "forward_mps", "leftward_mps", "applied_brake"),
)
_FLAGS = ("beyond_limits", "pitting", "waiting", "finished", "retired")
TRACE_CHANNELS = _MEASURES + _FLAGS

_BRAKING = 0.015
"""Low, because a car with downforce slows hard on a light pedal."""
_PAUSE_FRAMES = 20
"""A shorter release of the pedal is part of the same braking."""
_DAB_MPS = 2.0


class Braking(NamedTuple):
    """One application of the brakes."""

    row: int
    at_m: float
    from_mps: float
    to_mps: float
    rate_mps2: float


@attrs.frozen(eq=False)
class Trace:
    """One body's state after each frame. The fields are `TRACE_CHANNELS`, in order."""

    x_m: Column
    y_m: Column
    heading_x: Column
    heading_y: Column
    distance_m: Column
    offset_m: Column
    speed_mps: Column
    forward_mps: Column
    leftward_mps: Column
    brake: Column
    beyond_limits: Column
    pitting: Column
    waiting: Column
    finished: Column
    retired: Column

    @cached_property
    def _furthest_m(self) -> Column:
        return np.maximum.accumulate(self.distance_m)

    def at(self, column: Column, distance_m: float) -> float:
        """Return a column's value where the car first got that far."""
        return float(np.interp(distance_m, self._furthest_m, column))

    def row_at(self, distance_m: float) -> float | None:
        """Return the row where the car first got that far, if that is in the trace."""
        if not self.distance_m[0] <= distance_m <= self._furthest_m[-1]:
            return None
        return self.at(np.arange(len(self.distance_m), dtype=np.float64), distance_m)

    def brakings(self, end: int) -> list[Braking]:
        """List the brakings before row `end`. A dab is left out, unless `end` cut it short."""
        rows = np.flatnonzero(self.brake[:end] > _BRAKING)
        found = []
        for spell in np.split(rows, np.flatnonzero(np.diff(rows) > _PAUSE_FRAMES) + 1):
            if len(spell):
                first, last = int(spell[0]), int(spell[-1])
                from_mps, to_mps = float(self.speed_mps[first]), float(self.speed_mps[last])
                rate_mps2 = (from_mps - to_mps) * FRAMES_PER_SECOND / max(last - first, 1)
                if from_mps - to_mps >= _DAB_MPS or last == end - 1:
                    at_m = float(self.distance_m[first])
                    found.append(Braking(first, at_m, from_mps, to_mps, rate_mps2))
        return found


def missing_for_traces(frames: Frames) -> list[str]:
    """Return the channels that a trace needs and these Frames lack. Flags can be absent."""
    return frames.missing(_MEASURES)


def traces_in(frames: Frames) -> list[Trace]:
    """Return a trace for each body."""
    tables = [*map(frames.channels.__getitem__, _MEASURES), *map(frames.flag, _FLAGS)]
    return [Trace(*(table[:, body] for table in tables)) for body in range(len(frames.bodies))]
