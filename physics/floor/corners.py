"""Finds the corners: stretches of road in which every path must bend, and so slow down."""

import attrs
import numpy as np

from racereferee.physics.floor.corridor import Corridor, Points
from racereferee.physics.road import Column

_PLACES = 32
"""How many places across the road are tried. The edges widen by half the gap between two."""
_SIGHT = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 19, 22, 26, 30, 35, 40, 46, 54, 62])
"""How many stations away the edge points are that a path is tested against."""
_HALF_STRETCHES = (7, 10, 14, 16, 19, 22, 26, 30, 35, 46, 62)
_APEX_STRIDE = 2
_BISECTIONS = 10
_APEXES_AT_ONCE = 128


@attrs.frozen
class Corner:
    first: int
    last: int
    """The corner runs from station `first` to this station."""
    curvature_per_m: float


def corners_of(corridor: Corridor, gentlest_per_m: float) -> list[Corner]:
    """Return the corners that are sharper than `gentlest_per_m`.

    They may overlap, but none contains another that is as sharp as itself.
    """
    apexes = np.arange(0, len(corridor.along_m), _APEX_STRIDE)
    found = [
        corner
        for at in range(0, len(apexes), _APEXES_AT_ONCE)
        for corner in _corners_round(corridor, apexes[at : at + _APEXES_AT_ONCE], gentlest_per_m)
    ]
    found.sort(key=lambda corner: (-corner.curvature_per_m, corner.last - corner.first))
    soonest_end, kept = np.full(len(corridor.along_m), np.inf), []
    for corner in found:
        if soonest_end[corner.first : corner.last].min() > corner.last:
            soonest_end[corner.first] = corner.last
            kept.append(corner)
    return kept


@attrs.frozen(eq=False)
class _Sightings:
    """The bearings and ranges to one edge's points, indexed by edge point, apex and place."""

    way: int
    on_left: bool
    bearing_rad: Column
    range_m: Column
    """Infinite for a point that is nearer than some of the edge before it."""


def _corners_round(corridor: Corridor, apexes: np.ndarray, gentlest_per_m: float) -> list[Corner]:
    across = corridor.left - corridor.right
    edges = corridor.widened(float(np.abs(across[apexes]).max()) / (_PLACES - 1) / 2)
    places = corridor.right[apexes, None] + across[apexes, None] * np.linspace(0, 1, _PLACES)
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
        bent = inside & (tightest_per_m > gentlest_per_m)
        bent &= ~_fits(near, np.full(len(apexes), gentlest_per_m))
        if not bent.any():
            continue
        near = [
            _Sightings(one.way, one.on_left, one.bearing_rad[:, bent], one.range_m[:, bent])
            for one in near
        ]
        too_gentle, enough = np.full(bent.sum(), gentlest_per_m), tightest_per_m[bent]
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
    stations = (apexes + way * np.arange(_SIGHT[-1] + 1)[:, None]).clip(0, len(edge) - 1)
    # Measured from the apex, single precision is good to a tenth of a millimetre, and much quicker.
    origin, facing = places[:, :1], (way * tangent)[:, None]
    seen = ((edge[stations][..., None] - origin) / facing).astype(np.complex64)
    seen = seen - ((places - origin) / facing).astype(np.complex64)
    range_m = np.abs(seen)
    range_m = np.where(range_m >= np.maximum.accumulate(range_m), range_m, np.inf)
    bearing_rad = np.unwrap(np.angle(seen[_SIGHT]), axis=0).astype(np.float32)
    return _Sightings(way, on_left, bearing_rad, range_m[_SIGHT])


def _range_to_section_m(places: Points, edges: Corridor, stations: np.ndarray) -> Column:
    start, span = edges.right[stations, None], (edges.left - edges.right)[stations, None]
    range_m: Column = np.abs(start + span * ((places - start) / span).real.clip(0, 1) - places)
    return range_m


def _within(sightings: _Sightings, reach_m: Column, half: int) -> _Sightings:
    """Keep only the points that a path must pass before it can leave the stretch."""
    near = np.searchsorted(_SIGHT, half, "right")
    range_m = np.where(sightings.range_m[:near] <= reach_m, sightings.range_m[:near], np.inf)
    return attrs.evolve(sightings, bearing_rad=sightings.bearing_rad[:near], range_m=range_m)


def _fits(sightings: list[_Sightings], curvature_per_m: Column) -> np.ndarray:
    """Return, for each apex, whether any path of this curvature fits between the edges.

    At range d, a path of at most this curvature is within asin(d * curvature / 2) of its heading.
    """
    half_per_m = (curvature_per_m[:, None] / 2).astype(np.float32)
    lowest_rad = np.full(sightings[0].range_m.shape[1:], -np.inf, np.float32)
    highest_rad = -lowest_rad
    for one in sightings:
        sine = one.range_m * half_per_m
        swing_rad = np.arcsin(sine, out=np.full_like(sine, np.inf), where=sine < 1.0)
        if one.on_left:
            highest_rad = np.minimum(highest_rad, (one.bearing_rad + swing_rad).min(axis=0))
        else:
            lowest_rad = np.maximum(lowest_rad, (one.bearing_rad - swing_rad).max(axis=0))
    return np.asarray((lowest_rad <= highest_rad).any(axis=1))
