"""The lines that bots drive: between given edges, the path whose curvature changes most gently."""

from functools import lru_cache

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.setup.track import Side
from racereferee.physics.bots.state import Line
from racereferee.physics.road import PIT_ROAD_M, PIT_WIDTH_M, Column, Road

_EDGE_MARGIN_M = 0.1
_WALL_MARGIN_M = 1.2
_PASSING_MARGIN_M = 0.55
_STRIDES = (32, 16, 8, 4, 2, 1)
_SWEEPS = 160
_RELAXATION = 0.6

Points = NDArray[np.complex128]


@attrs.frozen(eq=False)
class RacingLines:
    """The lines of one road. Each array has a row per `Line` and a column per station."""

    offset_m: Column
    tangent_x: Column
    tangent_y: Column
    curvature_per_m: Column
    step_m: Column
    """The line's own length to the next station."""


@lru_cache(maxsize=16)
def racing_lines(road: Road, half_width_m: float) -> RacingLines:
    """Work out a road's lines, from coarse points to fine ones so that long bends settle."""
    count = road.stations
    centre = (road.x_m + 1j * road.y_m)[:count]
    rightward = (road.tangent_y - 1j * road.tangent_x)[:count]
    low_m, high_m = (bound[:, :count] for bound in _bounds_m(road, half_width_m))
    offset_m = (low_m + high_m) / 2
    for stride in _STRIDES:
        if count // stride < 12 and stride > 1:
            continue
        last = count - (stride if road.closed else 1)
        at = np.linspace(0, last, count // stride).round().astype(int)
        coarse_m = _relaxed(
            centre[at], rightward[at], offset_m[:, at], low_m[:, at], high_m[:, at], road.closed
        )
        period = count if road.closed else None
        offset_m = np.array([np.interp(range(count), at, row, period=period) for row in coarse_m])
    points: Points = (centre + rightward * offset_m).astype(np.complex128)
    legs = _legs(points.T, road.closed)
    legs_m, chords = np.abs(legs), legs[:-1] + legs[1:]
    tangent = (chords / np.maximum(np.abs(chords), 1e-9)).T
    curvature = _curvature(legs, legs_m).T
    return RacingLines(offset_m, tangent.real, tangent.imag, curvature, legs_m[1:].T)


def _bounds_m(road: Road, half_width_m: float) -> tuple[Column, Column]:
    """Return each line's leftmost and rightmost offset. The left and right lines fit abreast."""

    def usable_m(edge_m: Column, wall_m: Column) -> Column:
        reach_m = np.minimum(edge_m - _EDGE_MARGIN_M, wall_m - _WALL_MARGIN_M) - half_width_m
        return np.maximum(reach_m, 0.0)

    left_m = -usable_m(road.left_m, road.left_wall_m)
    right_m = usable_m(road.right_m, road.right_wall_m)
    middle_m, apart_m = (left_m + right_m) / 2, half_width_m + _PASSING_MARGIN_M
    bounds = {
        Line.RACING: (left_m, right_m),
        Line.LEFT: (left_m, np.maximum(middle_m - apart_m, left_m)),
        Line.RIGHT: (np.minimum(middle_m + apart_m, right_m), right_m),
    }
    bounds[Line.PIT] = bounds[Line.RIGHT]
    if lane := road.pit_lane:
        along_m = road.along_m
        from_line_m = np.where(along_m > road.length_m / 2, along_m - road.length_m, along_m)
        outside_m = np.maximum(-lane.before_line_m - from_line_m, from_line_m - lane.after_line_m)
        in_lane = np.clip(1.0 - (outside_m - 6.0) / (PIT_ROAD_M - 12.0), 0.0, 1.0)
        on_right = lane.side is Side.RIGHT
        edge_m, wall_m = (
            (road.right_m, road.right_wall_m) if on_right else (road.left_m, road.left_wall_m)
        )
        lane_m = np.minimum(edge_m + PIT_WIDTH_M / 2, wall_m - half_width_m - 0.5)
        lane_m = lane_m if on_right else -lane_m
        low_m, high_m = bounds[Line.RIGHT if on_right else Line.LEFT]
        bounds[Line.PIT] = (
            low_m + (lane_m - 1.0 - low_m) * in_lane,
            high_m + (lane_m + 1.0 - high_m) * in_lane,
        )
    return np.array([bounds[line][0] for line in Line]), np.array(
        [bounds[line][1] for line in Line]
    )


def _legs(points: Points, closed: bool) -> Points:
    """Return the step to each row of points, and from the last. An open line runs straight on."""
    legs = np.empty((len(points) + 1, len(Line)), np.complex128)
    np.subtract(points[1:], points[:-1], out=legs[1:-1])
    legs[0], legs[-1] = (points[0] - points[-1],) * 2 if closed else (legs[1], legs[-2])
    return legs


def _curvature(legs: Points, legs_m: Column) -> Column:
    back, on = legs[:-1], legs[1:]
    span_m3 = np.maximum(legs_m[:-1] * legs_m[1:] * np.abs(back + on), 1e-9)
    curvature: Column = 2 * (back.conj() * on).imag / span_m3
    return curvature


def _relaxed(
    centre: Points, rightward: Points, offset_m: Column, low_m: Column, high_m: Column, closed: bool
) -> Column:
    """Slide each point across the road toward the curvature of its two neighbours."""
    # With a row for each point, every slice below is contiguous.
    offset_m, low_m, high_m = (np.ascontiguousarray(one.T) for one in (offset_m, low_m, high_m))
    centre, rightward = (one[:, None].repeat(len(Line), axis=1) for one in (centre, rightward))
    for _ in range(_SWEEPS):
        legs = _legs(centre + rightward * offset_m, closed)
        legs_m = np.abs(legs)
        curvature, back_m, on_m = _curvature(legs, legs_m), legs_m[:-1], legs_m[1:]
        wrapped = np.concatenate([curvature[-1:], curvature, curvature[:1]])
        between = (wrapped[:-2] * on_m + wrapped[2:] * back_m) / np.maximum(back_m + on_m, 1e-9)
        move_m = _RELAXATION * (between - curvature) * back_m * on_m / 3
        if not closed:
            move_m[[0, -1]] = 0.0
        offset_m = np.minimum(np.maximum(offset_m + move_m, low_m), high_m)
    return offset_m.T
