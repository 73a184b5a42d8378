"""A recording joined to an official result, which stays the result."""

from collections.abc import Iterator, Sequence

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Hints, RecordedCar
from racereferee.domain.race.timesheet import Ending, TimedCar
from racereferee.domain.times import clock
from racereferee.replay.telemetry.course import Alignment, Path
from racereferee.replay.telemetry.detector.clocks import Clock, on_official_clock
from racereferee.replay.telemetry.detector.course import cars_of, course_of
from racereferee.replay.telemetry.detector.laps import LapEnds
from racereferee.replay.telemetry.detector.matching import matched
from racereferee.replay.telemetry.detector.start import Begun
from racereferee.replay.telemetry.detector.survey import survey_of
from racereferee.replay.telemetry.recording import Recording

_AGREEING = 0.6
"""The share of laps that must agree, for a recording to be of the same race."""
_MOST_NAMES = 6
_PIT_LANE_SLACK = 3
"""A small error in the line's place is a long time at the pit lane's speed."""


def align(recording: Recording, official: Sequence[TimedCar], hints: Hints) -> Alignment:
    """Put a recording on a result's clock. Raises `BadInputError` if it is not of that race."""
    source, survey = recording.known_source, survey_of(recording, hints)
    recorded = cars_of(survey)
    rows = matched(official, recorded)
    theirs = {row: car for row, car in zip(rows, official, strict=True) if row is not None}
    if not theirs:
        raise _unaligned(
            f"they have no car in common; the result has {_names(official)}, and the recording "
            f"has {_names(recorded)}; give the cars the same numbers or names in both"
        )
    slack_ms = 100 + min(round(1000 / source.accuracy.rate_hz), 1000)
    elapsed = {row: _elapsed(car) for row, car in theirs.items() if source.session.is_race}
    fitted = on_official_clock(survey, elapsed, hints, slack_ms)
    if source.session.is_race and hints.laps is None:
        hints = attrs.evolve(hints, laps=max(len(car.laps) for car in official) or None)
    course = course_of(fitted.survey, hints, fitted.ends)

    in_order = source.session.is_race
    laps = {
        row: _compared(car, course.cars[row], slack_ms, in_order=in_order)
        for row, car in theirs.items()
    }
    disagreements = list(_doubts(fitted, [lap for own in laps.values() for lap in own]))
    if absent := [car for car, row in zip(official, rows, strict=True) if row is None]:
        disagreements.append(f"the recording has no positions for {_names(absent, len(absent))}")
    if extra := [car for row, car in enumerate(recorded) if row not in theirs]:
        disagreements.append(f"the result does not list {_names(extra, len(extra))}")
    for row, car in theirs.items():
        disagreements += _of_laps(car, laps[row])
        if in_order:
            disagreements += _of_the_end(car, course.cars[row], course.paths[row], slack_ms)
    named = tuple(
        attrs.evolve(car, driver=theirs[row].driver) if row in theirs else car
        for row, car in enumerate(course.cars)
    )
    return Alignment(attrs.evolve(course, cars=named), rows, disagreements)


def _unaligned(cause: str) -> BadInputError:
    return BadInputError(f"the recording cannot be aligned with the result: {cause}")


def _names(cars: Sequence[TimedCar | RecordedCar], most: int = _MOST_NAMES) -> str:
    names = [car.driver if isinstance(car, TimedCar) else car.driver or car.key for car in cars]
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def _elapsed(car: TimedCar) -> LapEnds:
    return {number: lap.elapsed_ms for number, lap in enumerate(car.laps, 1) if lap.elapsed_ms}


@attrs.frozen
class _Lap:
    """A lap that both have a time for."""

    number: int
    official_ms: int
    recorded_ms: int
    agrees: bool


def _compared(official: TimedCar, own: TimedCar, slack_ms: int, *, in_order: bool) -> list[_Lap]:
    """Pair a car's laps. Outside a race their numbers differ, so the best laps stand for all."""
    if not in_order:
        theirs = [official.best_lap_ms, *(lap.lap_ms for lap in official.laps if lap.valid)]
        best_ms = min(filter(None, theirs), default=0)
        laps = [
            _Lap(number, best_ms, lap.lap_ms, abs(lap.lap_ms - best_ms) <= slack_ms)
            for number, lap in enumerate(own.laps, 1)
            if lap.lap_ms and best_ms
        ]
        return sorted(laps, key=lambda lap: abs(lap.recorded_ms - best_ms))[:1]
    laps = []
    for number, (stated, seen) in enumerate(zip(official.laps, own.laps, strict=False), 1):
        if stated.lap_ms and seen.lap_ms:
            most_ms = slack_ms * (_PIT_LANE_SLACK if seen.pit_lane else 1)
            agrees = abs(stated.lap_ms - seen.lap_ms) <= most_ms
            laps.append(_Lap(number, stated.lap_ms, seen.lap_ms, agrees))
    return laps


def _doubts(fitted: Clock, laps: Sequence[_Lap]) -> Iterator[str]:
    """Say what the clocks rest on, if that is little. Raises `BadInputError` if they disagree."""
    agreed = sum(lap.agrees for lap in laps)
    if fitted.agreed > _AGREEING * fitted.checked or agreed > _AGREEING * len(laps):
        return
    if laps:
        raise _unaligned(
            f"only {agreed} of the {len(laps)} laps that both have timed agree, "
            "so it seems to be of another race"
        )
    if fitted.checked:
        raise _unaligned(
            f"only {fitted.agreed} of {fitted.checked} official laps end with the car at the line, "
            "so it seems to be of another race"
        )
    if fitted.survey.start.begun is Begun.UNSEEN:
        raise _unaligned("it shows neither the start nor a lap that the result has timed")
    yield "no lap is timed in both, so the clocks are aligned by the start alone"


def _of_laps(official: TimedCar, laps: Sequence[_Lap]) -> Iterator[str]:
    if differing := [lap for lap in laps if not lap.agrees]:
        worst = max(differing, key=lambda lap: abs(lap.official_ms - lap.recorded_ms))
        yield (
            f"{official.driver}'s lap {worst.number} is {clock(worst.official_ms)} in the result "
            f"and {clock(worst.recorded_ms)} in the recording"
            + f", the widest of {len(differing)} laps that differ"
            * (len(differing) > 1)
        )


def _of_the_end(official: TimedCar, own: TimedCar, path: Path, slack_ms: int) -> Iterator[str]:
    name, stated, seen = official.driver, len(official.laps), len(own.laps)
    finished = official.ending is Ending.FINISHED
    if path.out_ms is None and seen <= stated:
        return  # The recording ends first.
    if stated != seen:
        laps = "lap" if stated == 1 else "laps"
        yield f"{name} has {stated} {laps} in the result and {seen} in the recording"
    elif not finished and own.ending is Ending.FINISHED:
        yield f"{name} does not finish in the result, but takes the flag in the recording"
    elif finished and stated:
        stated_ms, seen_ms = official.laps[-1].elapsed_ms, own.laps[-1].elapsed_ms
        if stated_ms and seen_ms and abs(stated_ms - seen_ms) > _PIT_LANE_SLACK * slack_ms:
            yield (
                f"{name}'s total is {clock(stated_ms)} in the result "
                f"and {clock(seen_ms)} in the recording"
            )
