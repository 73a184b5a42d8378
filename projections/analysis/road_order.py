"""The order on the road at every frame, the gaps, and the overtakes, from each car's progress."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.times import clock
from racereferee.projections.analysis.tower import Line, TowerView, laps_down, penalties_shown

Table = NDArray[Any]
"""A row for each frame, and a column for each car."""

_GAPS_EVERY_FRAMES = FRAMES_PER_SECOND // 2
_MOST_GAP_LINES = 100_000
"""Past this many over all cars, gaps are refreshed less often. The order never is."""
_HELD_FRAMES = 2 * FRAMES_PER_SECOND
_NO_FLAG = np.iinfo(np.int32).max
_STATES = {Status.FINISHED: "flag", Status.RETIRED: "out"}


class Overtake(NamedTuple):
    frame: int
    car: int
    passed: int
    position: int


class RoadOrder:
    """A car's progress stops where its race ends. Finishers on equal laps stand as they crossed."""

    def __init__(
        self, race: Race, progress_m: Table, in_pits: Table, lap_m: float, first_frame: int = 0
    ) -> None:
        """A live race gives only its latest rows, and frames here count from `first_frame`."""
        self._cars, self._in_pits, self._lap_m = race.cars, in_pits, lap_m
        self._start_frame = race.mode.ruleset.countdown_s * FRAMES_PER_SECOND - first_frame
        self._in_metres = bool(race.mode.ruleset.games.lead)
        frames = len(progress_m)
        self._out_frames = np.array(
            [
                frames if car.out_frame is None else max(car.out_frame - first_frame, 0)
                for car in race.cars
            ]
        )
        self.progress_m = progress_m.copy()
        self._flag_ms = np.full(len(race.cars), _NO_FLAG)
        for index, (car, out) in enumerate(zip(race.cars, self._out_frames, strict=True)):
            if out < frames and _took_the_flag(car):
                self.progress_m[out:, index] = len(car.laps) * lap_m
                self._flag_ms[index] = car.laps[-1].elapsed_ms
            elif out < frames:
                self.progress_m[out:, index] = progress_m[out, index]

    @cached_property
    def order(self) -> Table:
        return self._order_at(np.arange(len(self.progress_m)))

    @cached_property
    def places(self) -> Table:
        return np.argsort(self.order).astype(np.int8)

    @cached_property
    def _changes(self) -> Table:
        return np.flatnonzero((self.order[1:] != self.order[:-1]).any(axis=1)) + 1

    def _order_at(self, frames: Table) -> Table:
        ties = np.where(frames[:, None] >= self._out_frames, self._flag_ms, _NO_FLAG)
        order: Table = np.lexsort((ties, -self.progress_m[frames])).astype(np.int8)
        return order

    def views(self, races: Sequence[tuple[int, Race]]) -> Iterator[TowerView]:
        """One whenever anything but a gap changes, and twice a second for the gaps."""
        penalties = {frame: penalties_shown(race) for frame, race in races}
        return self._views_at(self._view_frames(list(penalties)), penalties)

    def latest(self, race: Race) -> list[Line]:
        last = np.array([len(self.progress_m) - 1])
        return next(self._views_at(last, {0: penalties_shown(race)}))[1]

    def _views_at(self, frames: Table, penalties: dict[int, list[str]]) -> Iterator[TowerView]:
        order = self._order_at(frames)
        gaps = self._gaps(frames, order, np.broadcast_to(order[:, :1], order.shape))
        intervals = self._gaps(frames, order, np.hstack([order[:, :1], order[:, :-1]]))
        ended = np.array([_STATES.get(car.status, "") for car in self._cars])
        in_pits = np.where(self._in_pits[frames], "pit", "")
        states = np.where(frames[:, None] >= self._out_frames, ended, in_pits).tolist()
        owed = penalties[0]
        for frame, cars, gap, interval, state in zip(
            frames.tolist(), order.tolist(), gaps, intervals, states, strict=True
        ):
            owed = penalties.get(frame, owed)
            lines = [
                Line(car, place + 1, gap[place], interval[place], state[car], owed[car])
                for place, car in enumerate(cars)
            ]
            yield frame, lines

    def overtakes(self) -> list[Overtake]:
        """Passes between running cars on the track, where the order held before and after."""
        found, places, last = [], self.places, len(self.places) - 1
        for frame in self._changes[self._changes > self._start_frame + _HELD_FRAMES].tolist():
            was, now = places[frame - 1], places[frame]
            racing = (self._out_frames > frame) & ~self._in_pits[frame]
            before = places[frame - _HELD_FRAMES : frame]
            after = places[frame : min(frame + _HELD_FRAMES, last) + 1]
            for car in np.flatnonzero(racing & (now < was)).tolist():
                passed = racing & (was < was[car]) & (now > now[car])
                found += [
                    Overtake(frame, car, other, int(now[car]) + 1)
                    for other in np.flatnonzero(passed).tolist()
                    if before[0, other] < before[0, car] and (after[:, car] < after[:, other]).all()
                ]
        return found

    def _view_frames(self, also: list[int]) -> Table:
        frames, cars = self.order.shape
        every = max(_GAPS_EVERY_FRAMES, frames * cars // _MOST_GAP_LINES)
        pits = np.flatnonzero((self._in_pits[1:] != self._in_pits[:-1]).any(axis=1)) + 1
        chosen = np.unique(np.concatenate([np.arange(0, frames, every), self._changes, pits, also]))
        return np.extract(chosen < frames, chosen)

    def _gaps(self, frames: Table, cars: Table, aheads: Table) -> list[list[str]]:
        """How long ago the car ahead was where this one is."""
        here_m = self.progress_m[frames[:, None], cars]
        behind_m = self.progress_m[frames[:, None], aheads] - here_m
        passed_frames = np.zeros(cars.shape)
        for ahead in np.unique(aheads):
            furthest_m, asked = np.maximum.accumulate(self.progress_m[:, ahead]), aheads == ahead
            passed_frames[asked] = np.searchsorted(furthest_m, here_m[asked])
        ago_frames = np.minimum(frames[:, None], self._out_frames[cars]) - passed_frames
        if self._in_metres:
            figures = np.rint(behind_m)
        else:
            tenths = np.rint(np.maximum(ago_frames, 0) * 10 / FRAMES_PER_SECOND)
            laps = np.floor(behind_m / self._lap_m + 1e-9)
            figures = np.where(laps > 0, -laps, tenths)
        words = np.vectorize(_metres if self._in_metres else _tenths_or_laps, otypes=[object])
        timed = (frames[:, None] >= self._start_frame) & (here_m > 0)
        shown = np.where(timed, words(figures.astype(int)), "")
        shown[:, 0] = "Leader"
        lines: list[list[str]] = shown.tolist()
        return lines


def _took_the_flag(car: Car) -> bool:
    return car.status is Status.FINISHED and bool(car.laps) and car.laps[-1].frame == car.out_frame


def _metres(gap_m: int) -> str:
    return f"+{gap_m} m"


@cache
def _tenths_or_laps(figure: int) -> str:
    return laps_down(-figure) if figure < 0 else f"+{clock(figure * 100)[:-2]}"
