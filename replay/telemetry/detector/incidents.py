"""Finds the incidents in a recorded race, and says only what its positions can show.

Each cause gets one line. What followed from it is added to that line, and to its harm.
"""

from collections.abc import Iterator

import attrs
import numpy as np

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.recorded import Accuracy, Certainty, Finding, Grade, Note, NoteKind
from racereferee.replay.telemetry.course import Course
from racereferee.replay.telemetry.detector.contacts import Touch, find_touches
from racereferee.replay.telemetry.detector.locating import stations_at
from racereferee.replay.telemetry.detector.series import between, norm, runs
from racereferee.replay.telemetry.detector.setbacks import Setback, find_setbacks
from racereferee.replay.telemetry.detector.traffic import STEP_MS, Traffic
from racereferee.replay.telemetry.recording import Recording

_RETIREMENT_MS = 120_000
_SPIN_OR_STOP_MS = 3000
_MS_PER_MPS = 400
"""These three turn a harm that is not time lost into its like."""
_SAME_MOMENT_MS = 3000
_NEAR_M = 15
_MOST_NAMED = 3
_HELD_UP_M = 150
_STOPPED_CAR_M = 400
"""Cars slow from this far away for one that has stopped."""
_LEAST_ALONE_MS = 2000
_NEUTRAL_MS = 10_000
_REPEATED_MS = 1500
_CLEARLY_OUT_M = 0.2
_NOTED_KINDS = {
    NoteKind.COLLISION: (IncidentKind.CONTACT, "The game reported a collision"),
    NoteKind.WALL_HIT: (IncidentKind.WALL_HIT, "The game reported a hit on a wall"),
    NoteKind.PENALTY: (IncidentKind.GAME_PENALTY, "The game gave a penalty"),
}


@attrs.define(eq=False)
class _Cause:
    """An incident, while what belongs to it is gathered."""

    kind: IncidentKind
    cars: list[int]
    from_ms: int
    until_ms: int
    certainty: Certainty = Certainty.MEASURED
    closing_mmps: int | None = None
    touched: bool = False
    lapped: bool = False
    seen: str = ""
    reported: str = ""
    setbacks: list[Setback] = attrs.Factory(list)
    held_up: list[Setback] = attrs.Factory(list)

    @property
    def alone(self) -> bool:
        """Whether it is only time that one car lost by itself, or in letting a leader by."""
        return self.kind is IncidentKind.TIME_LOST and (len(self.cars) == 1 or self.lapped)

    @property
    def harm_ms(self) -> int:
        harm_ms = sum(map(_harm_ms, self.setbacks)) + sum(one.lost_ms for one in self.held_up) // 10
        if self.alone:
            return harm_ms // 2
        harm_ms += _LEAST_ALONE_MS * bool(self.reported and self.kind is IncidentKind.CONTACT)
        return harm_ms + (self.closing_mmps or 0) * _MS_PER_MPS // 1000


def find_incidents(recording: Recording, course: Course) -> list[Finding]:
    """Return the incidents, worst first. Cars are indexes into `course.paths`."""
    traffic, accuracy = Traffic(course), recording.known_source.accuracy
    fine = accuracy.grade is Grade.FINE
    causes = list(map(_of_touch, find_touches(traffic, recording))) if fine else []
    for note in recording.notes:
        if note.kind in _NOTED_KINDS:
            _add_note(causes, note, traffic)
    setbacks = find_setbacks(traffic, accuracy)
    for setback in setbacks:
        _add_setback(causes, setback, setbacks, traffic, accuracy)
    if fine and course.edges_known:
        causes += [one for car in range(len(course.paths)) for one in _excursions(traffic, car)]
    found = [_finding(cause, traffic) for cause in causes if _worth_a_line(cause)]
    return sorted(found, key=lambda one: (-one.harm_ms, one.elapsed_ms, one.car))


def _harm_ms(setback: Setback) -> int:
    upsets = (setback.spun_ms is not None) + (setback.stopped_ms is not None)
    return setback.lost_ms + upsets * _SPIN_OR_STOP_MS + setback.for_good * _RETIREMENT_MS


