"""The field as a whole, second by second: who moves, and how near to racing pace."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import attrs
import numpy as np
from numpy.typing import ArrayLike

from racereferee.domain.race.recorded import Note, NoteKind
from racereferee.physics.road import Road
from racereferee.replay.telemetry.course import Column, Mask, Period
from racereferee.replay.telemetry.detector.cleaning import Trace
from racereferee.replay.telemetry.detector.locating import Placed, stations_at
from racereferee.replay.telemetry.detector.series import (
    between,
    norm,
    quantile,
    quantiles_by,
    running_total,
    runs,
    smoothed,
    whole,
)
from racereferee.replay.telemetry.recording import Whole

MOVING_MPS = 2.0
RACING_PACE = 0.8
NEUTRAL_PACE = 0.73
_FEWEST_CARS = 3
"""With fewer, one car's trouble cannot be told from a flag."""
_SHORTEST_PERIOD_S = 20
_SHORTEST_PAUSE_S = 10
"""A game that is paused, or stops its race, may send nothing until it goes on."""
_STATIONS_TO_A_BIN = 6


@attrs.frozen(kw_only=True, eq=False)
class Field:
    time_ms: Whole
    """Each second of the recording. The next four have a value for each."""
    live: Whole
    """How many cars have driving still to do."""
    moving: Whole
    standing: Whole
    pace: Column
    """The speed of the quicker cars, where 1 is racing. It is 1 too where no car is seen."""
    usual_mps: Column
    """A quick car's speed at each station of the road."""
    usual_ms: Column
    """The time that it takes from the first station to each."""

    @property
    def racing(self) -> Mask:
        return (self.pace >= RACING_PACE) & (self.moving > self.standing)

    def second_of(self, time_ms: ArrayLike) -> Whole:
        return np.minimum(np.searchsorted(self.time_ms, time_ms), len(self.time_ms) - 1)

    def raced_ms(self, time_ms: Whole | int) -> Column:
        """Read a clock that runs slow when the field does."""
        since_ms = np.clip(time_ms, self.time_ms[0], self.time_ms[-1]) - self.time_ms[0]
        second = since_ms // 1000
        raced_ms: Column = self._raced_ms[second] + (since_ms - 1000 * second) * self.pace[second]
        return raced_ms

    @cached_property
    def _raced_ms(self) -> Column:
        return running_total(self.pace[:-1]) * 1000


