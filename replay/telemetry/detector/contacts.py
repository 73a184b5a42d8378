"""Measures contacts in fine positions: two boxes meet, and the speed between them jumps.

Neither is enough alone. Cars race within centimetres of each other, and ghosts pass through.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from racereferee.domain.race.recorded import Accuracy
from racereferee.replay.telemetry.course import Column, Path
from racereferee.replay.telemetry.detector.series import between, norm, unit
from racereferee.replay.telemetry.detector.traffic import STEP_MS, Traffic
from racereferee.replay.telemetry.recording import Recording, Whole

_JUMP_MPS = 1.0
"""The least jump that is a contact. Brakes and steering can make a smaller one."""
_NOISE_MULTIPLE = 2.7
_CLOSING_MPS = 1.0
_CLEARLY_CLOSING_MPS = 1.25
_CLEARLY_APART_M = 0.1
"""Slower or further apart than these, a contact is at most possible."""
_JUMP_PER_M = 4.0
"""Boxes that seem to stay apart need this much more of a jump."""
_MEETING_SHARE = 0.7
"""Boxes of a known size and heading that are seen to meet need only this much of the jump."""
_FURTHEST_M = 0.5
_THROUGH_M = 0.5
_THROUGH_JUMP_MPS = 2.5
"""Boxes that overlap so deeply are ghosts, unless the jump is this hard."""
_POSSIBLE, _ALMOST = 0.7, 0.99
"""With these shares of the jump that proves a contact, one is possible."""
_LEAST_SHARE = 0.12
"""A hard jump that one car has almost none of came from something else, such as a wall."""
_PLAIN_PROOF, _CROWD_M = 1.5, 12
_ONE_TOUCH_MS = 1500
_AT_ONCE = 20_000


class Touch(NamedTuple):
    car: int
    """The one that was behind."""
    other: int
    from_ms: int
    until_ms: int
    closing_mps: float
    proof: float
    """The jump, as a multiple of the least that proves a contact."""
    space_m: float
    overlap_m: float


def find_touches(traffic: Traffic, recording: Recording) -> list[Touch]:
    """Return the contacts between running cars. Those less than `_ONE_TOUCH_MS` apart are one."""
    sized = {car.key for car in recording.cars if car.length_mm and car.width_mm}
    found = [
        touch
        for pair in combinations(range(len(traffic.paths)), 2)
        for touch in _Pair(traffic, *pair, recording.known_source.accuracy, sized).touches()
    ]
    overlapping = sum(one.overlap_m > _THROUGH_M for one in found)
    if not sized and 4 * overlapping > len(found):
        # The usual box is too large for these vehicles, so it does not show which two touched.
        found = [
            one if _plain(one, traffic) else one._replace(proof=min(one.proof, _ALMOST))
            for one in found
        ]
    return sorted((one for one in found if not _explained(one, found)), key=lambda one: one[2:4])


def _plain(touch: Touch, traffic: Traffic) -> bool:
    """Whether a contact needs no boxes: its jump is hard, and no third car is there."""
    steps = traffic.steps(touch.from_ms, touch.until_ms)
    there = (abs(traffic.gaps_m(touch.car, steps)) < _CROWD_M) & traffic.known[:, steps]
    return touch.proof > _PLAIN_PROOF and int(there.any(axis=1).sum()) <= 2


def _explained(touch: Touch, every: list[Touch]) -> bool:
    """Whether a doubtful contact is only one of its cars being hit by a third."""
    return (touch.space_m > _CLEARLY_APART_M or touch.proof < 1.3) and any(
        other.proof > 1.5 * touch.proof
        and len({*touch[:2], *other[:2]}) == 3
        and other.from_ms - 300 <= touch.from_ms <= touch.until_ms <= other.until_ms + 300
        for other in every
    )


class _Box(NamedTuple):
    """A car's outline at some moments."""

    x_m: Column
    y_m: Column
    east: Column
    north: Column
    half_length_m: float
    half_width_m: float

    @classmethod
    def of(cls, path: Path, time_ms: Whole) -> "_Box":
        columns = (path.x_m, path.y_m, path.heading_x, path.heading_y)
        x_m, y_m, east, north = (between(time_ms, path.time_ms, one) for one in columns)
        return cls(x_m, y_m, *unit(east, north), path.length_m / 2, path.width_m / 2)

    def parts(self, x: Column, y: Column) -> tuple[Column, Column]:
        """Return how much of a vector is along the car, and how much is to its left."""
        return x * self.east + y * self.north, y * self.east - x * self.north

    def reach_m(self, x: Column, y: Column) -> Column:
        along, across = self.parts(x, y)
        return self.half_length_m * abs(along) + self.half_width_m * abs(across)

    def point(self, ahead_m: Column, left_m: Column) -> tuple[Column, Column]:
        return (
            self.x_m + ahead_m * self.east - left_m * self.north,
            self.y_m + ahead_m * self.north + left_m * self.east,
        )

    def nearest(self, x_m: Column, y_m: Column) -> tuple[Column, Column]:
        """Return its point that is nearest to a place, as metres ahead and to the left."""
        ahead_m, left_m = self.parts(x_m - self.x_m, y_m - self.y_m)
        return (
            np.clip(ahead_m, -self.half_length_m, self.half_length_m),
            np.clip(left_m, -self.half_width_m, self.half_width_m),
        )


