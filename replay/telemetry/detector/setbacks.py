"""What went wrong for one car: it lost time against its usual pace, spun or stopped."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from racereferee.domain.race.recorded import Accuracy, Grade
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.locating import stations_at
from racereferee.replay.telemetry.detector.series import (
    between,
    neighbours,
    norm,
    quantile,
    quantiles_by,
    runs,
    whole,
)
from racereferee.replay.telemetry.detector.traffic import STEP_MS, Traffic
from racereferee.replay.telemetry.recording import Whole

_CELL_M = 25
"""The road is timed in cells of about this length."""
_USUAL_SHARE = 0.4
"""A usual time is a little better than the median, since slow laps are common and fast ones not."""
_ALLOWED = 0.1
"""A cell can take this much more than its usual time, and be ordinary driving."""
_LEAST_LOSS_MS = 700
_MARGIN_CELLS = 6
_PACE_STEPS = 40
_NEUTRAL_PACE = 1.3
"""When most of the field needs this multiple of its usual time, nobody is racing."""
_SECOND = 1000 // STEP_MS
_STAND_STEPS = 2 * _SECOND
_STANDING_M = 1.5
_ONE_SETBACK_MS = 4000
_DAMAGE_MS = 3000
_LIMPING_MS = 15_000
"""A car that has lost `_DAMAGE_MS`, and is slow again this soon, still has the same trouble."""
_LIMPING_HOME_MS = 60_000
_SAME_TIME_MS = 40_000
_FEWEST_ALIKE = 5
"""If most of so many cars are slow at one place and time, it is the track: rain, or a flag."""


class Setback(NamedTuple):
    car: int
    from_ms: int
    until_ms: int
    lost_ms: int = 0
    spun_ms: int | None = None
    stopped_ms: int | None = None
    for_good: bool = False
    """Whether it ended the car's race."""

    @property
    def upset(self) -> bool:
        return self.spun_ms is not None or self.stopped_ms is not None

    def goes_on_in(self, later: "Setback") -> bool:
        limping = self.lost_ms >= _DAMAGE_MS and later.spun_ms is None
        reach_ms = _LIMPING_MS if limping else _ONE_SETBACK_MS
        return later.car == self.car and later.from_ms <= self.until_ms + reach_ms

    def joined(self, later: "Setback") -> "Setback":
        return self._replace(
            until_ms=max(self.until_ms, later.until_ms),
            lost_ms=self.lost_ms + later.lost_ms,
            spun_ms=later.spun_ms if self.spun_ms is None else self.spun_ms,
            stopped_ms=later.stopped_ms if self.stopped_ms is None else self.stopped_ms,
            for_good=self.for_good or later.for_good,
        )


def find_setbacks(traffic: Traffic, accuracy: Accuracy) -> list[Setback]:
    """Return every car's setbacks, in the order that they began."""
    found = [*Pace(traffic).losses(), *_stops(traffic)]
    if accuracy.heading and accuracy.grade is not Grade.LINE:
        found += (spin for car in range(len(traffic.paths)) for spin in _spins(traffic, car))
    joined: list[Setback] = []
    for one in sorted(found, key=lambda one: one[:3]):
        if joined and joined[-1].goes_on_in(one):
            joined[-1] = joined[-1].joined(one)
        else:
            joined.append(one)
    for car, at in {one.car: at for at, one in enumerate(joined)}.items():
        last, out_ms = joined[at], traffic.paths[car].out_ms or 0
        limped_home = last.lost_ms >= _DAMAGE_MS and out_ms <= last.until_ms + _LIMPING_HOME_MS
        if traffic.retired(car) and limped_home:
            joined[at] = last._replace(for_good=True)
    return sorted(joined, key=lambda one: (one.from_ms, one.car))


class _Run(NamedTuple):
    """One car's race, as the cells that it drove through."""

    cells: Whole
    """Counted from the start line, over all laps."""
    entered_ms: Whole
    took_ms: Whole
    clean: Mask
    """Whether it was racing all through the cell, and not about to pit or just out."""


