"""The road: a track laid out as evenly spaced stations, with walls and a pit lane.

The result feeds the step, so this keeps to the step's arithmetic: element by element, with no
trigonometry and no sums whose order numpy may choose.
"""

from functools import lru_cache
from itertools import accumulate

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.track import PitLane, Section, Side, Track, TrackKind

Column = NDArray[np.float64]
Mask = NDArray[np.bool_]

STATION_SPACING_M = 3.0
LEAD_IN_M = 300.0
"""Straight road added before a stage's start for the grid, and after its finish for braking."""
PIT_WIDTH_M = 6.0
PIT_ROAD_M = 70.0
"""Paving before and after the pit lane, with no speed limit."""
_TIGHTEST_RADIUS_M = 7.0
_ROUNDING_PASSES = 200
_LEAST_SHARE_LEFT = 0.5
_INSIDE_SHARE = 0.8
"""A wall reaches at most this share of a bend's radius inward, so cross-sections never meet."""
_WALL_TAPER = 0.3
_NEIGHBOUR_SAMPLES = 512


@attrs.frozen(kw_only=True, eq=False)
class Road:
    """A track laid out as stations. Each column has a value for each, and one for the far end."""

    name: str = ""
    closed: bool
    arena: bool = False
    length_m: float
    """From the start line to the finish line."""
    spacing_m: float
    first_station_m: float
    scale: float
    """Multiplies a distance on the track as written into one on this road, with rounded corners."""
    x_m: Column
    y_m: Column
    tangent_x: Column
    tangent_y: Column
    curvature_per_m: Column
    """Positive in a left-hand bend."""
    left_m: Column
    right_m: Column
    left_wall_m: Column
    right_wall_m: Column
    pit_width_m: Column
    dirt: Column
    pit_lane: PitLane | None
    signals_m: tuple[float, ...] = ()

    @property
    def stations(self) -> int:
        return len(self.x_m) - 1

    @property
    def along_m(self) -> Column:
        return self.first_station_m + np.arange(len(self.x_m)) * self.spacing_m

    def on_lap_m(self, distance_m: float) -> float:
        """Turn a distance from the start of the race into one from the start of its lap."""
        return distance_m % self.length_m if self.closed else distance_m

    def edge_m(self, distance_m: float, side: int) -> float:
        """Return how far the road reaches from the centre line, to the right for a `side` of 1."""
        widths_m = self.right_m if side > 0 else self.left_m
        return float(np.interp(self.on_lap_m(distance_m), self.along_m, widths_m))

    def point_at(self, distance_m: float, offset_m: float) -> tuple[float, float]:
        """Return x and y of the point that is `offset_m` to the right of the centre line."""
        place = (self.on_lap_m(distance_m) - self.first_station_m) / self.spacing_m
        at = min(max(int(place), 0), self.stations - 1)
        x_m, y_m, tangent_x, tangent_y = (
            column.item(at) + (column.item(at + 1) - column.item(at)) * (place - at)
            for column in (self.x_m, self.y_m, self.tangent_x, self.tangent_y)
        )
        return x_m + tangent_y * offset_m, y_m - tangent_x * offset_m


