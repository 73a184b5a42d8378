"""Each car's race as a timesheet has it: its laps, how it ended, and its place in the order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.race.recorded import RecordedCar, RecordedLap
from racereferee.domain.race.timesheet import MAX_TIMED_LAPS, Ending, Listing, TimedCar, TimedLap
from racereferee.replay.telemetry.detector.flag import last_lap
from racereferee.replay.telemetry.detector.laps import Laps
from racereferee.replay.telemetry.detector.start import Begun
from racereferee.replay.telemetry.detector.survey import Survey

_GIVEN_UP_MS = 30_000
"""How long the others race on before a standing car counts as retired."""
_GIVEN_UP_IN_PITS_MS = 120_000
_GIVEN_UP_AFTER_FLAG_MS = 3000
_NEVER_LEFT_M = 5.0


class Outcome(NamedTuple):
    car: TimedCar
    out_ms: int | None
    last_end_ms: int | None
    """When its last lap ended, counted as the course counts time."""


def outcome_of(
    survey: Survey,
    laps: Laps,
    car: RecordedCar,
    stated: Mapping[int, RecordedLap],
    flag_ms: int | None,
) -> Outcome:
    """Time one car's race. The source's own laps and ending win over what its path shows."""
    start_ms, is_race = survey.start.time_ms, survey.recording.known_source.session.is_race
    final = None if flag_ms is None else last_lap(laps, flag_ms)
    count = final or len(laps.ends_ms)
    if car.laps is not None:
        count = car.laps
    elif stated and (not is_race or final is None):
        count = max(*stated, count)
    timed = _timed_laps(survey, laps, min(max(count, 0), MAX_TIMED_LAPS), stated)
    last_end_ms = timed[-1].elapsed_ms if timed else None
    if last_end_ms is None and 0 < len(timed) <= len(laps.ends_ms):
        last_end_ms = int(laps.ends_ms[len(timed) - 1]) - start_ms

    home = final is not None and len(timed) >= final
    if flag_ms is not None and last_end_ms is not None:
        home = last_end_ms + start_ms >= flag_ms - _GIVEN_UP_AFTER_FLAG_MS * (car.laps is not None)
    if flag_ms is not None and survey.start.begun is Begun.UNSEEN and not stated:
        home |= laps.stopped_ms > flag_ms  # Who led is not known, so the flag may be a lap late.
    beyond = len(timed) > len(laps.ends_ms) + 1  # The source knows more than the positions.
    ending = car.ending
    if ending is None and is_race and not (home or beyond) and _gave_up(survey, laps, flag_ms):
        left = laps.furthest_m[-1] - laps.furthest_m[0] > _NEVER_LEFT_M
        ending = Ending.RETIRED if left or timed else Ending.DID_NOT_START
    out_ms = None
    if ending in (Ending.RETIRED, Ending.DID_NOT_START):
        out_ms = max(laps.stopped_ms - start_ms, last_end_ms or 0)
    elif is_race and (home or ending):
        out_ms = last_end_ms
    entry = TimedCar(
        driver=car.driver or car.key,
        number=car.number,
        team=car.team,
        car_class=car.car_class,
        player_id=car.player_id,
        ending=ending or Ending.FINISHED,
        laps=timed,
    )
    return Outcome(entry, out_ms, last_end_ms)


def _timed_laps(
    survey: Survey, laps: Laps, count: int, stated: Mapping[int, RecordedLap]
) -> tuple[TimedLap, ...]:
    drive, start = laps.drive, survey.start
    is_race = survey.recording.known_source.session.is_race
    rows = np.searchsorted(drive.trace.time_ms, [start.time_ms, *laps.ends_ms])

    def in_laps(marked: np.ndarray) -> list[bool]:
        totals = np.concatenate([[0], np.cumsum(marked)])
        return [*(np.diff(totals[rows]) > 0).tolist(), *[False] * count]

    pitted, jumped = in_laps(drive.in_pits), in_laps(drive.moved_back)
    ends_ms = [
        int(end_ms) - start.time_ms if seen else None
        for end_ms, seen in zip(laps.ends_ms, laps.measured, strict=True)
    ] + [None] * count
    from_start = start.begun is not Begun.UNSEEN
    began_ms = summed_ms = 0 if is_race and from_start else None
    timed = []
    for at in range(count):
        end_ms, own = ends_ms[at], stated.get(at + 1, RecordedLap(car="", lap=0))
        lap_ms = None if end_ms is None or began_ms is None else end_ms - began_ms
        began_ms = end_ms
        if own.end_ms is not None and (end_ms is None or own.lap_ms):
            end_ms = own.end_ms - start.time_ms
        # The game's lap times add up to its totals, where the moment of a report may be late.
        summed_ms = summed_ms + own.lap_ms if own.lap_ms and summed_ms is not None else None
        pit_lane = own.pit_lane or pitted[at]
        clean = bool(own.lap_ms) or not (jumped[at] or (pit_lane and not is_race))
        timed.append(
            TimedLap(
                lap_ms=_positive(own.lap_ms or lap_ms),
                elapsed_ms=_positive(summed_ms or end_ms) if from_start else None,
                valid=own.valid and clean,
                pit_lane=pit_lane,
                sectors_ms=own.sectors_ms,
            )
        )
    return tuple(timed)


def _positive(time_ms: int | None) -> int | None:
    return time_ms if time_ms is not None and time_ms > 0 else None


def _gave_up(survey: Survey, laps: Laps, flag_ms: int | None) -> bool:
    """Return whether a car that took no flag had stopped for good as the recording ended."""
    field, drive = survey.field, laps.drive
    end_ms = int(field.time_ms[-1])
    if flag_ms is not None and flag_ms <= end_ms + 1000:
        return end_ms - laps.stopped_ms > _GIVEN_UP_AFTER_FLAG_MS
    raced_ms = float(field.raced_ms(end_ms) - field.raced_ms(laps.stopped_ms))
    return raced_ms > (_GIVEN_UP_IN_PITS_MS if drive.in_pits[-1] else _GIVEN_UP_MS)


def listed(outcomes: Sequence[Outcome], order: Sequence[int]) -> list[TimedCar]:
    """Give each car its place in `order`, with laps and times that rank it there."""
    cars, ahead = [one.car for one in outcomes], None
    first = outcomes[order[0]]
    for place, at in enumerate(order, start=1):
        car, time_ms = cars[at], outcomes[at].last_end_ms
        gap_ms = None
        if time_ms and first.last_end_ms and len(car.laps) == len(first.car.laps):
            gap_ms = max(time_ms - first.last_end_ms, 0)
        laps = len(car.laps) if ahead is None else min(len(car.laps), ahead.laps)
        if ahead and ahead.laps == laps and time_ms is not None:
            time_ms = None if ahead.time_ms is None else max(time_ms, ahead.time_ms)
        ahead = Listing(place, laps, time_ms, gap_ms)
        cars[at] = attrs.evolve(car, listing=ahead)
    return cars


def named_apart(cars: Sequence[TimedCar]) -> tuple[TimedCar, ...]:
    """Add a count to each name that an earlier car has."""
    taken, seen, named = {car.driver for car in cars}, Counter[str](), []
    for car in cars:
        name = car.driver
        seen[name] += 1
        while seen[car.driver] > 1 and name in taken:
            name = f"{car.driver} ({seen[car.driver]})"
            seen[car.driver] += name in taken
        taken.add(name)
        named.append(attrs.evolve(car, driver=name))
    return tuple(named)
