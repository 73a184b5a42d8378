"""The most speed that a car can have some way before or after a slow point."""

import numpy as np

from racereferee.physics.floor.limits import MAX_SPEED_MPS, Limits
from racereferee.physics.road import Column

_SPEEDS_MPS = np.geomspace(0.1, MAX_SPEED_MPS, 1500)
_SQUARES = _SPEEDS_MPS**2
_LEAST_MPS2 = 1e-6


class Envelopes:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # Each rate is taken at whichever end of a step in speed makes it larger.
        self._by_power_m = _run_up_m(limits.powering_mps2(_SPEEDS_MPS[:-1]))
        self._by_grip_m = _run_up_m(limits.turning_mps2(_SPEEDS_MPS[1:]))
        self._by_braking_m = _run_up_m(limits.slowing_mps2(_SPEEDS_MPS[1:]))

    def pace_s_per_m(self, slow_mps: Column, since_m: Column, until_m: Column) -> Column:
        """Return the least pace within `since_m` after a slow point, or `until_m` before it."""
        own, pushed = slow_mps * slow_mps, 2 * self._limits.pushed_j_per_kg
        by_power = _along(self._by_power_m, own, since_m) + 2 * self._limits.stored_j_per_kg
        after = np.minimum(by_power + pushed, _along(self._by_grip_m, own + pushed, since_m))
        before = _along(self._by_braking_m, own + pushed, until_m)
        return np.asarray(np.maximum(after, before).clip(max=self._limits.top_mps**2) ** -0.5)


def _run_up_m(rates_mps2: Column) -> Column:
    return np.append(0.0, np.cumsum(np.diff(_SQUARES) / 2 / rates_mps2.clip(_LEAST_MPS2)))


def _along(run_up_m: Column, square: Column, further_m: Column) -> Column:
    start_m = np.interp(square, _SQUARES, run_up_m)
    return np.asarray(np.interp(start_m + further_m.clip(0.0), run_up_m, _SQUARES))
