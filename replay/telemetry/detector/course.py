"""From a recording to its course: the road, the start, each car's path and its laps."""

from collections.abc import Mapping, Sequence

import attrs

from racereferee.domain.race.recorded import Hints, RecordedCar, RecordedLap
from racereferee.domain.race.timesheet import Ending, TimedCar
from racereferee.replay.telemetry.course import Course, Path
from racereferee.replay.telemetry.detector.field import periods_in
from racereferee.replay.telemetry.detector.flag import leading_ms, race_length
from racereferee.replay.telemetry.detector.laps import LapEnds, Laps, laps_of
from racereferee.replay.telemetry.detector.start import Begun
from racereferee.replay.telemetry.detector.survey import Survey, survey_of
from racereferee.replay.telemetry.detector.timing import Outcome, listed, named_apart, outcome_of
from racereferee.replay.telemetry.recording import Recording

_USUAL_LENGTH_MM, _USUAL_WIDTH_MM = 4800, 2000


def find_course(recording: Recording, hints: Hints) -> Course:
    """Make a race of a recording. Raises `BadInputError` if it has no road, or another one."""
    return course_of(survey_of(recording, hints), hints)


def course_of(
    survey: Survey, hints: Hints, official: Mapping[str, LapEnds] | None = None
) -> Course:
    """Count and time the laps. The `official` lap ends only give them their numbers."""
    recording, start_ms = survey.recording, survey.start.time_ms
    is_race, cars = recording.known_source.session.is_race, cars_of(survey)
    stated: dict[str, dict[int, RecordedLap]] = {car.key: {} for car in cars}
    for lap in recording.laps:
        if lap.car in stated and lap.lap > 0 and lap.lap <= (hints.laps or lap.lap):
            stated[lap.car][lap.lap] = lap
    ends = {
        key: {number: lap.end_ms for number, lap in own.items() if lap.end_ms is not None}
        for key, own in stated.items()
    }
    laps = laps_of(survey, {**ends, **(official or {})})

    length = (hints.laps or race_length(survey, laps)) if is_race else None
    flag_ms = _flag_ms(length, laps, ends)
    if hints.laps and any((car.laps or 0) > hints.laps for car in cars):
        cars = [_without_result(car) for car in cars]
    outcomes = [
        outcome_of(survey, own, car, stated[car.key], flag_ms)
        for own, car in zip(laps, cars, strict=True)
    ]
    last_ms = max(int(one.trace.time_ms[-1]) for one in survey.drives) - start_ms
    outs_ms = [one.out_ms for one in outcomes]
    end_ms = max(min(max(last_ms if ms is None else ms for ms in outs_ms), last_ms + 1000), 1)
    until_ms = start_ms + end_ms if flag_ms is None else flag_ms
    periods = periods_in(survey.field, recording.notes, start_ms, until_ms) if is_race else []
    return Course(
        track=survey.track,
        edges_known=hints.track is not None,
        start_ms=start_ms,
        end_ms=end_ms,
        paths=tuple(
            _path(own, car, start_ms, out_ms)
            for own, car, out_ms in zip(laps, cars, outs_ms, strict=True)
        ),
        cars=named_apart(_in_order(survey, cars, laps, outcomes)),
        periods=tuple(periods),
        warnings=(*survey.warnings, *_warnings(survey, hints, outcomes)),
    )


def cars_of(survey: Survey) -> list[RecordedCar]:
    """Return the car of each drive."""
    known = {car.key: car for car in survey.recording.cars}
    return [known.get(one.trace.key, RecordedCar(key=one.trace.key)) for one in survey.drives]


def _without_result(car: RecordedCar) -> RecordedCar:
    return attrs.evolve(car, place=None, laps=None, ending=None)


def _flag_ms(length: int | None, laps: Sequence[Laps], ends: Mapping[str, LapEnds]) -> int | None:
    """Return when the winner finished, if that is known."""
    if length is None:
        return None
    if length <= len(lead_ms := leading_ms(laps)):
        return int(lead_ms[length - 1])
    return min((own[length] for own in ends.values() if length in own), default=None)


def _in_order(
    survey: Survey, cars: Sequence[RecordedCar], laps: Sequence[Laps], outcomes: Sequence[Outcome]
) -> list[TimedCar]:
    """List the cars as the game does, or as they are on the road where lap times cannot say."""
    timed = [one.car for one in outcomes]
    if not survey.recording.known_source.session.is_race:
        return timed
    placed = 2 * sum(car.place is not None for car in cars) > len(cars)
    by_times = all(one.out_ms is not None for one in outcomes) and all(
        car.laps[-1].elapsed_ms for car in timed if car.laps and car.ending is Ending.FINISHED
    )
    if by_times and not placed:
        return timed

    def rank(at: int) -> tuple[float, ...]:
        car, out_ms, last_end_ms = outcomes[at]
        home = out_ms is not None and car.ending is Ending.FINISHED
        count, place = len(car.laps), (cars[at].place if placed else None) or len(cars) + 1
        # A car that has taken the flag is ranked by when it did, and any other by how far it got.
        driven = count <= len(laps[at].ends_ms) and not home
        further_m = float(laps[at].furthest_m[-1]) if driven else 0.0
        return place, -count, not home, -further_m, last_end_ms or 0

    return listed(outcomes, sorted(range(len(cars)), key=rank))


def _path(laps: Laps, car: RecordedCar, start_ms: int, out_ms: int | None) -> Path:
    drive, trace = laps.drive, laps.drive.trace
    return Path(
        key=trace.key,
        time_ms=trace.time_ms - start_ms,
        x_m=trace.x_m,
        y_m=trace.y_m,
        heading_x=trace.heading_x,
        heading_y=trace.heading_y,
        distance_m=drive.distance_m,
        offset_m=drive.offset_m,
        speed_mps=trace.speed_mps,
        in_pits=drive.in_pits,
        after_gap=trace.after_gap,
        samples=trace.samples,
        length_m=(car.length_mm or _USUAL_LENGTH_MM) / 1000,
        width_m=(car.width_mm or _USUAL_WIDTH_MM) / 1000,
        out_ms=out_ms,
    )


def _warnings(survey: Survey, hints: Hints, outcomes: Sequence[Outcome]) -> list[str]:
    recording, warnings = survey.recording, []
    keys = {one.trace.key for one in survey.drives}
    if absent := [car.driver or car.key for car in recording.cars if car.key not in keys]:
        warnings.append(f"there are no positions for {', '.join(absent)}")
    if not recording.known_source.session.is_race:
        return warnings
    if survey.start.begun is Begun.UNSEEN:
        warnings.append(
            "the race was under way when the recording began, so no car has a total time, "
            "and laps count from there unless the source numbers them"
        )
    if survey.start.begun is Begun.BEHIND_SAFETY_CAR:
        warnings.append(
            "the field sets off slowly, so its first laps count as laps behind a safety car; "
            "if they were formation laps, give the start"
        )
    if running := sum(one.out_ms is None for one in outcomes):
        advice = "" if hints.laps else "; if the race was over, give its laps"
        warnings.append(
            f"the recording ends with {running} of {len(outcomes)} cars still racing, "
            f"so the order is that on the road{advice}"
        )
    untimed = sum(lap.lap_ms is None for one in outcomes for lap in one.car.laps)
    if untimed:
        warnings.append(f"{untimed} of the laps have no time, as the line was crossed unseen")
    return warnings
