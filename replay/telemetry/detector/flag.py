"""Where a race ends: the lap on which the winner takes the flag."""

from collections.abc import Sequence

import numpy as np

from racereferee.domain.race.recorded import NoteKind
from racereferee.domain.race.timesheet import Ending
from racereferee.replay.telemetry.detector.field import periods_in
from racereferee.replay.telemetry.detector.laps import Laps
from racereferee.replay.telemetry.detector.series import quantile
from racereferee.replay.telemetry.detector.survey import Survey
from racereferee.replay.telemetry.recording import Whole

_SLOWER = 1.15
"""A car that takes this much longer than it usually does is not racing."""
_MOST_IN_LAPS = 3


def leading_ms(cars: Sequence[Laps]) -> Whole:
    """Return when each lap was first completed."""
    first_ms = np.full(max(len(car.ends_ms) for car in cars), np.iinfo(np.int64).max)
    for car in cars:
        # A lap that ended before a car's first sample says nothing of who led.
        seen_ms = np.where(
            car.ends_ms > car.drive.trace.time_ms[0], car.ends_ms, first_ms.max(initial=0)
        )
        first_ms[: len(seen_ms)] = np.minimum(first_ms[: len(seen_ms)], seen_ms)
    return np.minimum.accumulate(first_ms[::-1])[::-1]


def last_lap(car: Laps, flag_ms: int) -> int | None:
    """Return the lap on which a car takes a flag that is shown at this time, if it does."""
    before = int(np.searchsorted(car.ends_ms, flag_ms))
    return before + 1 if before < len(car.ends_ms) else None


def race_length(survey: Survey, cars: Sequence[Laps]) -> int | None:
    """Return the winner's laps by the source or by the cars, or None if the race was not over."""
    recording, lead_ms = survey.recording, leading_ms(cars)
    finished = [car.laps or 0 for car in recording.cars if car.ending is Ending.FINISHED]
    if stated := max(finished, default=0) or recording.known_source.laps:
        return stated
    if not survey.road.closed:
        return 1 if survey.has_finish else None
    if not len(lead_ms):
        return None
    for note in recording.notes:
        if note.kind is NoteKind.CHEQUERED_FLAG and note.time_ms > survey.start.time_ms:
            return int(np.argmin(abs(lead_ms - note.time_ms))) + 1
    return _by_the_cars(survey, cars, lead_ms)


def _by_the_cars(survey: Survey, cars: Sequence[Laps], lead_ms: Whole) -> int | None:
    end_ms = max(int(car.drive.trace.time_ms[-1]) for car in cars)
    running = [car for car in cars if car.stopped_ms > end_ms - 2000]

    def takers(laps: int) -> list[tuple[Laps, int]]:
        if laps > len(lead_ms):
            return []
        return [(car, lap) for car in cars if (lap := last_lap(car, lead_ms[laps - 1]))]

    most = len(lead_ms)
    over = 2 * len(running) < len(takers(max(most - 1, 1)))
    if not over and _neutral_at_the_end(survey, end_ms):
        return None
    candidates = range(max(most - _MOST_IN_LAPS, 1), most + 1)
    for laps in candidates:
        took, next_lap = takers(laps), takers(laps + 1)
        eased = _most([_eases_off(survey, car, lap, end_ms) for car, lap in took])
        if eased and 2 * len(takers(laps + 2)) < len(took):
            raced = not _most([_is_slow(survey, car, lap) for car, lap in took])
            in_pits = _most([_ends_in_pits(car, lap) for car, lap in next_lap])
            if raced or (over and (2 * len(next_lap) < len(took) or in_pits)):
                return laps
    if over:
        return most
    # Some games stop as the last car finishes, while the others drive on at full speed.
    step_ms = 1000 / survey.recording.known_source.accuracy.rate_hz + 100
    for laps in reversed(candidates):
        homes = [(car, last_lap(car, lead_ms[laps - 1])) for car in running]
        if homes and all(lap for _, lap in homes):
            home_ms = max(int(car.ends_ms[lap - 1]) for car, lap in homes if lap)
            return laps if home_ms > end_ms - step_ms else None
    return None


def _neutral_at_the_end(survey: Survey, end_ms: int) -> bool:
    notes, start_ms = survey.recording.notes, survey.start.time_ms
    called = [n.time_ms for n in notes if n.kind in (NoteKind.SAFETY_CAR, NoteKind.RED_FLAG)]
    last = periods_in(survey.field, notes, start_ms, end_ms)[-1:]
    return any(
        one.to_ms + start_ms >= end_ms - 1000 and max(called, default=-1) >= one.from_ms + start_ms
        for one in last
        if called
    )


def _most(votes: Sequence[bool | None]) -> bool:
    """Return whether most of those that can tell say yes."""
    return votes.count(True) > 1.5 * votes.count(False)


def _eases_off(survey: Survey, car: Laps, lap: int, end_ms: int) -> bool | None:
    """Return whether a car stops racing after a lap. It is None if the recording ends too soon."""
    length_m = survey.road.length_m
    if car.furthest_m[-1] < (lap + 0.4) * length_m:
        return True if car.stopped_ms < end_ms - 2000 else None

    def slow(from_share: float, to_share: float) -> bool:
        lines = np.arange(lap + 1)
        from_ms, to_ms = (car.passes_ms((lines + at) * length_m) for at in (from_share, to_share))
        return bool((to_ms - from_ms)[-1] > _SLOWER * quantile((to_ms - from_ms)[:-1], 0.4))

    # A car that comes to the line at speed again had only had an incident.
    races_on = car.furthest_m[-1] > (lap + 0.99) * length_m and not slow(0.85, 0.99)
    return slow(0.05, 0.4) and not races_on


def _is_slow(survey: Survey, car: Laps, lap: int) -> bool:
    times_ms = np.diff(car.ends_ms[:lap], prepend=survey.start.time_ms)
    return bool(times_ms[-1] > _SLOWER * quantile(times_ms, 0.4))


def _ends_in_pits(car: Laps, lap: int) -> bool:
    return bool(car.drive.in_pits[car.drive.trace.rows_at(car.ends_ms[lap - 1])[0]])
