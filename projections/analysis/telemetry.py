"""Laps laid out by distance, so that any two can be compared point by point."""

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import LapCompleted
from racereferee.replay.frames.frames import Column, Frames

TRACED = ("speed_mps", "throttle", "brake", "steer")
_POINT_EVERY_M = 5
_MOST_POINTS = 300
_MOST_HIDDEN = 0.02
"""The share of a lap that may lack data, if it is to be traced."""


@attrs.frozen(eq=False)
class LapTrace:
    lap: LapCompleted
    columns: dict[str, Column]
    """`time_ms` since the lap began, and the `TRACED` channels, at each of `lap_points_m`."""


def lap_points_m(lap_m: float) -> Column:
    return np.linspace(0, lap_m, min(int(lap_m / _POINT_EVERY_M), _MOST_POINTS) + 1)


def race_time_ms(frames: Frames, body: int) -> Column:
    """Return the time of each sample, since the car's own start."""
    frames_run = frames.frame_numbers + 1 - frames.bodies[body].release_frame
    return np.asarray(frames_run * 1000 / FRAMES_PER_SECOND)


def lap_traces(frames: Frames, laps: tuple[LapCompleted, ...], column: int) -> list[LapTrace]:
    """Trace each of a car's laps that the Frames cover. `column` is the car's place in them."""
    if frames.missing(["progress_m"]):
        return []
    lap_m, race_ms = frames.road.length_m, race_time_ms(frames, column)
    points_m, traces = lap_points_m(lap_m), []
    hidden = frames.flag("hidden")[:, column]
    for lap in (lap for lap in laps if lap.lap_ms and 0 < lap.frame < frames.frame_count):
        time_ms = race_ms - (lap.elapsed_ms - lap.lap_ms)
        rows = np.arange(*np.searchsorted(time_ms, [1, lap.lap_ms - 1]))
        if not len(rows) or hidden[rows].mean() > _MOST_HIDDEN:
            continue
        rows = rows[~hidden[rows]]
        along_m = np.maximum.accumulate(frames["progress_m"][rows, column] - (lap.lap - 1) * lap_m)
        # The lap's own times pin both ends. A first lap starts behind the line.
        ends_m = [min(along_m[0], 0), *along_m, max(along_m[-1], lap_m)]
        columns = {"time_ms": np.interp(points_m, ends_m, [0, *time_ms[rows], lap.lap_ms])}
        columns["time_ms"][-1] = lap.lap_ms
        for name in filter(frames.channels.__contains__, TRACED):
            columns[name] = np.interp(points_m, along_m, frames[name][rows, column])
        traces.append(LapTrace(lap, columns))
    return traces


def time_gained_ms(lap: LapTrace, against: LapTrace) -> Column:
    """Return how far ahead `lap` is at each point. At the last, that is the lap's gain."""
    return against.columns["time_ms"] - lap.columns["time_ms"]


def heat_map(traces: list[LapTrace]) -> dict[str, Column]:
    """Return each channel's mean over the laps, at each point."""
    names = [name for name in TRACED if name in traces[0].columns]
    return {name: np.mean([one.columns[name] for one in traces], axis=0) for name in names}