class Pace:
    """How long each car took over each cell, and how long it usually takes."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._lap_cells = max(round(traffic.road.length_m / _CELL_M), 1)
        self._runs = [self._run(car) for car in range(len(traffic.paths))]
        self._shared_ms, _ = self._usual_of(self._runs)
        first_laps = [run._replace(clean=run.cells < self._lap_cells) for run in self._runs]
        self._first_lap_ms, _ = self._usual_of(first_laps, 0.49)
        self._usual_ms = [self._usual(run) for run in self._runs]
        self._slowness = self._field_slowness()

    def _run(self, car: int) -> _Run:
        traffic, cell_m = self._traffic, self._traffic.road.length_m / self._lap_cells
        furthest_m = np.maximum.accumulate(traffic.distance_m[car])
        first = max(int(furthest_m[0] // cell_m) + 1, 0)
        last = int(furthest_m[-1] // cell_m)
        lines = np.arange(first, (last if traffic.road.closed else min(last, self._lap_cells)) + 1)
        reached_ms = whole(between(lines * cell_m, furthest_m, traffic.time_ms))
        steps = reached_ms // STEP_MS
        idle, pitted = (
            np.cumsum(np.append(0, mask)) for mask in (~traffic.racing[car], traffic.in_pits[car])
        )
        before, after = (steps[rows] for rows in neighbours(lines < 0, _MARGIN_CELLS))
        clean = (idle[steps[1:] + 1] == idle[steps[:-1]]) & (
            pitted[after[1:] + 1] == pitted[before[:-1]]
        )
        clean[:_MARGIN_CELLS] = False  # It is still getting away from the grid.
        return _Run(lines[:-1], reached_ms[:-1], np.diff(reached_ms), clean)

    def _usual_of(self, some: list[_Run], share: float = _USUAL_SHARE) -> tuple[Whole, Whole]:
        cells = np.concatenate([run.cells[run.clean] for run in some]) % self._lap_cells
        took_ms = np.concatenate([run.took_ms[run.clean] for run in some])
        return quantiles_by(cells, took_ms, self._lap_cells, share)

    def _usual(self, run: _Run) -> Column:
        """Return its own usual time for each cell, or with few laps the field's, at its pace."""
        at = run.cells % self._lap_cells
        (own_ms, passes), shared_ms = self._usual_of([run]), np.maximum(self._shared_ms[at], 1)
        pace = quantile((run.took_ms / shared_ms)[run.clean], 0.3) if run.clean.any() else 1.0
        usual_ms = np.where(passes[at] >= 3, own_ms[at], shared_ms * pace)
        crowded_ms = self._first_lap_ms[at] * (run.cells < self._lap_cells)
        return np.maximum(usual_ms, np.maximum(crowded_ms * (len(self._runs) > 2), 1))

    def _field_slowness(self) -> Column:
        """Return, for each step, the multiple of their usual time that most cars needed."""
        traffic = self._traffic
        ratios = np.full(traffic.racing.shape, np.inf)
        before, after = neighbours(traffic.time_ms < 0, _PACE_STEPS // 2)
        for car, (run, usual_ms) in enumerate(zip(self._runs, self._usual_ms, strict=True)):
            if len(run.cells):
                due_ms = np.cumsum(whole(usual_ms))
                earned_ms = between(traffic.time_ms, run.entered_ms + run.took_ms, due_ms)
                ratio = (after - before) * STEP_MS / (earned_ms[after] - earned_ms[before] + 1)
                ratios[car] = np.where(traffic.racing[car], ratio, np.inf)
        counts = np.count_nonzero(ratios < np.inf, axis=0)
        middle = np.sort(ratios, axis=0)[np.maximum(counts - 1, 0) // 2, np.arange(len(counts))]
        return np.where(counts > 2, np.maximum(middle, 1), 1)

    def _track_slowness(self) -> list[Column]:
        """Return, for each run's cells, the multiple that most cars needed there at that time."""
        spells = len(self._traffic.time_ms) * STEP_MS // _SAME_TIME_MS + 1
        groups = [
            run.cells % self._lap_cells * spells + run.entered_ms // _SAME_TIME_MS
            for run in self._runs
        ]
        ratios = [
            whole(1000 * run.took_ms / usual_ms)
            for run, usual_ms in zip(self._runs, self._usual_ms, strict=True)
        ]
        clean = np.concatenate([run.clean for run in self._runs])
        group, ratio = (np.concatenate(each)[clean] for each in (groups, ratios))
        most, passes = quantiles_by(group, ratio, self._lap_cells * spells, _USUAL_SHARE)
        return [np.where(passes[own] >= _FEWEST_ALIKE, most[own] / 1000, 1) for own in groups]

    def losses(self) -> Iterator[Setback]:
        paces = zip(self._runs, self._usual_ms, self._track_slowness(), strict=True)
        for car, (run, usual_ms, track_slowness) in enumerate(paces):
            slowness = self._slowness[run.entered_ms // STEP_MS]
            counted = run.clean & (slowness < _NEUTRAL_PACE)
            lost_ms = whole(run.took_ms - usual_ms * np.maximum(slowness, track_slowness)) * counted
            excess_ms = np.where(counted, lost_ms - whole(usual_ms * _ALLOWED), -(10**9))
            losses_ms = lost_ms.tolist()
            for first, end in _stretches(excess_ms):
                # A place that reads wrongly is a loss with a gain beside it.
                around = losses_ms[max(first - _MARGIN_CELLS, 0) : end + _MARGIN_CELLS]
                net_ms = min(sum(losses_ms[first:end]), sum(around))
                if net_ms >= _LEAST_LOSS_MS:
                    until_ms = int(run.entered_ms[end - 1] + run.took_ms[end - 1])
                    onset = first + _onset(excess_ms[first:end])
                    yield Setback(car, int(run.entered_ms[onset]), until_ms, net_ms)


def _stretches(excess_ms: Whole) -> Iterator[tuple[int, int]]:
    """Yield each stretch over which the excess builds up, until it has clearly stopped."""
    totals, end = [0, *np.cumsum(excess_ms).tolist()], 0
    for first in np.flatnonzero(excess_ms > 0).tolist():
        if first >= end:
            end = first + 1
            for at in range(end, len(totals)):
                if at > end + _MARGIN_CELLS or totals[at] <= totals[first]:
                    break
                end = at if totals[at] > totals[end] else end
            yield first, end


def _onset(excess_ms: Whole) -> int:
    """Return the cell by which a loss has truly begun. A little can be lost before it."""
    so_far_ms = np.cumsum(excess_ms)
    return int(np.argmax(so_far_ms >= min(so_far_ms[-1] // 5, 300)))


def _stops(traffic: Traffic) -> Iterator[Setback]:
    """Yield each time that a car which had got away stood on the track, while others raced."""
    before, after = neighbours(traffic.time_ms < 0, _SECOND // 2)
    standing = np.zeros(traffic.racing.shape, bool)
    for car, path in enumerate(traffic.paths):
        gone_m = traffic.distance_m[car, after] - traffic.distance_m[car, before]
        slow = np.flatnonzero(abs(gone_m) < 5 * _STANDING_M)
        ends_ms = traffic.time_ms[np.array([before[slow], after[slow]])]
        x_m, y_m = (between(ends_ms, path.time_ms, one) for one in (path.x_m, path.y_m))
        standing[car, slow] = norm(x_m[1] - x_m[0], y_m[1] - y_m[0]) < _STANDING_M
    stood, raced = (
        np.count_nonzero(m, axis=0) for m in (standing & traffic.racing, traffic.racing)
    )
    all_held = (stood > 2) & (2 * stood > raced)
    for car, distance_m in enumerate(traffic.distance_m):
        for first, end in runs(standing[car] & traffic.known[car] & ~traffic.in_pits[car]):
            later_m = distance_m[end:][traffic.known[car, end:] & ~traffic.in_pits[car, end:]]
            for_good = traffic.retired(car) and not (abs(later_m - distance_m[first]) > 100).any()
            # A feed that has frozen catches up at once.
            frozen = abs(distance_m[end : end + _SECOND] - distance_m[first]).max(initial=0) > 25
            long = for_good or (end - first >= _STAND_STEPS and not frozen)
            away = abs(distance_m[first] - distance_m[0]) > 20
            if long and away and traffic.racing[car, first] and not all_held[first:end].any():
                from_ms, until_ms = first * STEP_MS, (end - 1) * STEP_MS
                slowed_ms = _last_at_speed_ms(distance_m, first)
                yield Setback(car, slowed_ms, until_ms, stopped_ms=from_ms, for_good=for_good)


def _last_at_speed_ms(distance_m: Column, stopped: int) -> int:
    """Return when a car that stopped was last at half of its recent best speed."""
    first = max(stopped - 10 * _SECOND, 0)
    lately_m = distance_m[first : stopped + 1]
    speeds_mps = lately_m[_SECOND:] - lately_m[:-_SECOND]
    fast = np.flatnonzero(2 * speeds_mps > speeds_mps.max(initial=0))
    return (first + int(fast[-1]) if len(fast) else stopped) * STEP_MS


def _spins(traffic: Traffic, car: int) -> Iterator[Setback]:
    """Yield each time that a car at speed turned to point across or against its way."""
    path, road = traffic.paths[car], traffic.road
    before, after = neighbours(path.after_gap, max(300 // int(quantile(np.diff(path.time_ms))), 1))
    east_m, north_m = path.x_m[after] - path.x_m[before], path.y_m[after] - path.y_m[before]
    moved_m, at = norm(east_m, north_m), stations_at(road, path.distance_m)
    moving = moved_m * 1000 > 5 * (path.time_ms[after] - path.time_ms[before])
    sideways = east_m * path.heading_x + north_m * path.heading_y < 0.35 * moved_m
    turned = path.heading_x * road.tangent_x[at] + path.heading_y * road.tangent_y[at] < 0.35
    for first, end in runs(moving & sideways & turned):
        spun_ms, until_ms = int(path.time_ms[first]), int(path.time_ms[end - 1])
        lately = path.speed_mps[np.searchsorted(path.time_ms, spun_ms - 2000) : first + 1]
        if spun_ms > 0 and lately.max() > 10 and traffic.racing[car, traffic.step(spun_ms)]:
            yield Setback(car, max(spun_ms - 1000, 0), until_ms, spun_ms=spun_ms)
