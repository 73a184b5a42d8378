"""An official result's clock on a recording's own: as each lap ends, its car is at the line."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.race.recorded import Hints
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.laps import LapEnds, Laps, laps_of
from racereferee.replay.telemetry.detector.series import quantile, runs, whole, wrapped
from racereferee.replay.telemetry.detector.start import Begun, Start, line_by_times
from racereferee.replay.telemetry.detector.survey import Survey, require_filled, with_line
from racereferee.replay.telemetry.recording import Whole

_MOST_VOTES = 2_000_000
_MOST_ENDS = 2000
_SAME_START_MS = 15_000
"""How far a start that was seen can be from the laps' one, if the line was only guessed."""


class Clock(NamedTuple):
    """A survey that starts when the official race does, and has its line."""

    survey: Survey
    ends: dict[str, LapEnds]
    """The official lap ends that the positions do not deny."""
    checked: int
    """How many official laps end while their car is seen."""
    agreed: int


class _Car(NamedTuple):
    row: int
    numbers: Whole
    elapsed_ms: Whole


def on_official_clock(
    survey: Survey, elapsed: dict[int, LapEnds], hints: Hints, slack_ms: int
) -> Clock:
    """Move a survey's start and line to fit the official laps of some of its drives."""
    cars = [_Car(row, *np.array(sorted(own.items())).T) for row, own in elapsed.items() if own]
    if not cars:
        return Clock(survey, {}, 0, 0)
    start, start_ms = survey.start, hints.start_ms
    if start_ms is None and (survey.road.closed or survey.line_known):
        start_ms = _voted_ms(laps_of(survey, {}), cars, start, slack_ms)
        if start_ms is not None and not survey.line_known:
            start_ms = _with_any_line_ms(survey, cars, start_ms)
    if start_ms is not None:
        require_filled([one.trace for one in survey.drives], start_ms)
        begun = Begun.ROLLING if start.begun is Begun.UNSEEN else start.begun
        survey = attrs.evolve(survey, start=start._replace(time_ms=start_ms, begun=begun))
    return _checked(survey if survey.line_known else _with_their_line(survey, cars), cars, slack_ms)


def _voted_ms(laps: Sequence[Laps], cars: list[_Car], found: Start, slack_ms: int) -> int | None:
    """Return the start that puts most official lap ends on a crossing of the line."""
    votes = []
    for car in cars:
        crossed_ms = laps[car.row].ends_ms[laps[car.row].measured]
        stride = len(crossed_ms) * len(car.elapsed_ms) * len(cars) // _MOST_VOTES + 1
        votes.append((crossed_ms[::stride, None] - car.elapsed_ms).ravel())
    starts_ms = np.sort(np.concatenate(votes))
    if not len(starts_ms):
        return None
    firsts, ends = (np.searchsorted(starts_ms, starts_ms + ms) for ms in (-slack_ms, slack_ms + 1))
    counts, away_ms = ends - firsts, abs(starts_ms - found.time_ms)
    # An official clock may stop for a red flag, so that only the laps before it fit the start.
    near = counts * (away_ms < _SAME_START_MS) * (found.begun is Begun.STANDING)
    counts = near if 5 * near.max() >= counts.max() else counts
    # Steady laps also fit one lap out, so the start that was found settles a near tie.
    likely = np.flatnonzero(10 * counts >= 9 * counts.max())
    best = likely[np.argmin(away_ms[likely])]
    return round(quantile(starts_ms[abs(starts_ms - starts_ms[best]) <= 2 * slack_ms]))