@lru_cache(maxsize=8)
def road_for(track: Track) -> Road:
    """Lay out a valid track. Its first point becomes the origin."""
    closed = track.closed
    line, length_m = _centre_line(track)
    spacing_m = length_m / (line.shape[1] - 1)
    lead_stations = int(LEAD_IN_M / spacing_m) if track.kind is TrackKind.STAGE else 0
    x_m, y_m, right_m, left_m = _extended(line, lead_stations, spacing_m)
    along_m = (np.arange(len(x_m)) - lead_stations) * spacing_m
    tangent_x, tangent_y, curvature = _directions(x_m, y_m, spacing_m, closed)
    scale = length_m / track.length_m

    def covered(section: Section) -> Mask:
        inside: Mask = (section.from_m * scale <= along_m) & (along_m < section.to_m * scale)
        return inside

    run_off_m, dirt = np.full(len(x_m), float(track.run_off_m)), np.zeros(len(x_m))
    for wall in track.walls:
        run_off_m = np.where(covered(wall), wall.run_off_m, run_off_m)
    for surface in track.surfaces:
        dirt = np.where(covered(surface), surface.dirt_coverage, dirt)

    edges_m = {Side.LEFT: left_m, Side.RIGHT: right_m}
    room_m = {
        Side.LEFT: _tapered(_INSIDE_SHARE / np.maximum(curvature, 1e-4), spacing_m, closed),
        Side.RIGHT: _tapered(_INSIDE_SHARE / np.maximum(-curvature, 1e-4), spacing_m, closed),
    }
    midway_m = _midway_to_other_roads_m(x_m, y_m, spacing_m, closed)
    walls_m = {
        side: np.minimum(edge_m + run_off_m, np.maximum(midway_m, edge_m + 1.0))
        for side, edge_m in edges_m.items()
    }
    from_line_m = np.where(along_m > length_m / 2, along_m - length_m, along_m)
    lane = _pit_lane(track, from_line_m, length_m, {s: room_m[s] - edges_m[s] for s in Side})
    pit_width_m = np.zeros(len(x_m))
    if lane:
        pit_width_m = np.where(_beside(lane, from_line_m, PIT_ROAD_M), PIT_WIDTH_M, 0.0)
        cleared = _beside(lane, from_line_m, PIT_ROAD_M + PIT_WIDTH_M / _WALL_TAPER)
        behind_pits_m = np.where(cleared, edges_m[lane.side] + PIT_WIDTH_M + 1.0, 0.0)
        walls_m[lane.side] = np.maximum(walls_m[lane.side], behind_pits_m)
    for side in Side:
        walls_m[side] = _tapered(np.minimum(walls_m[side], room_m[side]), spacing_m, closed)

    return Road(
        name=track.name,
        closed=closed,
        arena=track.kind is TrackKind.ARENA,
        length_m=length_m,
        spacing_m=spacing_m,
        first_station_m=-lead_stations * spacing_m,
        scale=scale,
        x_m=x_m,
        y_m=y_m,
        tangent_x=tangent_x,
        tangent_y=tangent_y,
        curvature_per_m=curvature,
        left_m=np.minimum(left_m, walls_m[Side.LEFT]),
        right_m=np.minimum(right_m, walls_m[Side.RIGHT]),
        left_wall_m=walls_m[Side.LEFT],
        right_wall_m=walls_m[Side.RIGHT],
        pit_width_m=pit_width_m,
        dirt=dirt,
        pit_lane=lane,
        signals_m=tuple(signal.at_m * scale for signal in track.signals),
    )


def _centre_line(track: Track) -> tuple[Column, float]:
    """Return the line's x, y, right and left widths, evenly spaced and rounded, and its length."""
    origin = track.points[0]
    rows = [(p.x_m - origin.x_m, p.y_m - origin.y_m, p.right_m, p.left_m) for p in track.path]
    line, length_m = _resampled(np.array(rows, dtype=np.float64).T)
    shortest_m = _LEAST_SHARE_LEFT * track.length_m
    for rounding_pass in range(_ROUNDING_PASSES):
        if length_m < shortest_m:
            break
        spacing_m = length_m / (line.shape[1] - 1)
        before, after = _neighbours(line[:2], track.closed)
        sag = (before + after) / 2 - line[:2]
        sharp = _length(sag[0], sag[1]) > spacing_m * spacing_m / (2 * _TIGHTEST_RADIUS_M)
        if rounding_pass and not sharp.any():
            break
        # The first pass takes the kinks out of the whole line; later ones only ease hairpins.
        sharp |= np.logical_or(*_neighbours(sharp, track.closed, mirrored=False))
        line[:2] += sag * (np.where(sharp, 0.5, 0.0) if rounding_pass else 0.5)
        line, length_m = _resampled(line)
    # A tight coil shrinks to a point, and the step divides by the spacing of its stations.
    if length_m < shortest_m:
        raise BadInputError(
            f"the track {track.id!r} is coiled too tightly to drive; give its bends a radius of "
            f"{_TIGHTEST_RADIUS_M:.0f} m or more, and check that its points are in metres"
        )
    return line, length_m


def _length(x: Column, y: Column) -> Column:
    return np.sqrt(x * x + y * y)


def _resampled(line: Column) -> tuple[Column, float]:
    legs = line[:, 1:] - line[:, :-1]
    legs_m = _length(legs[0], legs[1])
    reached_m = np.array([0.0, *accumulate(legs_m.tolist())])
    length_m = float(reached_m[-1])
    count = max(int(length_m / STATION_SPACING_M + 0.5), 8)
    wanted_m = np.arange(count + 1) * (length_m / count)
    leg = np.minimum(np.searchsorted(reached_m, wanted_m, side="right"), len(legs_m)) - 1
    share = (wanted_m - reached_m[leg]) / np.maximum(legs_m[leg], 1e-9)
    even: Column = line[:, leg] + legs[:, leg] * share
    even[:, -1] = line[:, -1]
    return even, length_m


