"""From the corners' speed limits to a time: the shortest road, at the most speed it allows."""

import math
from functools import lru_cache
from itertools import pairwise

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup import RaceSetup
from racereferee.domain.track import Track, TrackKind
from racereferee.physics.core.maths import FRAME_MS
from racereferee.physics.core.records import Memory as Column
from racereferee.physics.floor.corners import corner_speeds_mps
from racereferee.physics.floor.corridor import corridor_of
from racereferee.physics.floor.limits import Limits, limits_of
from racereferee.physics.geometry import survey


@attrs.frozen
class Floor:
    lap_ms: int
    sectors_ms: tuple[int, ...]
    """Of a lap that is clean as a whole."""


def lap_floor(setup: RaceSetup, car: int) -> Floor:
    """The floor for one car of a valid set-up, in the best weather that the race has."""
    if setup.track.kind is TrackKind.ARENA:
        raise BadInputError(f"{setup.track.id} is an arena, which has no laps and so no floor")
    return _floor(setup.track, limits_of(setup, car))


@lru_cache(maxsize=64)
def _floor(track: Track, limits: Limits) -> Floor:
    road = survey(track)
    corridor = corridor_of(road, limits.reach_m)
    steps_m = corridor.shortest_steps_m()
    caps_mps = corner_speeds_mps(corridor, limits).tolist()
    gaining_mps = _gaining_mps(
        caps_mps, steps_m.tolist(), _pushes_j_per_kg(track, corridor.along_m), limits
    )
    braking_mps = _braking_mps(caps_mps, steps_m.tolist(), limits)
    elapsed_ms = np.append(0.0, np.cumsum(1000 * steps_m / np.minimum(gaining_mps, braking_mps)))

    def between_ms(from_m: float, to_m: float) -> int:
        # Only whole steps count, less a frame for the timing at each end.
        first = int(np.searchsorted(corridor.along_m, from_m - 1e-6))
        last = int(np.searchsorted(corridor.along_m, to_m + 1e-6)) - 1
        return max(math.floor(elapsed_ms[last] - elapsed_ms[min(first, last)] - FRAME_MS), 0)

    splits_m = [0.0, *(end_m * road.scale for end_m in track.sector_splits_m), road.length_m]
    return Floor(
        between_ms(0.0, road.length_m), tuple(between_ms(*ends) for ends in pairwise(splits_m))
    )


def _pushes_j_per_kg(track: Track, along_m: Column) -> list[float]:
    """The energy that speed bands can give in each step, on its longest side."""
    road, pushes = survey(track), np.zeros(len(along_m) - 1)
    stretch = 1.0 + float(
        np.abs(road.curvature_per_m * np.maximum(road.left_wall_m, road.right_wall_m)).max()
    )
    for band in track.speed_bands:
        touched = (along_m[1:] > band.from_m * road.scale) & (along_m[:-1] < band.to_m * road.scale)
        pushes += touched * band.acceleration_mps2 * road.spacing_m * stretch
    return list(pushes.tolist())


def _gaining_mps(
    caps_mps: list[float], steps_m: list[float], pushes: list[float], limits: Limits
) -> Column:
    """The most speed within each step, given the corners before it."""
    stored = 2 * limits.stored_j_per_kg
    squared = limits.entry_mps**2
    energy = squared + stored
    fastest = []
    for cap_mps, step_m, push in zip(caps_mps, steps_m, pushes, strict=False):
        squared, energy = min(squared, cap_mps**2), min(energy, cap_mps**2 + stored)
        # Power adds most where speed is lowest, and grip where it is highest.
        powered = max(limits.powering_mps2(math.sqrt(max(energy - stored, 1.0))), 0.0)
        energy += 2 * (powered * step_m + push + limits.slope_mps2 * step_m)
        squared = min(
            squared + 2 * (limits.turning_mps2(math.sqrt(energy)) * step_m + push), energy
        )
        fastest.append(math.sqrt(squared))
    return np.array(fastest)


def _braking_mps(caps_mps: list[float], steps_m: list[float], limits: Limits) -> Column:
    """The most speed within each step, given the corners after it."""
    speed_mps, fastest = math.inf, []
    for cap_mps, step_m in zip(caps_mps[:0:-1], steps_m[::-1], strict=True):
        end_mps = speed_mps = min(speed_mps, cap_mps)
        for _ in range(3):  # The braking that counts is that at the speed being solved for.
            speed_mps = math.sqrt(end_mps**2 + 2 * limits.slowing_mps2(speed_mps) * step_m)
        fastest.append(speed_mps)
    return np.array(fastest[::-1])
