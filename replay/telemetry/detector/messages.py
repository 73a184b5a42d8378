"""Links the incidents that race control noted to their moments in the recording.

A message comes minutes late and names a turn by its number. So a link is made only where one
moment fits it clearly better than any other, and otherwise the finding says why there is none.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.recorded import Certainty, Finding, Note
from racereferee.domain.race.timesheet import Report, TimedCar
from racereferee.replay.telemetry.course import Course, Mask
from racereferee.replay.telemetry.detector.notices import (
    Deletion,
    Notice,
    deletions_in,
    notices_in,
    numbers_by_code,
)
from racereferee.replay.telemetry.detector.series import quantile, runs
from racereferee.replay.telemetry.detector.traffic import STEP_MS, Traffic
from racereferee.replay.telemetry.recording import Recording

_SOONEST_MS = 15_000
_LATEST_MS = 10 * 60_000
_LATEST_IN_PITS_MS = 20 * 60_000
"""A visit to the pit lane is rare, so it can be told from others for longer."""
_NOTED_HARM_MS = 2000
"""What race control's interest adds to an incident's rank."""
_TIME_ZONE_MS = 15 * 60_000
_DAY_MS = 24 * 3600_000
_BEFORE_MARK_M = 350
_AFTER_MARK_M = 150
"""A turn's mark is where cars left the track, which is at or after its exit."""
_CLOSE_M = 12
_GRID_MS = 5000
"""For so long after the start, cars are close only because the grid put them there."""
_ONE_MEETING_MS = 10_000
_CLEARLY_WORSE = 2
_IN_THE_PITS = ("PIT", "RELEASE")
_NO_MOMENT = ("TRACK LIMITS", "CONDITION", "PROCEDURE", "TECHNICAL", "DELTA", "FLAG", "SAFETY CAR")
"""Words in the reasons for which a car's path shows no one moment."""
_UNLINKED = "It could not be linked to a moment"
_NOTED_AT = re.compile(r"Race control noted it at \d\d:\d\d:\d\d UTC")


class _Link(NamedTuple):
    why: str
    time_ms: int | None = None
    number: int | None = None
    """Of the finding that it is."""


def link_messages(
    notes: Sequence[Note], recording: Recording, course: Course, findings: Sequence[Finding]
) -> list[Finding]:
    """Return a finding for each noted incident: a new one, or one that `replaces` another."""
    notices = notices_in(notes)
    if not notices:
        return []
    linker = _Linker(Traffic(course), recording.known_source.utc, notes, findings)
    return [found for notice in notices if (found := linker.finding(notice))]


def list_messages(
    notes: Sequence[Note], cars: Sequence[TimedCar], findings: Sequence[Report]
) -> list[Finding]:
    """Do the same for a race that has only a result, in which no moment can be found."""
    numbered, found = _by_number(cars, notes), list[Finding | None]()
    for notice in notices_in(notes):
        own, said = [numbered[n] for n in notice.numbers if n in numbered], _in_words(notice)
        noted = (
            _noted(notice, own, f"{_UNLINKED}: there is no recording of its cars") if own else None
        )
        if noted and (number := _known(said, own, findings)):
            same = findings[number - 1].detail == noted.detail
            noted = None if same else attrs.evolve(noted, replaces=number)
        found.append(noted)
    return [one for one in found if one]


def left_out(notes: Sequence[Note], findings: Sequence[Report]) -> list[Notice]:
    """Return the noted incidents that are in no finding, as none of their cars is in the race."""
    known = {key for one in findings for key in _NOTED_AT.findall(one.detail)}
    return [one for one in notices_in(notes) if known.isdisjoint(_NOTED_AT.findall(_in_words(one)))]


def _by_number(cars: Sequence[TimedCar], notes: Sequence[Note]) -> dict[int, int]:
    """Return the car of each number. A car without one is known by its driver's code."""
    coded = numbers_by_code(notes)
    found = {coded.get(one.driver.upper()): car for car, one in enumerate(cars) if not one.number}
    found |= {one.number: car for car, one in enumerate(cars)}
    return {number: car for number, car in found.items() if number is not None}


