"""The order and the gaps at the line, from lap times alone. Nothing is estimated."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.state import Race, Status
from racereferee.domain.times import clock
from racereferee.projections.analysis.tower import Line, TowerView, laps_down, signed

_MOST_LINES = 200_000
"""Past this many lines in all, crossings that are close together are shown as one."""


class Crossing(NamedTuple):
    elapsed_ms: int
    car: int
    lap: int
    position: int
    """The place among the cars that completed this lap."""
    gap_ms: int
    """The gap to the first of them."""


def frame_at(elapsed_ms: int) -> int:
    return -(-elapsed_ms * FRAMES_PER_SECOND // 1000)


def crossings(race: Race) -> list[Crossing]:
    """Return the crossings in time order: none if laps have no end times, or best laps decide."""
    ends = sorted(
        (lap.elapsed_ms, index, lap.lap)
        for index, car in enumerate(race.cars)
        for lap in car.laps
        if lap.elapsed_ms
    )
    most_laps = max((len(car.laps) for car in race.cars), default=0)
    only_totals = most_laps > 1 and all(lap == len(race.cars[car].laps) for _, car, lap in ends)
    if only_totals or race.mode.basis.by_best_lap:
        return []
    found, by_lap = [], defaultdict[int, list[int]](list)
    for elapsed_ms, car, lap in ends:
        (times := by_lap[lap]).append(elapsed_ms)
        found.append(Crossing(elapsed_ms, car, lap, len(times), elapsed_ms - times[0]))
    return found


def views_at_the_line(race: Race, crossed: list[Crossing]) -> Iterator[TowerView]:
    """Yield the tower at each crossing. A car has no place until it first crosses the line."""
    latest: dict[int, Crossing] = {}
    gaps: dict[int, tuple[str, str]] = {}
    last_over: dict[int, Crossing] = {}
    by_name = sorted(range(len(race.cars)), key=lambda car: race.cars[car].driver)

    def lines() -> list[Line]:
        placed = sorted(latest.values(), key=lambda one: (-one.lap, one.elapsed_ms))
        return [
            Line(one.car, place, *(gaps[one.car] if place > 1 else leads), _state(race, one), "")
            for place, one in enumerate(placed, start=1)
        ] + [Line(car, None, "", "", "", "") for car in by_name if car not in latest]

    leads, leaders_lap = ("Leader", "Leader"), 0
    stride = len(crossed) * len(race.cars) // _MOST_LINES + 1
    yield 0, lines()
    for count, one in enumerate(crossed):
        leaders_lap, ahead = max(leaders_lap, one.lap), last_over.get(one.lap, one)
        gap = laps_down(leaders_lap - one.lap) if leaders_lap > one.lap else signed(one.gap_ms)
        laps_behind = latest[ahead.car].lap - one.lap if ahead is not one else 0
        interval = laps_down(laps_behind) if laps_behind else signed(one.gap_ms - ahead.gap_ms)
        latest[one.car], last_over[one.lap], gaps[one.car] = one, one, (gap, interval)
        if count % stride == 0:
            yield frame_at(one.elapsed_ms), lines()


def views_by_best_lap(race: Race) -> Iterator[TowerView]:
    """Yield the tower of a recorded session that best laps decide, each time that one improves."""
    best_ms: dict[int, int] = {}

    def lines() -> list[Line]:
        placed = sorted(best_ms, key=best_ms.__getitem__)
        times = [best_ms[car] for car in placed]
        shown = [
            Line(car, place + 1, signed(ms - times[0]), signed(ms - times[place - 1]), "", "")
            if place
            else Line(car, 1, clock(ms), clock(ms), "", "")
            for place, (car, ms) in enumerate(zip(placed, times, strict=True))
        ]
        waiting = (car for car in range(len(race.cars)) if car not in best_ms)
        return shown + [Line(car, None, "", "", "", "") for car in waiting]

    yield 0, lines()
    laps = (lap for car in race.cars for lap in car.timed_laps if lap.frame and lap.valid)
    for lap in sorted(laps, key=lambda lap: lap.frame):
        if lap.lap_ms < best_ms.get(lap.car, lap.lap_ms + 1):
            # Taken out first, so that of two equal times the earlier stays ahead.
            best_ms.pop(lap.car, None)
            best_ms[lap.car] = lap.lap_ms
            yield lap.frame, lines()


def _state(race: Race, crossing: Crossing) -> str:
    car = race.cars[crossing.car]
    if crossing.lap < len(car.laps):
        return ""
    return "flag" if car.status is Status.FINISHED else "out"
