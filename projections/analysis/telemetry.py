"""Laps laid out by distance, so that any two can be compared point by point."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import LapCompleted

if TYPE_CHECKING:
    from racereferee.replay.frames.sampling import Footage

Column = NDArray[Any]

TRACED = ("speed_mps", "throttle", "brake", "steer")
_POINT_EVERY_M = 5
_MOST_POINTS = 300


@attrs.frozen(eq=False)
class LapTrace:
    lap: LapCompleted
    columns: dict[str, Column]
    """`time_ms` since the lap began, and the `TRACED` gauges, at each of `lap_points_m`."""


def lap_points_m(lap_m: float) -> Column:
    return np.linspace(0, lap_m, min(int(lap_m / _POINT_EVERY_M), _MOST_POINTS) + 1)


def race_time_ms(footage: "Footage", car: int) -> Column:
    """At each sample, since the car's own start."""
    release_frame = footage.simulation.cars[car].release_frame
    return (footage.sampled_frames + 1 - release_frame) * 1000 / FRAMES_PER_SECOND


def lap_traces(footage: "Footage", laps: tuple[LapCompleted, ...], column: int) -> list[LapTrace]:
    """One for each of a car's laps that the footage covers. `column` is the car's in it."""
    lap_m = footage.simulation.road.length_m
    points_m, traces = lap_points_m(lap_m), []
    for lap in (lap for lap in laps if lap.frame < footage.frames):
        time_ms = race_time_ms(footage, lap.car) - (lap.elapsed_ms - lap.lap_ms)
        rows = slice(*np.searchsorted(time_ms, [1, lap.lap_ms - 1]))
        along_m = footage.cars["progress_m"][rows, column] - (lap.lap - 1) * lap_m
        if not len(along_m):
            continue
        along_m = np.maximum.accumulate(along_m)
        # The lap's own times pin both ends. A first lap starts behind the line.
        ends_m = [min(along_m[0], 0), *along_m, max(along_m[-1], lap_m)]
        columns = {"time_ms": np.interp(points_m, ends_m, [0, *time_ms[rows], lap.lap_ms])}
        columns["time_ms"][-1] = lap.lap_ms
        for name in TRACED:
            columns[name] = np.interp(points_m, along_m, footage.cars[name][rows, column])
        traces.append(LapTrace(lap, columns))
    return traces


def time_gained_ms(lap: LapTrace, against: LapTrace) -> Column:
    """How far ahead `lap` is at each point. At the last, it is the difference in lap time."""
    return against.columns["time_ms"] - lap.columns["time_ms"]


def heat_map(traces: list[LapTrace]) -> dict[str, Column]:
    """Each gauge's mean over the laps, at each point."""
    return {name: np.mean([one.columns[name] for one in traces], axis=0) for name in TRACED}
