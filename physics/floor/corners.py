"""The highest speed at which any path can cross each station and still fit between the edges."""

import numpy as np
from numpy.typing import NDArray

from racereferee.physics.core.chassis import MAX_SPEED_MPS
from racereferee.physics.core.records import Memory as Column
from racereferee.physics.floor.corridor import Corridor, Points
from racereferee.physics.floor.limits import Limits

_OFFSETS = 25
"""Places across the road that are tried. The edges are let out by half the gap between two."""
_SIGHT = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 19, 22, 26, 30, 35, 40, 46, 54, 62, 72])
"""How many stations away the edge points are that a path is tested against."""
_SPEEDS_MPS = np.geomspace(8.0, MAX_SPEED_MPS, 324)
_SPIRAL_STEP_M = 0.5
_SPIRAL_M = 260.0
_RANGE_STEP_M = 0.25
_NO_LIMIT_RAD = 100.0


def corner_speeds_mps(corridor: Corridor, limits: Limits) -> Column:
    """For each station, a speed from which no heading and no place on the road would do."""
    gap_m = np.abs(corridor.left - corridor.right).max() / (_OFFSETS - 1)
    edges = corridor.widened(gap_m / 2)
    across = np.linspace(0.0, 1.0, _OFFSETS)
    places = corridor.right[:, None] + (corridor.left - corridor.right)[:, None] * across
    sights = [
        (_swing_rad(limits, way), side * way, *_sightings(places, edge, corridor.tangent, way))
        for way in (1, -1)
        for side, edge in ((1, edges.left), (-1, edges.right))
    ]
    # A car that can turn round within the road's width is not held to any line by it.
    radius_m = _SPEEDS_MPS**2 / limits.turning_mps2(_SPEEDS_MPS)
    widths_m = np.abs(edges.left - edges.right)
    fits = np.minimum(np.searchsorted(radius_m, widths_m / 2), len(_SPEEDS_MPS) - 1)
    too_fast = np.full(len(places), len(_SPEEDS_MPS))
    while (too_fast - fits > 1).any():
        trial = np.minimum((fits + too_fast) // 2, len(_SPEEDS_MPS) - 1)
        lowest_rad = np.full(places.shape, -_NO_LIMIT_RAD)
        highest_rad = np.full(places.shape, _NO_LIMIT_RAD)
        for swing_rad, on_left, bearing_rad, range_step in sights:
            slack_rad = swing_rad[trial[:, None, None], range_step]
            if on_left > 0:
                highest_rad = np.minimum(highest_rad, (bearing_rad + slack_rad).min(axis=2))
            else:
                lowest_rad = np.maximum(lowest_rad, (bearing_rad - slack_rad).max(axis=2))
        possible = (lowest_rad <= highest_rad).any(axis=1)
        fits, too_fast = np.where(possible, trial, fits), np.where(possible, too_fast, trial)
    speeds_mps: Column = np.append(_SPEEDS_MPS, MAX_SPEED_MPS)[too_fast]
    return speeds_mps


def _sightings(
    places: Points, edge: Points, tangent: Points, way: int
) -> tuple[Column, NDArray[np.intp]]:
    """The bearing and range of edge points, from each place, looking up or down the road.

    A point counts only while the edge keeps getting further away, and only within this lap.
    Any other is given the last range, at which a path may swing anywhere.
    """
    stations = np.arange(len(places))[:, None] + way * _SIGHT
    in_lap = (stations >= 0) & (stations < len(places))
    seen = edge[stations.clip(0, len(places) - 1)][:, None, :] - places[:, :, None]
    range_m = np.abs(seen)
    bearing_rad = np.unwrap(np.angle(seen / (way * tangent)[:, None, None]))
    receding = np.logical_and.accumulate(np.diff(range_m, prepend=0.0) > 0.0, axis=2)
    last_step = round(_SPIRAL_M / _RANGE_STEP_M)
    range_step = np.minimum(np.ceil(range_m / _RANGE_STEP_M), last_step).astype(np.intp)
    return bearing_rad, np.where(receding & in_lap[:, None, :], range_step, last_step)


def _swing_rad(limits: Limits, way: int) -> Column:
    """By speed and range: how far off its heading a car can be when it is that far away.

    It turns tightest where it is slowest. Ahead it may have braked at once and as hard as it can;
    behind, it may have been gaining speed as fast as it can.
    """
    steps = round(_SPIRAL_M / _SPIRAL_STEP_M)
    squared = _SPEEDS_MPS**2
    energy_floor = squared - 2 * limits.stored_j_per_kg
    heading_rad = np.zeros(len(squared))
    path = np.zeros((steps + 1, len(squared)), dtype=np.complex128)
    headings_rad = np.zeros(path.shape)
    for step in range(1, steps + 1):
        speed_mps = np.sqrt(np.maximum(squared, 1.0))
        if way > 0:
            squared = squared - 2 * _SPIRAL_STEP_M * limits.slowing_mps2(speed_mps)
        else:
            slowest_mps = np.sqrt(np.maximum(energy_floor, 1.0))
            gain_mps2 = np.maximum(limits.powering_mps2(slowest_mps), 0.0) + limits.pushed_mps2
            energy_floor = energy_floor - 2 * _SPIRAL_STEP_M * gain_mps2
            by_grip = squared - 2 * _SPIRAL_STEP_M * limits.turning_mps2(speed_mps)
            squared = np.maximum(by_grip, energy_floor)
        speed_mps = np.sqrt(np.maximum(squared, 1.0))
        heading_rad = heading_rad + _SPIRAL_STEP_M * limits.turning_mps2(speed_mps) / speed_mps**2
        path[step] = path[step - 1] + _SPIRAL_STEP_M * np.exp(1j * heading_rad)
        headings_rad[step] = heading_rad
    ranges_m = np.arange(round(_SPIRAL_M / _RANGE_STEP_M) + 1) * _RANGE_STEP_M
    table = np.empty((len(squared), len(ranges_m)))
    for row in range(len(squared)):
        spiral = path[headings_rad[:, row] < np.pi / 2, row]
        table[row] = np.interp(ranges_m, np.abs(spiral), np.angle(spiral), right=_NO_LIMIT_RAD)
    table[:, -1] = _NO_LIMIT_RAD
    return table
