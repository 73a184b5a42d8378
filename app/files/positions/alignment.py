"""The checks that cars were recorded on one clock and one map, so that they can be compared."""

from collections.abc import Mapping

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.files.positions.columns import Floats
from racereferee.replay.telemetry.recording import Samples, Whole

_CELL_MM = 50_000
_FASTEST_MPS = 350
_JUMP_M = 150
"""A longer step is a jump to the garage, or a gap."""
_ROW = 1 << 20


def require_true_times(car: str, time_s: Floats, x_m: Floats, y_m: Floats) -> None:
    """Refuse a car whose samples come in bursts, since their times are not when it was there."""
    order = np.argsort(time_s, kind="stable")
    step_s, step_m = np.diff(time_s[order]), np.hypot(np.diff(x_m[order]), np.diff(y_m[order]))
    moving = step_m > 0.2
    if moving.sum() < 20:
        return
    if np.median(step_m[moving]) > _FASTEST_MPS * max(float(step_s[moving].mean()), 0.05):
        raise _unaligned(f"{car} moves faster than any car; x and y must be in metres")
    step_s, step_m = step_s[moving & (step_m < _JUMP_M)], step_m[moving & (step_m < _JUMP_M)]
    usual_mps = step_m.sum() / max(step_s.sum(), 0.001)
    bursts = step_m > step_s * max(8 * usual_mps, 150)
    if bursts.sum() > max(0.05 * len(bursts), 5):
        raise _unaligned(
            f"{car} covers {step_m[bursts].sum():,.0f} m in {step_s[bursts].sum():.3f} s, over "
            f"{bursts.sum():,} rows. Its times seem to be when the rows arrived, or are rounded, "
            "or two cars share its name; export the time at which each position was measured"
        )


def require_one_race(samples: Mapping[str, Samples]) -> None:
    """Refuse cars that were never recorded at the same time, or that drive in different places."""
    cars = {car: one for car, one in samples.items() if len(one.time_ms)}
    if not cars:
        return
    first, *others = sorted(cars, key=lambda car: cars[car].time_ms[0])
    for car in others:
        if (apart_ms := cars[car].time_ms[0] - cars[first].time_ms[-1]) > 0:
            raise _unaligned(
                f"the times of {car} begin {apart_ms / 1000:,.0f} s after those of {first} end, "
                "so they are on different clocks; give all cars the same clock"
            )
        first = max(first, car, key=lambda car: cars[car].time_ms[-1])
    cells = {car: _cells(one) for car, one in cars.items()}
    widest = max(cells, key=lambda car: len(cells[car]))
    around = [east * _ROW + north for east in (-1, 0, 1) for north in (-1, 0, 1)]
    road = cells[widest][:, None] + around
    for car, own in cells.items():
        if len(own) >= 8 and np.isin(own, road).mean() < 0.5:
            raise _unaligned(
                f"{car} and {widest} drive in different places; "
                "give the cars of one race, all measured from the same origin"
            )


def _cells(samples: Samples) -> Whole:
    x_mm, y_mm = samples.channels["x_mm"], samples.channels["y_mm"]
    cells = x_mm // _CELL_MM * _ROW + y_mm // _CELL_MM
    return np.unique(cells[np.diff(cells, prepend=cells[0] - 1) != 0])


def _unaligned(cause: str) -> BadInputError:
    return BadInputError(f"the cars cannot be aligned: {cause}")
