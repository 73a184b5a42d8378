"""How far each cross-section is from the first, by the shortest way between the edges."""

from collections import deque
from typing import NamedTuple

import numpy as np

from racereferee.physics.floor.corridor import Corridor
from racereferee.physics.road import Column

_FAR_BEHIND_M = 1e7
"""From a point this far back, every place on the first cross-section is equally far."""


class _Peg(NamedTuple):
    """A point on an edge, and the string that is pulled taut to it."""

    at: complex
    distance_m: float
    arriving: complex


def distances_m(corridor: Corridor) -> tuple[Column, Column]:
    """For each station, at most the distance of its nearest place, and that of its furthest."""
    left, right = (np.array(pegs) for pegs in _pegs(corridor))
    left_m, right_m = left[:, 1].real, right[:, 1].real
    across = corridor.left - corridor.right
    width_m = np.abs(across)
    # The distance is convex across the road, so it lies above its tangents at the two edges.
    right_fall = -(right[:, 2] * across.conj()).real / width_m
    left_fall = (left[:, 2] * across.conj()).real / width_m
    dips = (right_fall > 0) & (left_fall > 0)
    meet_m = (right_m - left_m + left_fall * width_m) / np.where(dips, left_fall + right_fall, 1.0)
    nearest_m = np.where(dips, right_m - right_fall * meet_m, np.minimum(left_m, right_m))
    return nearest_m, np.maximum(left_m, right_m)


def _pegs(corridor: Corridor) -> tuple[list[_Peg], list[_Peg]]:
    """The funnel algorithm. The strings to the two edges part at the first peg of both chains."""
    onward = complex(corridor.tangent[0])
    source = _Peg(complex(corridor.left[0]) - _FAR_BEHIND_M * onward, -_FAR_BEHIND_M, onward)
    chains = {1: deque([source]), -1: deque([source])}
    pegs: dict[int, list[_Peg]] = {1: [], -1: []}
    for section in zip(corridor.left.tolist(), corridor.right.tolist(), strict=True):
        for side, point in zip((1, -1), section, strict=True):
            own, other = chains[side], chains[-side]
            while len(own) > 1 and side * _leftward(own[-1], point) <= 0:
                own.pop()
            while len(own) == 1 < len(other) and side * _leftward(other[1], point) < 0:
                other.popleft()
                own[0] = other[0]
            leg = point - own[-1].at
            own.append(_Peg(point, own[-1].distance_m + abs(leg), leg / (abs(leg) or 1.0)))
            pegs[side].append(own[-1])
    return pegs[1], pegs[-1]


def _leftward(peg: _Peg, point: complex) -> float:
    return ((point - peg.at) * peg.arriving.conjugate()).imag
