"""Stretches of road in which every path must somewhere bend, and so slow down, this much."""

import attrs
import numpy as np

from racereferee.physics.core.records import Memory as Column
from racereferee.physics.floor.corridor import Corridor, Points

_PLACES = 21
"""Places across the road that are tried. The edges are let out by half the gap between two."""
_SIGHT = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 19, 22, 26, 30, 35, 40, 46, 54, 62, 72])
"""How many stations away the edge points are that a path is tested against."""
_HALF_STRETCHES = (5, 7, 10, 14, 19, 26, 35, 46, 62)
_APEX_STRIDE = 2
_BISECTIONS = 9
_NO_LIMIT_RAD = 100.0
_SHORTNESS_PER_STATION = 0.004
"""How much gentler a bend may be, for each station less that it spans, and be chosen first."""


@attrs.frozen
class Corner:
    first: int
    last: int
    """Stations."""
    curvature_per_m: float


def corners_of(corridor: Corridor, gentlest_per_m: float) -> list[Corner]:
    """Corners that share no station, in driving order. None is gentler than `gentlest_per_m`."""
    count = len(corridor.along_m)
    apexes = np.arange(0, count, _APEX_STRIDE)
    found = [
        corner
        for start in range(0, len(apexes), 1024)
        for corner in _corners_round(corridor, apexes[start : start + 1024], gentlest_per_m)
    ]
    found.sort(
        key=lambda c: -c.curvature_per_m * (1 - _SHORTNESS_PER_STATION) ** (c.last - c.first)
    )
    taken, chosen = np.zeros(count, dtype=np.bool_), []
    for corner in found:
        if not taken[corner.first : corner.last].any():
            taken[corner.first : corner.last] = True
            chosen.append(corner)
    return sorted(chosen, key=lambda corner: corner.first)


@attrs.frozen(eq=False)
class _Sightings:
    """One edge, looking up or down the road. Arrays run by apex, place and edge point."""

    way: int
    on_left: bool
    bearing_rad: Column
    range_m: Column
    """Infinite for a point that is nearer than some of the edge before it."""


def _corners_round(corridor: Corridor, apexes: np.ndarray, gentlest_per_m: float) -> list[Corner]:
    across = corridor.left - corridor.right
    edges = corridor.widened(float(np.abs(across).max()) / (_PLACES - 1) / 2)
    places = (corridor.right[:, None] + across[:, None] * np.linspace(0, 1, _PLACES))[apexes]
    sightings = [
        _sight(places, apexes, edge, way, corridor.tangent[apexes], side * way > 0)
        for way in (1, -1)
        for side, edge in ((1, edges.left), (-1, edges.right))
    ]
    # A car that can turn round within the road's width is held to no line by it.
    tightest_per_m = 2.0 / np.abs(edges.left - edges.right)[apexes]
    corners = []
    for half in _HALF_STRETCHES:
        inside = (apexes >= half) & (apexes + half < len(across))
        ends = {way: (apexes + way * half).clip(0, len(across) - 1) for way in (1, -1)}
        reach_m = {way: _range_to_section_m(places, edges, end) for way, end in ends.items()}
        near = [_within(one, reach_m[one.way], half) for one in sightings]
        bent = inside & ~_fits(near, np.full(len(apexes), gentlest_per_m))
        near = [
            attrs.evolve(one, bearing_rad=one.bearing_rad[bent], range_m=one.range_m[bent])
            for one in near
        ]
        too_gentle = np.full(bent.sum(), gentlest_per_m)
        enough = np.maximum(tightest_per_m[bent], too_gentle)
        for _ in range(_BISECTIONS):
            trial = np.sqrt(too_gentle * enough)
            fits = _fits(near, trial)
            too_gentle, enough = np.where(fits, too_gentle, trial), np.where(fits, trial, enough)
        corners += [
            Corner(apex - half, apex + half, curvature)
            for apex, curvature in zip(apexes[bent].tolist(), too_gentle.tolist(), strict=True)
        ]
    return corners


def _sight(
    places: Points, apexes: np.ndarray, edge: Points, way: int, tangent: Points, on_left: bool
) -> _Sightings:
    stations = (apexes[:, None] + way * np.arange(_SIGHT[-1] + 1)).clip(0, len(edge) - 1)
    seen = edge[stations][:, None, :] - places[:, :, None]
    range_m = np.abs(seen)
    range_m = np.where(range_m >= np.maximum.accumulate(range_m, axis=2), range_m, np.inf)
    bearing_rad = np.unwrap(np.angle(seen[..., _SIGHT] / (way * tangent)[:, None, None]))
    return _Sightings(way, on_left, bearing_rad, range_m[..., _SIGHT])


def _range_to_section_m(places: Points, edges: Corridor, stations: np.ndarray) -> Column:
    start, span = edges.right[stations, None], (edges.left - edges.right)[stations, None]
    range_m: Column = np.abs(start + span * ((places - start) / span).real.clip(0, 1) - places)
    return range_m


def _within(sightings: _Sightings, reach_m: Column, half: int) -> _Sightings:
    """Only points that a path must come level with before it can leave the stretch."""
    near = half >= _SIGHT
    range_m = sightings.range_m[..., near]
    range_m = np.where(range_m <= reach_m[..., None], range_m, np.inf)
    return attrs.evolve(sightings, bearing_rad=sightings.bearing_rad[..., near], range_m=range_m)


def _fits(sightings: list[_Sightings], curvature_per_m: Column) -> np.ndarray:
    """For each apex: whether, from some place, some heading keeps such a path between the edges.

    At range d, a path of at most this curvature is within asin(d * curvature / 2) of its heading.
    """
    lowest_rad = np.full(sightings[0].range_m.shape[:2], -_NO_LIMIT_RAD)
    highest_rad = -lowest_rad
    for one in sightings:
        sine = one.range_m * curvature_per_m[:, None, None] / 2
        swing_rad = np.where(sine < 1.0, np.arcsin(np.minimum(sine, 1.0)), _NO_LIMIT_RAD)
        if one.on_left:
            highest_rad = np.minimum(highest_rad, (one.bearing_rad + swing_rad).min(axis=2))
        else:
            lowest_rad = np.maximum(lowest_rad, (one.bearing_rad - swing_rad).max(axis=2))
    return np.asarray((lowest_rad <= highest_rad).any(axis=1))
