"""The least time along a line on which each of some stretches holds a slow point."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from racereferee.physics.floor.limits import MAX_SPEED_MPS, Limits
from racereferee.physics.road import Column

_CELLS_PER_BLOCK = 8
"""A cell is about a metre. All stretches are measured in blocks, and chosen ones in cells."""
_BLOCKS_FELT = 96
_CELLS_PER_PART = 2
"""A chosen stretch is cut into parts, and its slow point tried in each."""
_SPEEDS_MPS = np.geomspace(0.1, MAX_SPEED_MPS, 1500)
_SQUARES = _SPEEDS_MPS**2
_LEAST_MPS2 = 1e-6


class Envelopes:
    """The most speed that a car can have some way before or after a slow point."""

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


class Stretches(NamedTuple):
    from_m: Column
    to_m: Column
    slow_mps: Column


def least_time_s(length_m: float, stretches: Stretches, limits: Limits) -> float:
    """Return a lower bound on the time to drive a line with a slow point in each stretch.

    Between the middles of two chosen stretches, only their two slow points limit the speed. So one
    pass along the line finds the best place for every slow point.
    """
    blocks, envelopes = 1 + int(length_m / _CELLS_PER_BLOCK), Envelopes(limits)
    block_m = length_m / blocks
    cell_m = block_m / _CELLS_PER_BLOCK
    block_pace, costs_s = _survey(
        stretches, envelopes, np.full(blocks, 1 / limits.top_mps), block_m
    )
    least_pace = block_pace.repeat(_CELLS_PER_BLOCK).astype(np.float32)
    chosen = _costliest_apart(stretches, costs_s)
    middles_m = (stretches.from_m + stretches.to_m)[chosen].clip(0, 2 * length_m) / 2
    ends = [0, *(middles_m / cell_m).astype(np.intp).tolist(), len(least_pace)]

    def paces(order: int, start: int, end: int) -> np.ndarray:
        """Return the least paces, with a row for each part that the slow point may be in."""
        if not 0 <= order < len(chosen):
            return least_pace[None, start:end]
        from_m, to_m, slow_mps = (column[chosen[order]] for column in stretches)
        first = int(from_m // cell_m)
        shift = int((to_m / cell_m - first) // _CELLS_PER_PART) * _CELLS_PER_PART
        past = np.arange(start - first - shift, end - first, dtype=np.float64)
        pace = envelopes.pace_s_per_m(
            slow_mps, (past + 1) * cell_m, (_CELLS_PER_PART - past) * cell_m
        ).astype(np.float32)
        by_part = sliding_window_view(pace, end - start)[::-_CELLS_PER_PART]
        return np.asarray(np.maximum(by_part, least_pace[start:end]))

    best_s = np.zeros(1)
    for after, (start, end) in enumerate(pairwise(ends)):
        behind, ahead = paces(after - 1, start, end), paces(after, start, end)
        times_s = cell_m * np.array([np.maximum(one, ahead).sum(axis=1) for one in behind])
        best_s = (best_s[:, None] + times_s).min(axis=0)
    return float(best_s.min())


def _survey(
    stretches: Stretches, envelopes: Envelopes, at_top_speed: Column, block_m: float
) -> tuple[Column, Column]:
    """Return each block's least pace, and an estimate of the time that each stretch adds.

    The paces hold wherever the slow points are. The estimate fixes a slow point in one place.
    """
    from_m, to_m, slow_mps = (column[:, None] for column in stretches)
    felt = ((from_m + to_m) / 2 // block_m).astype(np.intp) + np.arange(-_BLOCKS_FELT, _BLOCKS_FELT)
    blocks = felt.clip(0, len(at_top_speed) - 1)

    def pace(first_m: Column, last_m: Column) -> Column:
        start_m = blocks * block_m
        return envelopes.pace_s_per_m(slow_mps, start_m + block_m - first_m, last_m - start_m)

    least_pace = at_top_speed.copy()
    np.maximum.at(least_pace, blocks.ravel(), pace(from_m, to_m).ravel())
    added = [
        ((pace(at_m, at_m) - least_pace[blocks]).clip(0.0) * (felt == blocks)).sum(axis=1)
        for at_m in (from_m, to_m)
    ]
    return least_pace, block_m * np.minimum(*added)


def _costliest_apart(stretches: Stretches, costs_s: Column) -> list[int]:
    """Choose the costliest stretches that do not overlap. Any choice gives a valid bound."""
    order = np.argsort(stretches.to_m, kind="stable").tolist()
    ends_m = stretches.to_m[order].tolist()
    best: list[tuple[float, list[int]]] = [(0.0, [])]
    for count, index in enumerate(order):
        cost_s, before = best[bisect_right(ends_m, stretches.from_m[index], hi=count)]
        cost_s += costs_s[index]
        best.append((cost_s, [*before, index]) if cost_s > best[-1][0] else best[-1])
    return best[-1][1]