def _worth_a_line(cause: _Cause) -> bool:
    lost_ms = sum(one.lost_ms for one in cause.setbacks)
    return cause.lapped or not cause.alone or lost_ms >= _LEAST_ALONE_MS


def _of_touch(touch: Touch) -> _Cause:
    cause = _Cause(IncidentKind.CONTACT, [touch.car, touch.other], touch.from_ms, touch.until_ms)
    cause.closing_mmps, cause.touched = round(touch.closing_mps * 1000), True
    if touch.proof < 1:
        cause.certainty, cause.seen = Certainty.POSSIBLE, "They may have touched"
    return cause


def _add_note(causes: list[_Cause], note: Note, traffic: Traffic) -> None:
    """Add what the game reported to the incident that it is about, or else as a new one."""
    keys = [path.key for path in traffic.paths]
    cars = [keys.index(key) for key in dict.fromkeys(note.cars) if key in keys][:2]
    (kind, words), time_ms = _NOTED_KINDS[note.kind], note.time_ms - traffic.course.start_ms
    if not cars or time_ms < 0:
        return
    earliest_ms = time_ms - note.late_ms
    outs_ms = [traffic.paths[car].out_ms for car in cars if not traffic.retired(car)]
    penalty = kind is IncidentKind.GAME_PENALTY
    if not penalty and any(ms is not None and ms < earliest_ms for ms in outs_ms):
        return
    reported = f"{words}: {note.text.rstrip('.')}" if note.text else words
    same = [
        one
        for one in causes
        if one.kind is kind and (not penalty or one.reported == reported)
        if one.from_ms - _REPEATED_MS <= time_ms and earliest_ms <= one.until_ms + _REPEATED_MS
        if _same_cars(one, cars, time_ms, traffic)
    ]
    if same:
        cause = min(same, key=lambda one: abs(one.from_ms - (earliest_ms + time_ms) // 2))
        cause.cars += [car for car in cars if car not in cause.cars]
        cause.until_ms = max(cause.until_ms, earliest_ms)
    else:
        cause = _Cause(kind, cars, max(earliest_ms, 0), time_ms)
        causes.append(cause)
    cause.certainty, cause.reported = Certainty.REPORTED, cause.reported or reported
    if cause.closing_mmps is None:
        cause.closing_mmps = note.speed_mmps


def _same_cars(cause: _Cause, cars: list[int], time_ms: int, traffic: Traffic) -> bool:
    """Whether a note can be about these cars. Each car of a pair may report only itself."""
    both = {*cause.cars, *cars}
    if len(both) == max(len(cause.cars), len(cars)):
        return True
    if len(both) > 2 or cause.kind is not IncidentKind.CONTACT:
        return False
    gaps_m = traffic.gaps_m(cars[0], traffic.steps(cause.from_ms, time_ms), cause.cars[0])
    return bool(abs(gaps_m).min() < _NEAR_M)


def _add_setback(
    causes: list[_Cause],
    setback: Setback,
    every: list[Setback],
    traffic: Traffic,
    accuracy: Accuracy,
) -> None:
    """Add a setback to what caused it, or else as an incident of its own."""
    car, from_ms = setback.car, setback.from_ms
    own = [
        one
        for one in causes
        if car in one.cars and one.kind is not IncidentKind.GAME_PENALTY
        if one.from_ms - _SAME_MOMENT_MS <= from_ms <= one.until_ms + _SAME_MOMENT_MS
    ]
    if own:
        cause = max(own, key=lambda one: one.closing_mmps or 0)
        cause.setbacks.append(setback)
    elif not setback.upset and (blocker := _held_up_by(causes, setback, traffic)):
        blocker.held_up.append(setback)
        return
    else:
        cause = _Cause(IncidentKind.TIME_LOST, [car], from_ms, from_ms, setbacks=[setback])
        causes.append(cause)
        _name_who_was_near(cause, every, traffic, accuracy)
    if cause.kind is IncidentKind.TIME_LOST and setback.upset:
        stop = setback.stopped_ms is not None and (setback.for_good or setback.spun_ms is None)
        cause.kind = IncidentKind.STOP if stop else IncidentKind.SPIN
        cause.certainty = Certainty.MEASURED
        cause.cars.sort(key=lambda one: one != car)
    if setback.stopped_ms is not None and cause.kind is IncidentKind.CONTACT:
        stop_ms = setback.stopped_ms
        seen = f"{traffic.name(car)} stopped on the track"
        causes.append(_Cause(IncidentKind.STOP, [car], stop_ms, stop_ms, seen=seen))


def _held_up_by(causes: list[_Cause], setback: Setback, traffic: Traffic) -> _Cause | None:
    """Find the worse incident whose slow or standing car this one lost time beside."""
    steps = traffic.steps(setback.from_ms - _SAME_MOMENT_MS, setback.until_ms)
    for cause in reversed(causes):
        for slow in cause.setbacks:
            during = slow.for_good or setback.from_ms <= slow.until_ms + _SAME_MOMENT_MS
            if during and _harm_ms(slow) > 2 * setback.lost_ms:
                there = traffic.known[slow.car, steps] & ~traffic.in_pits[slow.car, steps]
                reach_m = _HELD_UP_M if slow.stopped_ms is None else _STOPPED_CAR_M
                if (abs(traffic.gaps_m(setback.car, steps, slow.car))[there] < reach_m).any():
                    return cause
    return None


def _name_who_was_near(
    cause: _Cause, every: list[Setback], traffic: Traffic, accuracy: Accuracy
) -> None:
    """Add the car that most likely had a part in a setback, and say who else was near."""
    setback, car = cause.setbacks[0], cause.cars[0]
    steps = traffic.steps(cause.from_ms - _SAME_MOMENT_MS, cause.from_ms + 1000)
    suffered = {one.car for one in every if abs(one.from_ms - cause.from_ms) <= _SAME_MOMENT_MS}
    near = _near_cars(traffic, car, steps, suffered, accuracy)
    if not near:
        return
    cause.cars.append(other := near[0])
    both = f"{traffic.name(car)} and {traffic.name(other)}"
    names = _listed([traffic.name(one) for one in near[:_MOST_NAMED]])
    cause.certainty = Certainty.POSSIBLE
    cause.seen = f"{names} {'was' if len(near) == 1 else 'were'} near {traffic.name(car)}"
    lead_m = traffic.distance_m[other, steps.start] - traffic.distance_m[car, steps.start]
    if lead_m > traffic.road.length_m / 2 and other not in suffered and not setback.upset:
        cause.seen, cause.lapped = f"{traffic.name(other)} was lapping it", True
    elif accuracy.grade is Grade.COARSE:
        level, touching_ms = _beside(traffic, car, other, steps, accuracy)
        if touching_ms is not None and setback.upset:
            cause.kind, cause.from_ms = IncidentKind.CONTACT, touching_ms
            cause.seen = f"{both} may have touched"
        elif level:
            cause.seen = f"{both} were side by side"


def _near_cars(
    traffic: Traffic, car: int, steps: slice, suffered: set[int], accuracy: Accuracy
) -> list[int]:
    """Return the cars that were near one, nearest first. One that suffered too counts as nearer.

    Of two that are as near as the positions can tell, the one that came from further is first.
    """
    apart_m = np.where(traffic.racing[:, steps], abs(traffic.gaps_m(car, steps)), np.inf)
    # Any car that goes past is level for a moment, so a car must be near for a whole second.
    reach = min(1000 // STEP_MS, apart_m.shape[1] - 1)
    held_m = np.maximum(apart_m[:, reach:], apart_m[:, : apart_m.shape[1] - reach]).min(axis=1)
    ranked = sorted(
        (max(one_m, 2.5 * accuracy.error_m) / (1 + (other in suffered)), -apart_m[other, 0], other)
        for other, one_m in enumerate(held_m.tolist())
        if other != car and one_m <= _NEAR_M * (1 + (other in suffered))
    )
    return [other for *_, other in ranked]


def _beside(
    traffic: Traffic, car: int, other: int, steps: slice, accuracy: Accuracy
) -> tuple[bool, int | None]:
    """Return whether two cars were side by side, and when they were near enough to touch."""
    one, two, time_ms = traffic.paths[car], traffic.paths[other], traffic.time_ms[steps]
    across_m = abs(
        between(time_ms, one.time_ms, one.offset_m) - between(time_ms, two.time_ms, two.offset_m)
    )
    along_m = abs(traffic.gaps_m(car, steps, other))
    length_m, width_m = (one.length_m + two.length_m) / 2, (one.width_m + two.width_m) / 2
    space_m = norm(np.maximum(along_m - length_m, 0), np.maximum(across_m - width_m, 0))
    touching = space_m.min() <= 1 + accuracy.error_m
    return bool((along_m < length_m).any()), int(time_ms[np.argmin(space_m)]) if touching else None


def _excursions(traffic: Traffic, car: int) -> Iterator[_Cause]:
    """Yield each time that no part of a car was on the track."""
    path, road = traffic.paths[car], traffic.road
    at = stations_at(road, path.distance_m)
    askew = abs(path.heading_x * road.tangent_y[at] - path.heading_y * road.tangent_x[at])
    ahead = abs(path.heading_x * road.tangent_x[at] + path.heading_y * road.tangent_y[at])
    edge_m = np.where(path.offset_m > 0, road.right_m[at], road.left_m[at])
    out_m = abs(path.offset_m) - edge_m - (path.length_m * askew + path.width_m * ahead) / 2
    for first, end in runs(out_m > -path.width_m / 2):
        worst = first + int(np.argmax(out_m[first:end]))
        from_ms = int(path.time_ms[first + np.argmax(out_m[first:end] > 0)])
        steps = traffic.steps(from_ms, int(path.time_ms[end - 1]) + 1000)
        racing = from_ms > 0 and traffic.racing[car, steps.start]
        if out_m[worst] > _CLEARLY_OUT_M and racing and not traffic.in_pits[car, steps].any():
            seen = f"{traffic.name(car)} was {out_m[worst]:.1f} m off the track"
            until_ms = int(path.time_ms[end - 1])
            yield _Cause(IncidentKind.TRACK_LIMITS, [car], from_ms, until_ms, seen=seen)


def _finding(cause: _Cause, traffic: Traffic) -> Finding:
    car, *others = cause.cars
    also = sorted({one.car for one in cause.held_up} - {*cause.cars})
    closing = cause.closing_mmps and f"Closing at {cause.closing_mmps * 0.0036:.0f} km/h"
    suffered = [_in_words(one, traffic) for one in cause.setbacks]
    story = (
        [cause.seen, *suffered] if cause.kind is IncidentKind.CONTACT else [*suffered, cause.seen]
    )
    passing = also and f"{len(also)} more lost time in passing"
    unsure = (
        _may_be_neutral(cause, traffic) and "Too few cars were recorded to rule out a safety car"
    )
    return Finding(
        kind=cause.kind,
        car=car,
        other_car=others[0] if others else None,
        lap=traffic.lap(car, cause.from_ms),
        elapsed_ms=cause.from_ms,
        detail=" ".join(
            f"{one}." for one in (cause.reported, closing, *story, passing, unsure) if one
        ),
        certainty=cause.certainty,
        harm_ms=cause.harm_ms,
        until_ms=max(cause.until_ms, cause.from_ms),
        along_m=traffic.along_m(car, cause.from_ms),
        closing_mmps=cause.closing_mmps,
        timed_by_positions=cause.touched,
        also=tuple(also),
    )


def _may_be_neutral(cause: _Cause, traffic: Traffic) -> bool:
    """Whether much time was lost while too few cars were there to show the pace of the field."""
    racing = np.count_nonzero(traffic.racing[:, traffic.step(cause.from_ms)])
    slow = any(one.lost_ms > _NEUTRAL_MS and not one.for_good for one in cause.setbacks)
    return cause.kind is IncidentKind.TIME_LOST and slow and bool(racing <= 2)


def _in_words(setback: Setback, traffic: Traffic) -> str:
    left_there = setback.for_good and setback.stopped_ms is not None
    parts = {
        "spun": setback.spun_ms is not None,
        "stopped": setback.stopped_ms is not None,
        f"lost {setback.lost_ms / 1000:.1f} s": setback.lost_ms and not left_there,
        "retired": setback.for_good,
    }
    happened = [words for words, true in parts.items() if true]
    return f"{traffic.name(setback.car)} {_listed(happened)}"


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