def _clearance(one: _Box, other: _Box) -> tuple[Column, Column, Column]:
    """Return the space between two boxes, and the direction from `one` in which it is widest."""
    east_m, north_m = other.x_m - one.x_m, other.y_m - one.y_m
    widest = np.full((3, *east_m.shape), -np.inf)
    for box in (one, other):
        for x, y in ((box.east, box.north), (-box.north, box.east)):
            apart_m = east_m * x + north_m * y
            space_m = abs(apart_m) - one.reach_m(x, y) - other.reach_m(x, y)
            side = np.where(apart_m < 0, -1, 1)
            widest = np.where(space_m > widest[0], [space_m, side * x, side * y], widest)
    return widest[0], widest[1], widest[2]


class _Fit(NamedTuple):
    """How a point moves along one direction: a steady acceleration, and a jump in its speed."""

    correction_m: Column
    """What its place at that moment lacks, to be on the fitted curve."""
    before_mps: Column
    jump_mps: Column
    doubt_mps: Column
    """The usual error of the jump."""


def _fit(time_s: Column, place_m: Column, error_m: float) -> _Fit:
    """Fit each column by least squares, with the jump at time 0."""

    def dot(one: Column, other: Column) -> Column:
        total: Column = reduce(np.add, one[2:] * other[2:])
        return total

    def shape(value: float, slope: float, values: Column) -> Column:
        """Put a curve's value and slope just before time 0 above it. They are not fitted."""
        return np.vstack([np.full_like(values[:2], [[value], [slope]]), values])

    shapes = [shape(1, 0, np.ones(time_s.shape)), shape(0, 1, time_s), shape(0, 0, time_s * time_s)]
    left, made = shape(0, 0, place_m), list[tuple[Column, Column]]()
    for given in (*shapes, shape(0, -0.5, abs(time_s) / 2)):
        curve = given
        for earlier, size in made:
            curve = curve - earlier * (dot(curve, earlier) / size)
        made.append((curve, size := np.maximum(dot(curve, curve), 1e-12)))
        amount = dot(left, curve) / size
        left = left - curve * amount
    scatter_m = 0.8 * np.sqrt(dot(left, left) / len(time_s))
    return _Fit(-left[0], -left[1], amount, np.maximum(scatter_m, error_m) / np.sqrt(size))


