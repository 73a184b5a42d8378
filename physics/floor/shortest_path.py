"""How far each cross-section is from the first, by the shortest way between the edges."""

from collections import deque
from typing import NamedTuple

import numpy as np

from racereferee.physics.floor.corridor import Corridor
from racereferee.physics.road import Column

_FAR_BEHIND_M = 1e7
"""From a point this far back, every place on the first cross-section is equally far."""


class _Vertex(NamedTuple):
    """A point on an edge, with the length and last direction of the shortest path to it."""

    at: complex
    distance_m: float
    arriving: complex


def distances_m(corridor: Corridor) -> tuple[Column, Column]:
    """Return, for each station, a lower bound on its nearest place's distance, and its furthest."""
    left, right = (np.array(vertices) for vertices in _vertices(corridor))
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


def _vertices(corridor: Corridor) -> tuple[list[_Vertex], list[_Vertex]]:
    """Return the shortest path's end at each left and right edge point, by the funnel algorithm."""
    onward = complex(corridor.tangent[0])
    source = _Vertex(complex(corridor.left[0]) - _FAR_BEHIND_M * onward, -_FAR_BEHIND_M, onward)
    chains = {1: deque([source]), -1: deque([source])}
    vertices: dict[int, list[_Vertex]] = {1: [], -1: []}
    for section in zip(corridor.left.tolist(), corridor.right.tolist(), strict=True):
        for side, point in zip((1, -1), section, strict=True):
            own, other = chains[side], chains[-side]
            while len(own) > 1 and side * _leftward(own[-1], point) <= 0:
                own.pop()
            while len(own) == 1 < len(other) and side * _leftward(other[1], point) < 0:
                other.popleft()
                own[0] = other[0]
            leg = point - own[-1].at
            own.append(_Vertex(point, own[-1].distance_m + abs(leg), leg / (abs(leg) or 1.0)))
            vertices[side].append(own[-1])
    return vertices[1], vertices[-1]


def _leftward(vertex: _Vertex, point: complex) -> float:
    return ((point - vertex.at) * vertex.arriving.conjugate()).imag
