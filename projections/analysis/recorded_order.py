"""The order on the road in a recorded race, whose positions have gaps and errors."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.recorded import START_FRAME
from racereferee.domain.race.state import Car, Race
from racereferee.projections.analysis.road_order import Overtake, RoadOrder, Table
from racereferee.projections.analysis.tower import Line
from racereferee.replay.frames.frames import Frames

NO_DATA = "no data"
"""The state of a running car whose place is unknown."""
_CLEAR_M = 2.0
_CLEAR_ERRORS = 3
"""A car is clearly ahead by `_CLEAR_M`, and this many of the source's usual errors."""
_HELD_S = 3


class RecordedOrder(RoadOrder):
    """It claims no position, gap or overtake for a car while that car has no data."""

    def __init__(self, race: Race, frames: Frames, error_m: float) -> None:
        """`frames` are evenly spaced, with `progress_m`, `in_pits` and `hidden`."""
        lap_m, hidden = frames.road.length_m, frames.flag("hidden")
        progress_m = np.column_stack(
            [_bridged(car, frames, index) for index, car in enumerate(race.cars)]
        )
        in_pits = frames.flag("in_pits")
        # A car that starts from the pit lane waits beyond the grid, but leads nobody.
        joined = np.logical_or.accumulate(~in_pits & ~hidden)
        last_m = np.where(joined & ~hidden, progress_m, np.inf).min(axis=1, keepdims=True)
        progress_m = np.where(in_pits & ~joined, np.minimum(progress_m, last_m - 1), progress_m)
        super().__init__(race, progress_m, in_pits, lap_m, every=frames.every)
        self._start_row = START_FRAME // self._every
        self._running = np.arange(len(hidden))[:, None] < self._out_rows
        self._unknown = hidden & self._running
        self._clear_m = _CLEAR_M + _CLEAR_ERRORS * error_m

    def overtakes(self) -> list[Overtake]:
        """List each pass from clearly behind to clearly ahead, where both orders held a while."""
        racing = np.ascontiguousarray((self._running & ~self._unknown & ~self._in_pits).T)
        racing[:, : self._start_row] = False
        progress_m = np.ascontiguousarray(self.progress_m.T)
        held_rows, found = _HELD_S * FRAMES_PER_SECOND / self._every, []
        for pair in combinations(range(len(racing)), 2):
            lead_m = progress_m[pair[0]] - progress_m[pair[1]]
            clear = np.flatnonzero(abs(lead_m) > self._clear_m)
            ahead = lead_m[clear] > 0
            starts = np.flatnonzero(np.diff(ahead, prepend=~ahead[:1]))
            ends = np.append(starts[1:], len(clear))[: len(starts)] - 1
            held = clear[ends] - clear[starts] >= held_rows
            for before, after in zip(ends[held][:-1], starts[held][1:], strict=True):
                rows = slice(clear[before], clear[after] + 1)
                if ahead[before] != ahead[after] and racing[pair, rows].all():
                    car, passed = pair if ahead[after] else pair[::-1]
                    behind = self.places[rows, car] > self.places[rows, passed]
                    row = int(rows.start + np.flatnonzero(behind)[-1]) + 1
                    position = int(self.places[row, car]) + 1
                    found.append(Overtake(row * self._every, car, passed, position))
        return sorted(found)

    def pit_entries(self) -> list[tuple[int, int]]:
        """List the frame and the car of each time that one was seen to enter the pit lane."""
        seen = self._running & ~self._unknown
        entering = self._in_pits[1:] & ~self._in_pits[:-1] & seen[1:] & seen[:-1]
        entering[: self._start_row] = False
        return [((row + 1) * self._every, car) for row, car in np.argwhere(entering).tolist()]

    def _state_changes(self) -> Table:
        lost_or_found = (self._unknown[1:] != self._unknown[:-1]).any(axis=1)
        return np.concatenate([super()._state_changes(), np.flatnonzero(lost_or_found) + 1])

    def _shown(self, row: int, lines: Iterable[Line]) -> list[Line]:
        unknown = self._unknown[row].tolist()
        return [
            Line(one.car, None, "", "", NO_DATA, one.penalty) if unknown[one.car] else one
            for one in lines
        ]

    def _passed_rows(self, ahead: int, rows: Table, here_m: Table) -> Table:
        furthest_m, first_rows = np.unique(
            np.maximum.accumulate(self.progress_m[:, ahead]), return_index=True
        )
        passed = np.interp(here_m, furthest_m, first_rows)
        unknown = self._unknown[rows, ahead] | self._unknown[passed.astype(int), ahead]
        return np.where(unknown | (here_m < furthest_m[0]), np.nan, passed)


def _bridged(car: Car, frames: Frames, index: int) -> Table:
    """Return a car's progress, carried over its gaps by its lap times. It only orders the rest."""
    hidden, progress_m = frames.flag("hidden")[:, index], frames["progress_m"][:, index]
    if not hidden.any():
        return progress_m
    at, lap_m = frames.frame_numbers, frames.road.length_m
    lines = [(0, 0.0), *((lap.frame, lap.lap * lap_m) for lap in car.laps if lap.frame)]
    unseen = [line for line in lines if hidden[min(line[0] // frames.every, len(at) - 1)]]
    known = np.vstack([np.column_stack([at, progress_m])[~hidden], np.reshape(unseen, (-1, 2))])
    known = known[np.argsort(known[:, 0])]
    return np.asarray(np.interp(at, known[:, 0], known[:, 1]))
