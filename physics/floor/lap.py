"""From the corners to a time: the shortest road, slowing for each corner where that costs least."""

import math
from functools import lru_cache
from itertools import pairwise

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup import RaceSetup
from racereferee.domain.track import Track, TrackKind
from racereferee.physics.core.chassis import MAX_SPEED_MPS
from racereferee.physics.core.maths import FRAME_MS
from racereferee.physics.core.records import Memory as Column
from racereferee.physics.floor.corners import Corner, corners_of
from racereferee.physics.floor.corridor import Corridor, corridor_of
from racereferee.physics.floor.limits import Limits, limits_of
from racereferee.physics.geometry import survey

_PARTS = 16
"""A corner's stretch is cut into this many, and the slowest point tried in each."""
_ENVELOPE_STEP_M = 1.0
_ENVELOPE_M = 2000.0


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
    corners = corners_of(corridor, limits.curvature_at_per_m(limits.top_mps))
    lap = _Lap(corridor, limits, [c for c in corners if not _is_pushed(track, corridor, c)])

    def between_ms(from_m: float, to_m: float) -> int:
        # Only whole steps count, less a frame for the timing at the two ends.
        counted = (corridor.along_m[:-1] >= from_m - 1e-6) & (corridor.along_m[1:] <= to_m + 1e-6)
        return max(math.floor(1000 * lap.least_time_s(counted) - FRAME_MS), 0)

    splits_m = [0.0, *(end_m * road.scale for end_m in track.sector_splits_m), road.length_m]
    sectors_ms = tuple(between_ms(*ends) for ends in pairwise(splits_m))
    return Floor(between_ms(0.0, road.length_m), sectors_ms)


def _is_pushed(track: Track, corridor: Corridor, corner: Corner) -> bool:
    """A speed band or a slope can turn a car too, so nothing is claimed of a corner with one."""
    scale = survey(track).scale
    from_m, to_m = corridor.along_m[[corner.first, corner.last]] / scale
    return any(p.from_m < to_m and from_m < p.to_m for p in (*track.speed_bands, *track.ramps))


class _Lap:
    """Steps run from each station to the next."""

    def __init__(self, corridor: Corridor, limits: Limits, corners: list[Corner]) -> None:
        self._corners = corners
        self._steps_m = corridor.shortest_steps_m()
        self._reached_m = np.append(0.0, np.cumsum(self._steps_m))
        slowest_mps = np.array([limits.speed_at_mps(c.curvature_per_m) for c in corners])
        self._gaining_mps, self._braking_mps = _envelopes_mps(slowest_mps, limits)
        self._fastest_mps = np.full(len(self._steps_m), limits.top_mps)
        for index, corner in enumerate(corners):
            anywhere_mps = self._caps_mps(index, np.array([corner.first, corner.last]), slice(None))
            self._fastest_mps = np.minimum(self._fastest_mps, anywhere_mps[0])

    def least_time_s(self, counted: np.ndarray) -> float:
        """The least time in the counted steps, over every choice of each corner's slowest point.

        The road from one corner's middle to the next is held to those two corners' choices, so
        the best choices follow from one pass along the lap.
        """
        middles = [(corner.first + corner.last) // 2 for corner in self._corners]
        best_s = np.zeros(1)
        for after, (start, end) in enumerate(pairwise([0, *middles, len(self._steps_m)])):
            steps = slice(start, end)
            behind_mps, ahead_mps = (self._choices_mps(c, steps) for c in (after - 1, after))
            speed_mps = np.minimum(behind_mps[:, None], ahead_mps)
            time_s = ((self._steps_m * counted)[steps] / speed_mps).sum(axis=2)
            best_s = (best_s[:, None] + time_s).min(axis=0)
        return float(best_s.min())

    def _choices_mps(self, index: int, steps: slice) -> Column:
        if not 0 <= index < len(self._corners):
            return self._fastest_mps[None, steps]
        corner = self._corners[index]
        cuts = np.unique(np.linspace(corner.first, corner.last, _PARTS + 1).round().astype(np.intp))
        caps_mps: Column = np.minimum(self._caps_mps(index, cuts, steps), self._fastest_mps[steps])
        return caps_mps

    def _caps_mps(self, index: int, cuts: np.ndarray, steps: slice) -> Column:
        """The most speed in each step, if the corner's slowest point is between each two cuts."""
        since_m = self._reached_m[1:][steps] - self._reached_m[cuts[:-1], None]
        until_m = self._reached_m[cuts[1:], None] - self._reached_m[:-1][steps]
        caps_mps: Column = np.maximum(
            self._gaining_mps[_envelope_row(since_m), index],
            self._braking_mps[_envelope_row(until_m), index],
        )
        return caps_mps


def _envelope_row(distance_m: Column) -> np.ndarray:
    rows = np.ceil(distance_m.clip(0.0, _ENVELOPE_M) / _ENVELOPE_STEP_M)
    return np.asarray(rows, dtype=np.intp)


def _envelopes_mps(slowest_mps: Column, limits: Limits) -> tuple[Column, Column]:
    """By distance and corner: the most speed that far after its slowest point, and before it."""
    rows = round(_ENVELOPE_M / _ENVELOPE_STEP_M) + 1
    gaining, braking = np.full((2, rows, len(slowest_mps)), MAX_SPEED_MPS**2)
    gaining[0] = braking[0] = by_grip = slowest_mps**2 + 2 * limits.pushed_j_per_kg
    by_power = by_grip
    for row in range(1, rows - 1):
        # Each rate is taken at whichever end of the step makes it larger.
        by_power = by_power + 2 * _ENVELOPE_STEP_M * limits.powering_mps2(np.sqrt(by_power)).clip(0)
        most = by_power + 2 * limits.stored_j_per_kg
        by_grip = by_grip + 2 * _ENVELOPE_STEP_M * limits.turning_mps2(np.sqrt(most))
        gaining[row] = by_grip = np.minimum(by_grip, most)
        earlier = braking[row - 1]
        generous = earlier + 4 * _ENVELOPE_STEP_M * limits.slowing_mps2(np.sqrt(earlier))
        slowing = 2 * _ENVELOPE_STEP_M * limits.slowing_mps2(np.sqrt(generous))
        braking[row] = np.minimum(earlier + slowing, MAX_SPEED_MPS**2)
    return np.sqrt(gaining), np.sqrt(braking)