class _Pair:
    def __init__(self, traffic: Traffic, car: int, other: int, accuracy: Accuracy, sized: set[str]):
        self._traffic, self._cars, self._accuracy = traffic, (car, other), accuracy
        self._paths = traffic.paths[car], traffic.paths[other]
        self._sized = all(path.key in sized for path in self._paths)
        self._caution = 1 + 0.25 * (not self._sized) + 0.3 * (not accuracy.heading)
        # More noise needs more samples. Longer than this, and the driving hides the jump.
        reach_s = min(0.25 + 7.5 * accuracy.error_m, 0.5)
        self._reach = max(round(reach_s * accuracy.rate_hz), 4)

    def touches(self) -> Iterator[Touch]:
        time_ms = self._close_moments()
        if not len(time_ms):
            return
        parts = [self._measured(time_ms[at:][:_AT_ONCE]) for at in range(0, len(time_ms), _AT_ONCE)]
        proof, closing_mps, space_m, overlap_m = np.hstack(parts)
        rows = np.flatnonzero(proof >= _POSSIBLE)
        for run in np.split(rows, np.flatnonzero(np.diff(time_ms[rows]) > _ONE_TOUCH_MS) + 1):
            if len(run):
                # The fit feels a hard jump some samples early, so the first peak is the moment.
                opening = run[time_ms[run] <= time_ms[run[0]] + 250]
                first, best = opening[np.argmax(proof[opening])], run[np.argmax(proof[run])]
                from_ms, (car, other) = int(time_ms[first]), self._cars
                behind = (
                    self._traffic.gaps_m(car, self._traffic.steps(from_ms, from_ms), other)[0] > 0
                )
                yield Touch(
                    *((car, other) if behind else (other, car)),
                    *(from_ms, int(time_ms[run[-1]])),
                    *(float(one[best]) for one in (closing_mps, proof, space_m, overlap_m)),
                )

    def _close_moments(self) -> Whole:
        """Return the first car's sample times at which the two boxes are close."""
        traffic, (car, other), (one, two) = self._traffic, self._cars, self._paths
        # By the road, so that a car on a bridge is far from one below it.
        gaps_m = traffic.gaps_m(car, slice(None), other)
        reach_m = one.length_m + two.length_m + np.minimum(abs(np.diff(gaps_m, append=0)), 40)
        near = (abs(gaps_m) < reach_m) & traffic.running[car] & traffic.running[other]
        steps = np.flatnonzero(near[:-1] & traffic.known[car, 1:] & traffic.known[other, 1:])
        first, end = np.searchsorted(one.time_ms, [steps * STEP_MS, (steps + 1) * STEP_MS])
        counts = end - first
        time_ms = one.time_ms[np.repeat(end - np.cumsum(counts), counts) + np.arange(counts.sum())]
        space_m, _, _ = _clearance(_Box.of(one, time_ms), _Box.of(two, time_ms))
        close: Whole = time_ms[space_m < _FURTHEST_M + (0.1 if self._sized else 0.8)]
        return close

    def _measured(self, time_ms: Whole) -> Column:
        """Return rows of the proof, the closing speed, the space and the overlap, by moment."""
        one, two = (_Box.of(path, time_ms) for path in self._paths)
        space_m, x, y = _clearance(one, two)
        far = two.nearest((one.x_m + two.x_m) / 2, (one.y_m + two.y_m) / 2)
        for _ in range(3):
            near = one.nearest(*two.point(*far))
            far = two.nearest(*one.point(*near))
        first = self._moving(self._paths[0], time_ms, near, -x, -y)
        second = self._moving(self._paths[1], time_ms, far, x, y)
        space_m = space_m + first.correction_m + second.correction_m
        jump_mps = first.jump_mps + second.jump_mps
        closing_mps = -first.before_mps - second.before_mps
        if not self._accuracy.heading:
            # Two centres also move against each other as the pair goes round a bend.
            closing_mps = np.clip(closing_mps, 0.7 * jump_mps, 1.5 * jump_mps)
        # How wrong the space can be: a box's size may be a guess, and so may its heading.
        slack_m = (not self._sized) * (0.15 + 0.6 * abs(one.parts(x, y)[0]))
        slack_m = slack_m + 1.5 * self._accuracy.error_m + 0.1 * (not self._accuracy.heading)
        apart_m = np.maximum(space_m - slack_m, 0)
        doubt_mps = norm(first.doubt_mps, second.doubt_mps)
        needed_mps = np.maximum(_NOISE_MULTIPLE * doubt_mps, _JUMP_MPS) * self._caution
        needed_mps += _JUMP_PER_M * apart_m
        if self._sized and self._accuracy.heading:
            needed_mps *= np.where(space_m < self._accuracy.error_m, _MEETING_SHARE, 1)
        deepest_m = self._deepest_m(time_ms)
        through = deepest_m > _THROUGH_M + slack_m
        needed_mps = np.where(through, np.maximum(needed_mps, _THROUGH_JUMP_MPS), needed_mps)
        shared = np.minimum(first.jump_mps, second.jump_mps) > _LEAST_SHARE * jump_mps - doubt_mps
        fits = shared & (closing_mps > _CLOSING_MPS) & (apart_m < _FURTHEST_M)
        proof = jump_mps / needed_mps * fits
        clear = (closing_mps > _CLEARLY_CLOSING_MPS) & (apart_m < _CLEARLY_APART_M)
        clear &= proof >= self._caution
        return np.array(
            [np.where(clear, proof, np.minimum(proof, _ALMOST)), closing_mps, apart_m, deepest_m]
        )

    def _deepest_m(self, time_ms: Whole) -> Column:
        """Return how deeply the boxes overlap, at each moment or soon before or after it."""
        around_ms = time_ms + np.array([[-400], [0], [400]])
        one, two = (_Box.of(path, around_ms) for path in self._paths)
        deepest_m: Column = -_clearance(one, two)[0].min(axis=0)
        return deepest_m

    def _moving(
        self, path: Path, time_ms: Whole, point: tuple[Column, Column], x: Column, y: Column
    ) -> _Fit:
        """Fit how a point of a car moves in one direction, around each moment."""
        if not self._accuracy.heading:
            point = 0 * x, 0 * y
        rows = np.searchsorted(path.time_ms, time_ms)
        rows = np.clip(
            rows + np.arange(-self._reach, self._reach + 1)[:, None], 0, len(path.time_ms) - 1
        )
        box = _Box(path.x_m[rows], path.y_m[rows], path.heading_x[rows], path.heading_y[rows], 0, 0)
        east_m, north_m = box.point(*point)
        now_x_m, now_y_m = _Box.of(path, time_ms).point(*point)
        place_m = (east_m - now_x_m) * x + (north_m - now_y_m) * y
        fit = _fit((path.time_ms[rows] - time_ms) / 1000, place_m, self._accuracy.error_m)
        return fit._replace(jump_mps=fit.jump_mps * ~path.after_gap[rows].any(axis=0))