def _neighbours(values: Column, closed: bool, mirrored: bool = True) -> tuple[Column, Column]:
    """Return the value before and after each. An open line runs straight on past its ends."""
    if closed:
        first, last = values[..., -2:-1], values[..., 1:2]
    elif mirrored:
        first = 2 * values[..., :1] - values[..., 1:2]
        last = 2 * values[..., -1:] - values[..., -2:-1]
    else:
        first, last = values[..., :1], values[..., -1:]
    return (
        np.concatenate([first, values[..., :-1]], axis=-1),
        np.concatenate([values[..., 1:], last], axis=-1),
    )


def _extended(line: Column, stations: int, spacing_m: float) -> Column:
    def straight_on(end: Column, inner: Column) -> Column:
        outward = (end - inner) * np.array([1.0, 1.0, 0.0, 0.0])
        outward *= spacing_m / max(float(_length(outward[0], outward[1])), 1e-9)
        extension: Column = end[:, None] + outward[:, None] * np.arange(1, stations + 1)
        return extension

    lead_in = straight_on(line[:, 0], line[:, 1])[:, ::-1]
    return np.concatenate([lead_in, line, straight_on(line[:, -1], line[:, -2])], axis=1)


def _directions(
    x_m: Column, y_m: Column, spacing_m: float, closed: bool
) -> tuple[Column, Column, Column]:
    before, after = _neighbours(np.array([x_m, y_m]), closed)
    chord = after - before
    tangent = chord / np.maximum(_length(chord[0], chord[1]), 1e-9)
    before, after = _neighbours(tangent, closed, mirrored=False)
    return tangent[0], tangent[1], (before[0] * after[1] - before[1] * after[0]) / (2 * spacing_m)


def _tapered(widths_m: Column, spacing_m: float, closed: bool) -> Column:
    """Return the widest outline within `widths_m` that never narrows abruptly."""
    count = len(widths_m)
    laid_out = np.concatenate([widths_m[:-1], widths_m, widths_m[1:]]) if closed else widths_m
    rise_m = np.arange(len(laid_out)) * (_WALL_TAPER * spacing_m)
    forward = np.minimum.accumulate(laid_out - rise_m) + rise_m
    both: Column = (np.minimum.accumulate(forward[::-1] - rise_m) + rise_m)[::-1]
    return both[count - 1 : 2 * count - 1] if closed else both


def _midway_to_other_roads_m(x_m: Column, y_m: Column, spacing_m: float, closed: bool) -> Column:
    """Return half the distance to the nearest other part of the track, where run-offs must end."""
    stride = -(-len(x_m) // _NEIGHBOUR_SAMPLES)
    xs, ys = x_m[::stride], y_m[::stride]
    apart_m = _length(xs[:, None] - xs, ys[:, None] - ys)
    order = np.arange(len(xs))
    by_road_m = np.abs(order[:, None] - order) * (stride * spacing_m)
    if closed:
        by_road_m = np.minimum(by_road_m, (len(x_m) - 1) * spacing_m - by_road_m)
    nearest_m = np.where(by_road_m > 2.0 * apart_m + 20.0, apart_m, 1e6).min(axis=1)
    return np.repeat(nearest_m / 2, stride)[: len(x_m)]


def _beside(lane: PitLane, from_line_m: Column, margin_m: float) -> Mask:
    after_start = from_line_m >= -lane.before_line_m - margin_m
    return after_start & (from_line_m <= lane.after_line_m + margin_m)


def _pit_lane(
    track: Track, from_line_m: Column, length_m: float, spare_m: dict[Side, Column]
) -> PitLane | None:
    if track.pit_lane or not track.closed:
        return track.pit_lane
    reach_m = min(100.0, length_m / 8)
    lane = PitLane(before_line_m=reach_m, after_line_m=reach_m)
    beside = _beside(lane, from_line_m, PIT_ROAD_M)
    side = max(Side.RIGHT, Side.LEFT, key=lambda side: min(float(spare_m[side][beside].min()), 60))
    return attrs.evolve(lane, side=side)
