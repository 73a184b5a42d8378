"""Each car's laps: their numbers, and when it crossed the line."""

from collections.abc import Mapping
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.timesheet import MAX_TIMED_LAPS
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.cleaning import held
from racereferee.replay.telemetry.detector.drives import Drive
from racereferee.replay.telemetry.detector.field import MOVING_MPS
from racereferee.replay.telemetry.detector.series import (
    between,
    last_true,
    quantile,
    quantiles_by,
    whole,
)
from racereferee.replay.telemetry.detector.start import Begun, leader_m
from racereferee.replay.telemetry.detector.survey import Survey
from racereferee.replay.telemetry.recording import Whole

LapEnds = Mapping[int, int]
"""When laps ended on the source's clock, by their numbers."""
_GRID_M = 200.0
"""How far the true line can be behind one that was put at the front of the grid."""


class Laps(NamedTuple):
    """A drive whose distance counts from the start, and each lap that it completes."""

    drive: Drive
    furthest_m: Column
    ends_ms: Whole
    measured: Mask
    """False for a lap whose end was not seen, so that its time is only a guess."""
    stopped_ms: int
    """When it last gained ground."""

    def passes_ms(self, distance_m: Column) -> Column:
        return between(distance_m, self.furthest_m, self.drive.trace.time_ms)


def laps_of(survey: Survey, stated: Mapping[str, LapEnds]) -> list[Laps]:
    """Number every car's laps and time them. `stated` has the lap ends that are known already."""
    start, road = survey.start, survey.road
    front_m = min(road.length_m / 4, 600)
    if start.begun is Begun.UNSEEN:
        front_m = (leader_m(road, survey.drives, start.time_ms) + 1) % road.length_m
    return [
        _timed(survey, _numbered(survey, one, front_m, stated.get(one.trace.key, {})))
        for one in survey.drives
    ]


def _numbered(survey: Survey, drive: Drive, front_m: float, stated: LapEnds) -> Drive:
    """Count a drive's distance from the start, at which no car is beyond `front_m`."""
    trace, length_m, start_ms = drive.trace, survey.road.length_m, survey.start.time_ms
    if not survey.road.closed:
        return drive
    first = min(int(np.searchsorted(trace.time_ms, start_ms)), len(trace.time_ms) - 1)
    first_m, late_ms = float(drive.distance_m[first]), int(trace.time_ms[first]) - start_ms
    is_race = survey.recording.known_source.session.is_race
    if is_race and late_ms > 5000 and trace.speed_mps[first] > 10:
        unseen_ms = max(int(survey.field.time_ms[0]) - start_ms, 0)
        raced_ms = np.diff(survey.field.raced_ms(np.array([start_ms, start_ms + late_ms])))[0]
        front_m = ((raced_ms + unseen_ms) / drive.usual_lap_ms + 0.35) * length_m
    turns = np.full(len(trace.time_ms), np.floor((front_m - first_m) / length_m))
    lap, known = _stated_laps(drive, stated)
    known &= (trace.time_ms >= start_ms) & (trace.speed_mps > MOVING_MPS)
    if known.any():
        # The source's count settles each stretch between two gaps.
        piece, own = (
            np.cumsum(trace.after_gap, dtype=np.int64),
            np.floor(drive.distance_m / length_m),
        )
        wanted = np.clip(whole(lap - 1 - own), -MAX_TIMED_LAPS, MAX_TIMED_LAPS)
        found, sizes = quantiles_by(piece[known], wanted[known], int(piece[-1]) + 1, 0.5)
        turns = found[last_true(sizes > 0)][piece]
    return attrs.evolve(drive, distance_m=drive.distance_m + turns * length_m)


def _stated_laps(drive: Drive, stated: LapEnds) -> tuple[Whole, Mask]:
    """Return the lap that the source has a car on at each sample, and where it says so."""
    time_ms = drive.trace.time_ms
    if len(stated) > 1:
        ends_ms, numbers = np.array(sorted((ms, lap) for lap, ms in stated.items())).T
        after = np.minimum(np.searchsorted(ends_ms, time_ms), len(ends_ms) - 1)
        unbroken = np.diff(numbers, prepend=0) == 1
        if (known := unbroken[after] & (time_ms <= ends_ms[-1])).any():
            return numbers[after], known
    if (lap := held(drive.trace.samples, "lap")) is not None:
        # A counter can stop at the flag, and it reads 1 on a grid that is behind the line.
        changes = np.flatnonzero(np.diff(lap))
        counting = np.arange(len(lap)) <= (changes[-1] if len(changes) else len(lap))
        return lap, counting & (lap > (0 if len(changes) else 1))
    return time_ms, np.zeros(len(time_ms), bool)


def _timed(survey: Survey, drive: Drive) -> Laps:
    trace, road, start_ms = drive.trace, survey.road, survey.start.time_ms
    time_ms, accuracy = trace.time_ms, survey.recording.known_source.accuracy
    first = max(int(np.searchsorted(time_ms, start_ms, "right")) - 1, 0)
    furthest_m = np.maximum.accumulate(drive.distance_m[first:])
    furthest_m = np.concatenate([np.full(first, furthest_m[0]), furthest_m])
    gaining = np.flatnonzero((np.diff(furthest_m) > 0) & (trace.speed_mps[1:] > MOVING_MPS / 2))
    last = int(gaining[-1]) + 1 if len(gaining) else first

    # A recording that ends at the flag can lack the one sample that lies beyond the line.
    step_ms, end_mps = min(quantile(np.diff(time_ms)), 1000) + 20, float(trace.speed_mps[-1])
    ahead_m = end_mps * step_ms / 1000 if last == len(time_ms) - 1 else 0.0
    reach_m = np.append(furthest_m, furthest_m[-1] + ahead_m)
    reach_ms = np.append(time_ms, time_ms[-1] + step_ms)
    count = max(int(reach_m[-1] / road.length_m), 0)
    count = count if road.closed else min(count, int(survey.has_finish))
    if count > MAX_TIMED_LAPS:
        raise BadInputError(f"car {trace.key!r} has more than {MAX_TIMED_LAPS} laps")
    lines_m = np.arange(1, count + 1) * road.length_m
    ends_ms = whole(between(lines_m, reach_m, reach_ms))
    rows = np.searchsorted(reach_m, lines_m)
    measured = (rows > first) & ~np.append(trace.after_gap, False)[rows]

    guessed_line = not (survey.line_known or accuracy.lateral)
    if guessed_line and drive.in_pits[last] and -furthest_m[-1] % road.length_m < _GRID_M / 2:
        # Garages stand mostly beyond a real circuit's line, which is often behind its grid.
        ends_ms, measured = np.append(ends_ms, time_ms[last]), np.append(measured, False)
    return Laps(drive, furthest_m, ends_ms, measured, max(int(time_ms[last]), start_ms))