def _with_any_line_ms(survey: Survey, cars: list[_Car], voted_ms: int) -> int:
    """Return the start that has the cars most nearly in one place as their laps end.

    Slow laps, as in the pits, tell a wrong line from a wrong start. Without any, the start stands.
    """
    start, lap_ms = survey.start, int(survey.field.usual_ms[-1])
    seen = start.begun is Begun.STANDING and abs(start.time_ms - voted_ms) < _SAME_START_MS
    plain_ms = best_ms = start.time_ms if seen else voted_ms
    reach_ms = min(lap_ms // 2, _SAME_START_MS if seen else lap_ms)
    for step_ms in (reach_ms // 40 + 1, reach_ms // 1600 + 1):
        starts_ms = np.append(best_ms + step_ms * np.arange(-40, 41), plain_ms)
        scatter_ms = _scatter_ms(survey, cars, starts_ms, plain_ms)
        best_ms = int(starts_ms[np.argmin(scatter_ms)])
    return best_ms if scatter_ms.min() < 0.8 * scatter_ms[-1] else plain_ms


def _scatter_ms(survey: Survey, cars: list[_Car], starts_ms: Whole, plain_ms: int) -> Whole:
    """Return, for each start, how far in all the cars are from one place as their laps end."""
    stride, places, speeds = sum(len(car.numbers) for car in cars) // _MOST_ENDS + 1, [], []
    for car in cars:
        drive, elapsed_ms = survey.drives[car.row], car.elapsed_ms[::stride]
        ends_ms = starts_ms[:, None] + elapsed_ms[drive.trace.rows_at(plain_ms + elapsed_ms)[1]]
        places.append(drive.distance_at(ends_ms))
        speeds.append(drive.trace.speed_mps[drive.trace.rows_at(ends_ms)[0]])
    apart_m, speed_mps = np.concatenate(places, axis=1), np.concatenate(speeds, axis=1)
    if not apart_m.size:
        return np.zeros(len(starts_ms), np.int64)

    def middle(table: Column) -> Column:
        return np.sort(table, axis=1)[:, table.shape[1] // 2, None]

    apart_m = wrapped(apart_m - apart_m[:, :1], survey.road.length_m)
    apart_m = wrapped(apart_m - middle(apart_m), survey.road.length_m)
    apart_ms = whole(1000 * abs(apart_m) / np.maximum(middle(speed_mps), 1))
    scatter_ms: Whole = np.minimum(apart_ms, 1000).sum(axis=1)
    return scatter_ms


def _with_their_line(survey: Survey, cars: list[_Car]) -> Survey:
    drives = [survey.drives[car.row] for car in cars]
    ends_ms = [survey.start.time_ms + car.elapsed_ms for car in cars]
    if (line_m := line_by_times(survey.road, drives, ends_ms)) is None:
        return survey
    survey = attrs.evolve(survey, warnings=())  # They speak of a guessed line or start.
    if survey.road.closed:
        return with_line(survey, line_m, known=True)
    return with_line(survey, 0.0, line_m, known=True)


def _checked(survey: Survey, cars: list[_Car], slack_ms: int) -> Clock:
    ends: dict[str, LapEnds] = {}
    checked = agreed = 0
    for car in cars:
        trace, ends_ms = survey.drives[car.row].trace, survey.start.time_ms + car.elapsed_ms
        seen, crosses = trace.rows_at(ends_ms)[1], _crosses(survey, car.row, ends_ms, slack_ms)
        checked, agreed = checked + int(seen.sum()), agreed + int((seen & crosses).sum())
        kept = _trusted(seen & crosses, seen & ~crosses)
        ends[trace.key] = dict(zip(car.numbers[kept].tolist(), ends_ms[kept].tolist(), strict=True))
    return Clock(survey, ends, checked, agreed)


def _trusted(agreed: Mask, denied: Mask) -> Whole:
    """Return the rows of the lap ends to keep. Once the clocks part, any agreement is by chance."""
    parted = next((first for first, end in runs(denied) if end - first > 2), None)
    if parted is not None:
        parted = max((end for first, end in runs(agreed[:parted]) if end - first > 2), default=0)
    return np.flatnonzero(~denied[:parted])


def _crosses(survey: Survey, row: int, time_ms: Whole, slack_ms: int) -> Mask:
    """Return whether a car reaches the line within twice the slack of each time."""
    before, after = (
        np.floor(
            (survey.drives[row].distance_at(time_ms + side * 2 * slack_ms) + side)
            / survey.road.length_m
        )
        for side in (-1, 1)
    )
    crosses: Mask = after > before
    return crosses