def field_of(road: Road, traces: Sequence[Trace], places: Sequence[Placed]) -> Field:
    first_ms = min(int(one.time_ms[0]) for one in traces)
    time_ms = np.arange(first_ms, max(int(one.time_ms[-1]) for one in traces) + 1, 1000)
    usual_mps = _usual_speeds(road, traces, places)
    percent = np.full((len(time_ms), len(traces)), -1, np.int16)
    live, moving, standing = np.zeros((3, len(time_ms)), np.int64)
    for car, (trace, placed) in enumerate(zip(traces, places, strict=True)):
        rows, seen = trace.rows_at(time_ms)
        speed_mps, driving = trace.speed_mps[rows], trace.time_ms[trace.speed_mps > MOVING_MPS]
        in_play = time_ms <= (driving[-1] if len(driving) else first_ms - 1)
        live += in_play
        moving += seen & in_play & (speed_mps > MOVING_MPS)
        standing += seen & in_play & (speed_mps <= MOVING_MPS)
        share = np.minimum(speed_mps / usual_mps[stations_at(road, placed.along_m[rows])], 2)
        percent[:, car] = np.where(seen & in_play, whole(100 * share), -1)
    percent.sort()
    seen_cars = moving + standing
    pace = percent[np.arange(len(time_ms)), -1 - seen_cars // 4] / 100
    if (busy := moving > standing).any():
        pace = pace / max(quantile(pace[busy], 0.85), 0.1)
    pace = np.where(seen_cars > 0, np.minimum(pace, 1), live > 0)
    for first, end in runs(2 * seen_cars < live):
        if end - first >= _SHORTEST_PAUSE_S:
            frozen = sum(_is_frozen(one, time_ms[first], time_ms[end - 1]) for one in traces)
            if 2 * frozen > live[first]:
                pace[first:end], standing[first:end] = 0, live[first:end] - moving[first:end]
    return Field(
        time_ms=time_ms,
        live=live,
        moving=moving,
        standing=standing,
        pace=smoothed(pace, 2),
        usual_mps=usual_mps,
        usual_ms=running_total(1000 * road.spacing_m / usual_mps[:-1]),
    )


def _is_frozen(trace: Trace, from_ms: int, to_ms: int) -> bool:
    """Return whether a car is unseen for just this time, and goes on from where it was."""
    row = int(trace.rows_at(from_ms)[0])
    if row + 1 == len(trace.time_ms):
        return False
    moved_m = norm(*(np.diff(one[row : row + 2]) for one in (trace.x_m, trace.y_m)))[0]
    with_the_rest = max(from_ms - trace.time_ms[row], abs(trace.time_ms[row + 1] - to_ms)) < 3000
    return bool(with_the_rest and moved_m < 10 + trace.speed_mps[row])


def _usual_speeds(road: Road, traces: Sequence[Trace], places: Sequence[Placed]) -> Column:
    stride = sum(len(one.time_ms) for one in traces) // 100_000 + 1
    speed_mps = np.concatenate([one.speed_mps[::stride] for one in traces])
    along_m = np.concatenate([one.along_m[::stride] for one in places])[speed_mps > MOVING_MPS]
    speed_mmps = whole(np.minimum(speed_mps[speed_mps > MOVING_MPS], 999) * 1000)
    bins = stations_at(road, along_m) // _STATIONS_TO_A_BIN
    found_mmps, sizes = quantiles_by(bins, speed_mmps, road.stations // _STATIONS_TO_A_BIN + 1, 0.9)
    if not len(seen := np.flatnonzero(sizes)):
        return np.full(road.stations + 1, MOVING_MPS)
    middles = (seen + 0.5) * _STATIONS_TO_A_BIN
    return between(np.arange(road.stations + 1), middles, found_mmps[seen] / 1000)


def periods_in(field: Field, notes: Sequence[Note], start_ms: int, end_ms: int) -> list[Period]:
    """Return the safety cars and red flags up to `end_ms`, with times that count from the start."""
    found = sorted([*_noted(field, notes, start_ms), *_seen(field, start_ms, end_ms)], key=_begins)
    periods: list[Period] = []
    for one in found:
        if periods and one.from_ms <= (last := periods[-1]).to_ms:
            kind = last.kind if one.kind is NoteKind.SAFETY_CAR else one.kind
            periods[-1] = Period(kind, last.from_ms, max(last.to_ms, one.to_ms))
        else:
            periods.append(one)
    return [
        Period(kind, from_ms - start_ms, to_ms - start_ms)
        for kind, from_ms, to_ms in periods
        if from_ms < end_ms
    ]


def _begins(period: Period) -> int:
    return period.from_ms


def _noted(field: Field, notes: Sequence[Note], start_ms: int) -> list[Period]:
    """Return the periods that race control called. Each lasts until a green flag or racing pace."""
    greens_ms = np.sort([note.time_ms for note in notes if note.kind is NoteKind.GREEN_FLAG])
    resumed_ms = field.time_ms[[first for first, end in runs(field.racing) if end - first >= 30]]
    periods = []
    for note in notes:
        if note.kind in (NoteKind.SAFETY_CAR, NoteKind.RED_FLAG) and note.time_ms >= start_ms:
            # A field that is slow for most of a recording seems to race, so it is given a lap.
            soonest_ms = note.time_ms + int(field.usual_ms[-1])
            ends_ms = [
                max(int(one[at]), least_ms)
                for one, least_ms in ((greens_ms, note.time_ms), (resumed_ms, soonest_ms))
                if (at := np.searchsorted(one, note.time_ms, "right")) < len(one)
            ]
            last_ms = max(int(field.time_ms[-1]) + 1000, note.time_ms)
            periods.append(Period(note.kind, note.time_ms, min(ends_ms, default=last_ms)))
    return periods


def _seen(field: Field, start_ms: int, end_ms: int) -> list[Period]:
    """Return the periods in which the whole field is slow, or stands."""
    pace = smoothed(field.pace, 4)
    judged = (field.time_ms > start_ms) & (field.time_ms < end_ms)
    enough = field.moving + field.standing >= _FEWEST_CARS
    halted = enough & (field.moving == 0)
    periods = []
    slow = judged & (pace < RACING_PACE)
    # In tight bends and in the pit lane, a field behind a safety car is no slower than in a race.
    for (_, end), (first, _) in pairwise(runs(slow)):
        slow[end:first] = first - end < _SHORTEST_PERIOD_S
    for first, end in runs(slow):
        if (enough[first:end] & (pace[first:end] < NEUTRAL_PACE)).sum() >= _SHORTEST_PERIOD_S:
            stopped = halted[first:end].sum() >= _SHORTEST_PERIOD_S
            kind = NoteKind.RED_FLAG if stopped else NoteKind.SAFETY_CAR
            from_ms, to_ms = int(field.time_ms[first]), int(field.time_ms[end - 1]) + 1000
            periods.append(Period(kind, from_ms, to_ms))
    return periods
