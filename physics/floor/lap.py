"""Works out a set-up's floor: the shortest way round, with a slow point in each corner."""

import math
from functools import lru_cache
from itertools import pairwise

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.setup.race_setup import RaceSetup, without_drivers
from racereferee.domain.setup.track import Track, TrackKind
from racereferee.physics.floor.corners import Corner, corners_of
from racereferee.physics.floor.corridor import Corridor, corridor_of
from racereferee.physics.floor.least_time import Stretches, least_time_s
from racereferee.physics.floor.limits import Limits, limits_of
from racereferee.physics.floor.shortest_path import distances_m
from racereferee.physics.road import Column, road_for

_GENTLEST_PER_M = 1 / 500


@attrs.frozen
class Floor:
    lap_ms: int
    sectors_ms: tuple[int, ...]
    """The floor of each sector, in a lap that is clean as a whole."""


def lap_floor(setup: RaceSetup, car: int) -> Floor:
    """Return the floor for one car of a valid set-up, in the race's best weather."""
    lap_ms, track, limits = lap_floor_ms(setup, car), setup.track, limits_of(setup, car)
    sectors = pairwise([0.0, *track.sector_splits_m, math.inf])
    return Floor(lap_ms, tuple(_between_ms(track, limits, *ends_m) for ends_m in sectors))


def lap_floor_ms(setup: RaceSetup, car: int) -> int:
    if setup.track.kind is TrackKind.ARENA:
        raise BadInputError(f"{setup.track.id} is an arena, which has no laps and so no floor")
    return _between_ms(setup.track, _limits_once(without_drivers(setup), car), 0.0, math.inf)


_limits_once = lru_cache(maxsize=32)(limits_of)


@lru_cache(maxsize=256)
def _between_ms(track: Track, limits: Limits, from_m: float, to_m: float) -> int:
    length_m, corners = _course(track, limits.reach_m, from_m, to_m)
    if length_m <= 0:
        return 0
    first_m, last_m, bend_per_m = corners[
        corners[:, 2] > limits.curvature_at_per_m(limits.top_mps)
    ].T
    stretches = Stretches(first_m, last_m, limits.speed_at_mps(bend_per_m))
    # Less a frame, for the timing at the two ends.
    time_s = least_time_s(length_m, stretches, limits) - 1 / FRAMES_PER_SECOND
    return max(math.floor(1000 * time_s), 0)


@lru_cache(maxsize=64)
def _course(track: Track, reach_m: float, from_m: float, to_m: float) -> tuple[float, Column]:
    """Return the length of the shortest way between two places, and the corners on it.

    The places are on the track as written. A corner's row holds its start, end and curvature.
    """
    (corridor, corners), scale = _corners(track, reach_m), road_for(track).scale
    first = int(np.searchsorted(corridor.along_m, from_m * scale - 1e-6))
    last = int(np.searchsorted(corridor.along_m, to_m * scale + 1e-6)) - 1
    if last <= first:
        return 0.0, np.zeros((0, 3))
    nearest_m, furthest_m = distances_m(corridor.between(first, last))
    rows = [
        (nearest_m[one.first - first], furthest_m[one.last - first], one.curvature_per_m)
        for one in corners
        if first <= one.first and one.last <= last
    ]
    return float(nearest_m[-1]), np.array(rows).reshape(-1, 3)


@lru_cache(maxsize=16)
def _corners(track: Track, reach_m: float) -> tuple[Corridor, list[Corner]]:
    """Return the corridor and its corners, less any where a speed band or ramp can turn a car."""
    road = road_for(track)
    corridor = corridor_of(road, reach_m)
    written_m, pushing = corridor.along_m / road.scale, (*track.speed_bands, *track.ramps)
    return corridor, [
        one
        for one in corners_of(corridor, _GENTLEST_PER_M)
        if not any(
            p.from_m < written_m[one.last] and written_m[one.first] < p.to_m for p in pushing
        )
    ]
