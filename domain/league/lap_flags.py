"""Flags from lap times alone, compared with a league's limits, the field and a driver's laps."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import attrs

from racereferee.domain.league.flags import Flag, FlagKind
from racereferee.domain.race.events import LapCompleted
from racereferee.domain.race.state import Car
from racereferee.domain.setup.track import Track
from racereferee.domain.times import clock
from racereferee.domain.validation import within

_OVERHANG_M = 3.0
"""How far a car's centre can be beyond the edge with some of the car still on the track."""
_AHEAD_OF_MIDFIELD = 0.03
_CATCHING_UP_MS = 5000
"""Laps driven before the start are all timed within this long of it."""


class Margins(NamedTuple):
    """How much quicker a time must be to look wrong, and how many other times that needs."""

    over_field: float
    fewest_rivals: int
    over_own: float
    fewest_own: int


RACE_MARGINS = Margins(over_field=0.06, fewest_rivals=3, over_own=0.07, fewest_own=5)
BOARD_MARGINS = Margins(over_field=0.10, fewest_rivals=10, over_own=0.15, fewest_own=5)
"""These are wider, because a board's entrants have any skill and improve quickly."""


@attrs.frozen(kw_only=True)
class LeagueLimits:
    """A league's limits on laps driven in another game. 0 sets no limit."""

    minimum_lap_s: float = within(0, 36_000, 0.0)
    top_speed_kmh: float = within(0, 2000, 0.0)
    track: Track | None = None
    """The top speed is applied only with a track."""


def had_head_start(lap: LapCompleted, jumped_start: bool) -> bool:
    """Return whether part of the lap may have been driven before the clock started."""
    return jumped_start and lap.elapsed_ms - lap.lap_ms < _CATCHING_UP_MS


def why_implausible(
    time_ms: int, own_ms: Sequence[int], rivals_ms: Sequence[int], margins: Margins
) -> str | None:
    """Say why a time is implausible, given its driver's other times and each rival's best."""
    if len(rivals_ms) >= margins.fewest_rivals and _gain(time_ms, rivals_ms) > margins.over_field:
        return _quicker(time_ms, rivals_ms, "anyone else's best")
    # Coming up to the field's pace, as on a drying track, is no surprise.
    ahead = not rivals_ms or time_ms < (1 - _AHEAD_OF_MIDFIELD) * median(rivals_ms)
    if ahead and len(own_ms) >= margins.fewest_own and _gain(time_ms, own_ms) > margins.over_own:
        return _quicker(time_ms, own_ms, "the driver's next best")
    return None


def imported_lap_flags(cars: Sequence[Car], limits: LeagueLimits) -> Iterator[Flag]:
    """Yield at most one flag for each car. Laps that the stewards deleted are ignored."""
    laps = [sorted(car.timed_laps, key=lambda lap: lap.lap_ms) for car in cars]
    valid = [[lap for lap in own if lap.valid] for own in laps]
    shortest_m = shortest_lap_m(limits.track) if limits.track and limits.top_speed_kmh else 0.0
    for car, own, counted in zip(cars, laps, valid, strict=True):
        flag = _against_limits(own, limits, shortest_m)
        if flag is None and counted:
            rivals_ms = [
                theirs[0].lap_ms
                for rival, theirs in zip(cars, valid, strict=True)
                if theirs and rival is not car and rival.car_class == car.car_class
            ]
            best, others_ms = counted[0], [lap.lap_ms for lap in counted[1:]]
            if why := why_implausible(best.lap_ms, others_ms, rivals_ms, RACE_MARGINS):
                flag = Flag(FlagKind.IMPLAUSIBLE_TIME, f"lap {best.lap}: {why}")
        if flag:
            yield attrs.evolve(flag, driver=car.driver)


def shortest_lap_m(track: Track) -> float:
    """Return a lower bound on a lap: the centre line, less the most that each bend saves."""
    path = track.path + track.points[1:2] if track.closed else track.path
    headings = [math.atan2(b.y_m - a.y_m, b.x_m - a.x_m) for a, b in pairwise(path)]
    saved_m = 0.0
    for point, (before, after) in zip(path[1:], pairwise(headings), strict=False):
        turn = math.remainder(after - before, math.tau)
        inside_m = (point.left_m if turn > 0 else point.right_m) + _OVERHANG_M
        saved_m += 2 * inside_m * math.tan(abs(turn) / 2)
    return max(track.length_m - saved_m, 0.0)


def _against_limits(
    laps: Sequence[LapCompleted], limits: LeagueLimits, shortest_m: float
) -> Flag | None:
    """Flag a lap that beats the limits. It is proof only if it was surely a whole lap."""
    warnings = []
    for lap in laps:
        took, whole = f"lap {lap.lap} took {clock(lap.lap_ms)}", lap.valid and not lap.pit_lane
        if lap.lap_ms < round(limits.minimum_lap_s * 1000):
            minimum = clock(round(limits.minimum_lap_s * 1000))
            detail = f"{took}, under the league's minimum of {minimum}"
        elif (mean_kmh := 3600 * shortest_m / lap.lap_ms) > limits.top_speed_kmh:
            detail = (
                f"{took}, which needs a mean of at least {mean_kmh:.1f} km/h; "
                f"the league's top speed is {limits.top_speed_kmh:g}"
            )
            whole = whole and lap.lap > 1  # The grid can stand beyond the timing line.
        else:
            break
        if whole:
            return Flag(FlagKind.IMPOSSIBLE_TIME, detail)
        warnings.append(Flag(FlagKind.IMPLAUSIBLE_TIME, f"{detail}, but it may not be a whole lap"))
    return next(iter(warnings), None)


def _gain(time_ms: int, others_ms: Sequence[int]) -> float:
    return 1 - time_ms / min(others_ms)


def _quicker(time_ms: int, others_ms: Sequence[int], whose: str) -> str:
    gain = _gain(time_ms, others_ms)
    return f"{clock(time_ms)} is {gain:.1%} quicker than {whose}, {clock(min(others_ms))}"
