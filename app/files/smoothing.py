"""Turns a line traced on a map into one a car can drive. Points are complex: east + north·j."""

import cmath
import math
from itertools import pairwise

SPACING_M = 5.0
MIN_RADIUS_M = 9.0
_MAX_CORNER_CUT_M = 1.5
_ARC_PIECES = 8
_SMOOTHING_PASSES = 6
_MAX_OPENING_ROUNDS = 40
_SWEEPS_PER_ROUND = 25

Line = list[complex]


def length_m(line: Line, *, closed: bool) -> float:
    return math.fsum(abs(end - start) for start, end in pairwise(line + line[:closed]))


def drivable(line: Line, *, closed: bool) -> Line:
    """Return `line` smooth and evenly spaced, with no corner tighter than `MIN_RADIUS_M`."""
    line = _evenly_spaced(_with_rounded_corners(line, closed), closed)
    for _ in range(_SMOOTHING_PASSES):
        # Taubin's pair of steps: the second gives back the length that the first takes.
        line = _relaxed(_relaxed(line, closed, 0.5), closed, -0.52)
    for _ in range(_MAX_OPENING_ROUNDS):
        line = _evenly_spaced(line, closed)
        if not _open_tight_corners(line, closed):
            break
    return line


def _corners(line: Line, closed: bool) -> range:
    return range(len(line)) if closed else range(1, len(line) - 1)


def _neighbours(line: Line, at: int) -> tuple[complex, complex]:
    return line[at - 1], line[(at + 1) % len(line)]


def _turn_rad(line: Line, at: int) -> float:
    before, after = _neighbours(line, at)
    return abs(cmath.phase((after - line[at]) * (line[at] - before).conjugate()))


def _with_rounded_corners(line: Line, closed: bool) -> Line:
    """Turn each corner into an arc. Two corners share a leg by how far each turns."""
    turns = [0.0] * len(line)
    for at in _corners(line, closed):
        turns[at] = _turn_rad(line, at)
    rounded: Line = []
    for at, (corner, turn) in enumerate(zip(line, turns, strict=True)):
        if not turn:
            rounded.append(corner)
            continue
        before, after = _neighbours(line, at)
        reach_m = min(
            abs(corner - before) * turn / (turn + turns[at - 1]),
            abs(after - corner) * turn / (turn + turns[(at + 1) % len(line)]),
            2 * _MAX_CORNER_CUT_M / math.sin(turn / 2),
        )
        entry = reach_m * (before - corner) / abs(before - corner)
        leave = reach_m * (after - corner) / abs(after - corner)
        shares = [piece / _ARC_PIECES for piece in range(_ARC_PIECES + 1)]
        rounded += [corner + entry * (1 - share) ** 2 + leave * share**2 for share in shares]
    # The start line stays at the first point, which is now the middle of an arc.
    start = _ARC_PIECES // 2 if turns[0] else 0
    return rounded[start:] + rounded[:start]


def _evenly_spaced(line: Line, closed: bool) -> Line:
    total_m = length_m(line, closed=closed)
    legs = max(round(total_m / SPACING_M), 3)
    spaced, next_m = [line[0]], total_m / legs
    for start, end in pairwise(line + line[:closed]):
        leg_m = abs(end - start)
        while next_m < leg_m and len(spaced) < legs:
            spaced.append(start + (end - start) * next_m / leg_m)
            next_m += total_m / legs
        next_m -= leg_m
    return spaced if closed else [*spaced, line[-1]]


def _relaxed(line: Line, closed: bool, share: float) -> Line:
    relaxed = list(line)
    for at in _corners(line, closed):
        relaxed[at] += share * (sum(_neighbours(line, at)) / 2 - line[at])
    return relaxed


def _open_tight_corners(line: Line, closed: bool) -> bool:
    """Spread each tight corner over its neighbours. Return False if there was none."""
    corners = _corners(line, closed)
    tight = {at for at in corners if _radius_m(line, at) < MIN_RADIUS_M}
    nearby = sorted({(at + step) % len(line) for at in tight for step in range(-3, 4)})
    for _ in range(_SWEEPS_PER_ROUND):
        for at in nearby:
            # Aims a little wide, because spacing the points again tightens a corner.
            excess = 1 - _radius_m(line, at) / (1.04 * MIN_RADIUS_M)
            if at in corners and excess > 0:
                # The neighbours move outward, so a hairpin widens where smoothing would shorten it.
                pull = excess * (sum(_neighbours(line, at)) / 2 - line[at]) / 3
                line[at] += pull
                line[at - 1] -= pull / 2
                line[(at + 1) % len(line)] -= pull / 2
    return bool(tight)


def _radius_m(line: Line, at: int) -> float:
    before, after = _neighbours(line, at)
    turn = _turn_rad(line, at)
    return (abs(line[at] - before) + abs(after - line[at])) / 2 / turn if turn else math.inf
