"""Traces: what each car did, frame by frame, over a stretch of a replay."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Observation
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.records import Memory as Column
from racereferee.physics.v1.kernels.step import HashArray, InputArray, run_frames
from racereferee.replay.playback.seeking import Replay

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
    """One car's state after each frame. The fields are the step's own."""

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
    pit_phase: Column
    status: Column

    @cached_property
    def _furthest_m(self) -> Column:
        return np.maximum.accumulate(self.distance_m)

    def at(self, column: Column, distance_m: float) -> float:
        """A column's value where the car first got that far."""
        return float(np.interp(distance_m, self._furthest_m, column))

    def row_at(self, distance_m: float) -> float | None:
        """When the car first got that far. None if that is not in the trace."""
        if not self.distance_m[0] <= distance_m <= self._furthest_m[-1]:
            return None
        return self.at(np.arange(len(self.distance_m), dtype=np.float64), distance_m)

    def brakings(self, end: int) -> list[Braking]:
        """Those before row `end`. A dab is left out, unless `end` cut it short."""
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


class Film(NamedTuple):
    first_frame: int
    cars: list[Trace]
    observations: list[Observation]
    extras: list[Trace]
    """Police and traffic."""


def film(
    replay: Replay, first: int, end: int, meddle: Callable[[InputArray], None] | None = None
) -> Film:
    """Frames from `first`, which is at least 1. `meddle` may change each one's inputs first."""
    end = min(end, replay.frames)
    inputs = replay.inputs(first, end)
    simulation = replay.seek(first - 1)
    offsets = [Car.FIELDS.index(name) * Car.STRIDE for name in attrs.fields_dict(Trace)]
    cells = np.add.outer([car.start for car in (*simulation.cars, *simulation.extras)], offsets)
    memory, rows, observations = simulation.memory, list[Column](), list[Observation]()
    meddled = 0

    def run_and_read(given: InputArray, hashes: HashArray, start: int, stop: int) -> int:
        nonlocal meddled
        for row in range(start, stop):
            # The step hands a frame back unrun when it has no room for more observations.
            if meddle and meddled == len(rows):
                meddle(given[row])
                meddled += 1
            if run_frames(memory, given, hashes, row, row + 1) == row:
                return row
            rows.append(memory[cells])
        return stop

    while len(rows) < len(inputs) and not simulation.over:
        observations += replay.advance(inputs[len(rows) :], run_and_read).observations
    # A change can end the race early, and the cars then stand as they are.
    rows += [memory[cells]] * (len(inputs) - len(rows))
    traces = [Trace(*car) for car in np.ascontiguousarray(np.transpose(rows, (1, 2, 0)))]
    entries = len(simulation.cars)
    return Film(first, traces[:entries], observations, traces[entries:])