def same_notice(finding: Finding, earlier: Sequence[Report]) -> int | None:
    """Return the number of the earlier finding that came from the same message, if any did."""
    return _known(finding.detail, [finding.car, finding.other_car], earlier)


def _known(said: str, cars: Sequence[int | None], findings: Sequence[Report]) -> int | None:
    key = _NOTED_AT.search(said)
    alike = (
        n for n, one in enumerate(findings, 1) if key and key[0] in one.detail and one.car in cars
    )
    return next(alike, None)


def _updated(finding: Finding, said: str, number: int) -> Finding | None:
    detail = _NOTED_AT.split(finding.detail)[0] + said
    return (
        None if detail == finding.detail else attrs.evolve(finding, detail=detail, replaces=number)
    )


def _noted(notice: Notice, cars: Sequence[int], why: str) -> Finding:
    return Finding(
        kind=IncidentKind.NOTED,
        car=cars[0],
        other_car=cars[1] if len(cars) > 1 else None,
        lap=notice.lap,
        detail=f"{why}. {_in_words(notice)}",
        certainty=Certainty.REPORTED,
        harm_ms=_NOTED_HARM_MS,
    )


class _Linker:
    def __init__(
        self, traffic: Traffic, utc: bool, notes: Sequence[Note], findings: Sequence[Finding]
    ) -> None:
        self._traffic, self._utc, self._findings = traffic, utc, findings
        self._taken: set[int] = set()
        self._cars = {int(p.key): car for car, p in enumerate(traffic.paths) if p.key.isdecimal()}
        self._cars |= _by_number(traffic.course.cars, notes)
        self._deletions = deletions = deletions_in(notes)
        self._deleted = [found for one in deletions if utc and (found := self._placed(one))]

    def _placed(self, deletion: Deletion) -> tuple[int, int, int] | None:
        """Return the turn, the car and the time. Any time zone is a whole quarter of an hour."""
        time_ms = deletion.time_ms - (deletion.time_ms - deletion.of_day_ms) % _TIME_ZONE_MS
        time_ms -= self._traffic.course.start_ms
        car, step = self._cars.get(deletion.number), self._traffic.step(time_ms)
        if car is None or abs(step * STEP_MS - time_ms) > STEP_MS:
            return None
        return (deletion.turn, car, time_ms) if self._traffic.known[car, step] else None

    def finding(self, notice: Notice) -> Finding | None:
        """Return what a notice adds. None if it is known already, or names no recorded car."""
        cars = [self._cars[number] for number in notice.numbers if number in self._cars]
        if not cars:
            return None
        said = _in_words(notice)
        if (number := _known(said, cars, self._findings)) is not None:
            return _updated(self._findings[number - 1], said, number)
        link = self._link(notice, cars)
        if link.number:
            self._taken.add(link.number)
            one = self._findings[link.number - 1]
            others = [car for car in (one.other_car, *cars) if car in cars and car != one.car]
            return attrs.evolve(
                one,
                other_car=others[0] if others else one.other_car,
                certainty=Certainty.REPORTED,
                harm_ms=one.harm_ms + _NOTED_HARM_MS,
                detail=f"{one.detail} {link.why}. {said}",
                replaces=link.number,
            )
        traffic, time_ms = self._traffic, link.time_ms
        why = link.why if time_ms is not None else f"{_UNLINKED}: {link.why}"
        noted = _noted(notice, cars, why)
        if time_ms is None:
            return noted
        lap, along_m = traffic.lap(cars[0], time_ms), traffic.along_m(cars[0], time_ms)
        return attrs.evolve(noted, lap=lap, elapsed_ms=time_ms, along_m=along_m)

    def _link(self, notice: Notice, cars: list[int]) -> _Link:
        traffic, noted_ms = self._traffic, notice.time_ms - self._traffic.course.start_ms
        if len(cars) < min(len(notice.numbers), 2):
            return _Link("one of its cars is not in the recording")
        when = np.ones(len(traffic.time_ms), bool)
        in_pits = notice.turn is None and any(word in notice.reason for word in _IN_THE_PITS)
        if self._utc:
            ago_ms = noted_ms - traffic.time_ms
            latest_ms = _LATEST_IN_PITS_MS if in_pits else _LATEST_MS
            when = (ago_ms >= _SOONEST_MS) & (ago_ms <= latest_ms)
        laps = traffic.distance_m[cars[0]] // traffic.road.length_m + 1
        if notice.lap:
            when &= laps <= notice.lap
        if deleted_lap := None if self._utc else self._deleted_lap(notice):
            when &= laps == deleted_lap
        known = when & traffic.known[cars[0]] & traffic.known[cars[:2][-1]]
        if not known.any():
            return _Link("the recording lacks the minutes before the message")
        if in_pits:
            return self._in_the_pits(notice, cars, known)
        if notice.turn is None and any(word in notice.reason for word in _NO_MOMENT):
            return _Link("positions do not show an offence of that kind")
        there = known & self._at_turn(notice.turn, cars[0])
        link = self._by_findings(notice, cars, there)
        if link is None and not (self._utc or deleted_lap):
            return _Link("the recording has no time of day, and no one incident fits")
        deleted = self._by_deletion(notice, cars, there)
        if link and deleted and (deleted.time_ms or 0) > (link.time_ms or 0) + 2 * _ONE_MEETING_MS:
            return deleted  # Of two moments at that turn, a message is about the later.
        return link or deleted or self._by_meeting(cars, there)

    def _deleted_lap(self, notice: Notice) -> int | None:
        """Return the one lap that a notice's car had deleted at its turn, at about that time."""
        laps = {
            one.lap
            for one in self._deletions
            if one.turn == notice.turn and one.number in notice.numbers
            if abs(one.time_ms - notice.time_ms) < _LATEST_MS
        }
        return laps.pop() if len(laps) == 1 else None

    def _at_turn(self, turn: int | None, car: int) -> Mask:
        """Return when a car may have been at a turn, by where lap times were deleted."""
        traffic, lap_m = self._traffic, self._traffic.road.length_m
        marks: dict[int, list[int]] = {}
        for number, other, time_ms in self._deleted:
            marks.setdefault(number, []).append(traffic.along_m(other, time_ms))
        at_m = {number: quantile(places) for number, places in marks.items()}
        if turn is None or not at_m:
            return np.ones(len(traffic.time_ms), bool)
        from_m = max((m for n, m in at_m.items() if n < turn), default=0.0)
        to_m = min((m for n, m in at_m.items() if n > turn), default=lap_m)
        if turn in at_m:
            from_m, to_m = at_m[turn] - _BEFORE_MARK_M, at_m[turn] + _AFTER_MARK_M
        elif from_m >= to_m:
            from_m, to_m = 0.0, lap_m
        inside: Mask = (traffic.distance_m[car] - from_m) % lap_m <= to_m - from_m
        return inside

    def _by_findings(self, notice: Notice, cars: list[int], there: Mask) -> _Link | None:
        fitting = sorted(
            (-one.harm_ms, number, one.elapsed_ms)
            for number, one in enumerate(self._findings, start=1)
            if one.elapsed_ms is not None and one.kind is not IncidentKind.NOTED
            if number not in self._taken and there[self._traffic.step(one.elapsed_ms)]
            if one.car in cars and self._fits(one, one.elapsed_ms, notice, cars)
        )
        if not fitting or (len(fitting) > 1 and fitting[0][0] > _CLEARLY_WORSE * fitting[1][0]):
            return None
        _, number, time_ms = fitting[0]
        return _Link("This best fits race control's message", time_ms, number)

    def _fits(self, one: Finding, time_ms: int, notice: Notice, cars: list[int]) -> bool:
        if len(cars) == 1:
            return self._utc and (notice.turn is not None or one.kind is not IncidentKind.TIME_LOST)
        if one.other_car in cars:
            return True
        steps = self._traffic.steps(time_ms - 3000, time_ms + 1000)
        rivals = [car for car in cars if car != one.car]
        near = abs(self._traffic.gaps_m(one.car, steps)[rivals]) < 2 * _CLOSE_M
        return bool((near & self._traffic.racing[rivals, steps]).any())

    def _by_deletion(self, notice: Notice, cars: list[int], there: Mask) -> _Link | None:
        """Link to a car's leaving the track at that turn, with the other car near."""
        traffic = self._traffic
        apart_m = abs(traffic.gaps_m(cars[0], slice(None), cars[:2][-1]))
        times_ms = [
            time_ms
            for turn, car, time_ms in self._deleted
            if turn == notice.turn and car in cars and there[traffic.step(time_ms)]
            if apart_m[traffic.steps(time_ms - 5000, time_ms)].min() < 2 * _CLOSE_M
        ]
        if not times_ms or max(times_ms) - min(times_ms) > _ONE_MEETING_MS:
            return None
        return _Link("The likely moment is when a lap time was deleted there", min(times_ms))

    def _by_meeting(self, cars: list[int], there: Mask) -> _Link:
        if len(cars) == 1:
            return _Link("the positions show nothing unusual for that car")
        traffic, (car, other) = self._traffic, cars[:2]
        apart_m = abs(traffic.gaps_m(car, slice(None), other))
        away = traffic.in_pits[car] | traffic.in_pits[other]
        steps = np.flatnonzero(there & ~away & (apart_m < _CLOSE_M) & (traffic.time_ms > _GRID_MS))
        if not len(steps):
            return _Link("the cars were not close there in the ten minutes before the message")
        meetings = np.split(steps, np.flatnonzero(np.diff(steps) * STEP_MS > _ONE_MEETING_MS) + 1)
        times_ms = [int(one[np.argmin(apart_m[one])]) * STEP_MS for one in meetings]
        if len(times_ms) > 1:
            return _Link(f"the cars were close more than once, on {self._laps(car, times_ms)}")
        if (steps[-1] - steps[0]) * STEP_MS > 2 * _ONE_MEETING_MS:
            return _Link(f"the cars were close for a long time, on {self._laps(car, times_ms)}")
        return _Link("The likely moment is the only time that they were close there", times_ms[0])

    def _in_the_pits(self, notice: Notice, cars: list[int], known: Mask) -> _Link:
        visits = runs(known & self._traffic.in_pits[cars[0]] & self._traffic.in_pits[cars[:2][-1]])
        if not visits or (len(visits) > 1 and not self._utc):
            return _Link(f"{len(visits) or 'no'} visits to the pit lane fit it")
        first, end = visits[-1]
        step, what = first, "the start of its last visit to the pit lane"
        if "EXIT" in notice.reason:
            step, what = end - 1, "the end of its last visit to the pit lane"
        elif "RELEASE" in notice.reason and end - first > 4:
            gone_m = self._traffic.distance_m[cars[0], first:end]
            step, what = first + 4 + int(np.argmin(gone_m[4:] - gone_m[:-4])), "its last pit stop"
        return _Link(f"The likely moment is {what}", step * STEP_MS)

    def _laps(self, car: int, times_ms: list[int]) -> str:
        laps = list(dict.fromkeys(str(self._traffic.lap(car, one)) for one in times_ms))
        return f"lap{'s' * (len(laps) > 1)} {', '.join(laps)}"


def _in_words(notice: Notice) -> str:
    """Return all that a notice says. It begins with its time, by which it is known again."""
    minutes, seconds = divmod(notice.time_ms % _DAY_MS // 1000, 60)
    key = f"Race control noted it at {minutes // 60:02}:{minutes % 60:02}:{seconds:02} UTC"
    turn = f"turn {notice.turn}" if notice.turn else ""
    cars = f"cars {', '.join(map(str, notice.numbers))}" if len(notice.numbers) > 2 else ""
    what = ", ".join(filter(None, [turn, cars, notice.reason.lower()]))
    outcome = f" Stewards: {notice.outcome}." if notice.outcome else ""
    return f"{key}{': ' * bool(what)}{what}.{outcome}"
