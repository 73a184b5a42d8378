"""Incidents: which observations start one, and when several touches belong to the same one."""

from collections.abc import Sequence
from typing import Self

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Observation, Seen
from racereferee.domain.race.events import Claim, IncidentKind, IncidentNoted, IncidentProlonged
from racereferee.domain.race.recorded import Finding, frame_of_time
from racereferee.domain.race.timesheet import Report

INCIDENT_KINDS = {
    Seen.TOUCH: IncidentKind.CONTACT,
    Seen.WALL_TOUCH: IncidentKind.WALL_HIT,
    Seen.TRACK_LIMITS: IncidentKind.TRACK_LIMITS,
    Seen.CUT: IncidentKind.CUT,
    Seen.JUMP_START: IncidentKind.JUMP_START,
    Seen.RED_SIGNAL: IncidentKind.RED_SIGNAL,
    Seen.PIT_SPEEDING: IncidentKind.PIT_SPEEDING,
    Seen.BUMP_DRAFT: IncidentKind.BUMP_DRAFT,
    Seen.UNSAFE_REJOIN: IncidentKind.UNSAFE_REJOIN,
}
_BETWEEN_CARS = frozenset({Seen.TOUCH, Seen.BUMP_DRAFT, Seen.UNSAFE_REJOIN})
_TOUCHES = _BETWEEN_CARS | {Seen.WALL_TOUCH}

# A scrape can touch in every frame, so it is recorded only twice a second and when it gets
# harder. The reach allows for that: touches up to one second apart always merge.
_PROLONGED_EVERY_FRAMES = FRAMES_PER_SECOND // 2
_REACH_FRAMES = FRAMES_PER_SECOND + _PROLONGED_EVERY_FRAMES
_LOOK_BACK = 256
"""How many of the latest incidents a touch can join."""


@attrs.frozen
class Incident:
    noted: IncidentNoted
    last_frame: int
    worst_amount: int
    report: Report | None = None
    """Set in an imported race. `noted` then has 0 for the frame and for anything unknown."""

    @classmethod
    def reported(cls, number: int, report: Report) -> Self:
        at, who = (0, report.car, report.lap or 0), (number, report.kind, report.other_car)
        return cls(IncidentNoted(*at, *who, report.elapsed_ms or 0, 0, 0), 0, 0, report)

    @classmethod
    def begun_by(cls, event: IncidentNoted) -> Self:
        return cls(event, event.frame, event.amount)

    def on_the_clock(self) -> "Incident":
        """Return a reported incident with the frames of the race's recording, if it has a time."""
        if self.report is None or (elapsed_ms := self.report.elapsed_ms) is None:
            return self
        found = self.report if isinstance(self.report, Finding) else None
        until_ms = found.until_ms if found and found.until_ms is not None else elapsed_ms
        along_m, amount = (found.along_m or 0, found.closing_mmps or 0) if found else (0, 0)
        frame = frame_of_time(elapsed_ms)
        noted = attrs.evolve(self.noted, frame=frame, along_m=along_m, amount=amount)
        return Incident(noted, frame_of_time(until_ms), amount, self.report)

    def prolonged_by(self, event: IncidentProlonged) -> "Incident":
        return Incident(self.noted, event.frame, max(self.worst_amount, event.amount))

    @property
    def cars(self) -> tuple[int, ...]:
        """The cars involved. If the kind of incident has a culprit, that car is first."""
        car, other = self.noted.car, self.noted.other_car
        return (car,) if other is None else (car, other)

    @property
    def detail(self) -> str:
        """The worst amount, in words."""
        if self.report:
            return self.report.detail
        speed = f"{self.worst_amount * 0.0036:.0f} km/h"
        match self.noted.kind:
            case IncidentKind.CONTACT | IncidentKind.WALL_HIT:
                return f"closing at {speed}"
            case IncidentKind.PIT_SPEEDING:
                return speed
            case IncidentKind.CUT:
                return f"gained {self.worst_amount / 1000:.1f} m"
            case IncidentKind.MISSED_STOP:
                return f"{self.worst_amount} too few"
            case IncidentKind.JUMP_START:
                return f"{self.worst_amount} ms early"
        return ""


def incident_events(incidents: Sequence[Incident], seen: Observation) -> list[Claim]:
    """Return the events for an observation of one of the `INCIDENT_KINDS`."""
    kind = INCIDENT_KINDS[seen.kind]
    other = seen.subject if seen.kind in _BETWEEN_CARS else None
    ongoing = _ongoing(incidents, kind, seen, other) if seen.kind in _TOUCHES else None
    if ongoing is None:
        number = len(incidents) + 1
        where = (seen.time_ms, seen.along_m)
        return [
            IncidentNoted(seen.frame, seen.car, seen.lap, number, kind, other, *where, seen.amount)
        ]
    harder = seen.amount > ongoing.worst_amount
    if harder or seen.frame - ongoing.last_frame >= _PROLONGED_EVERY_FRAMES:
        return [IncidentProlonged(seen.frame, ongoing.noted.incident, seen.amount)]
    return []


def _ongoing(
    incidents: Sequence[Incident], kind: IncidentKind, seen: Observation, other: int | None
) -> Incident | None:
    same_cars = [(seen.car, other)]
    if kind is IncidentKind.CONTACT and other is not None:
        same_cars.append((other, seen.car))
    earliest_frame = seen.frame - _REACH_FRAMES
    for incident in reversed(incidents[-_LOOK_BACK:]):
        if incident.last_frame > earliest_frame:
            noted = incident.noted
            if noted.kind is kind and (noted.car, noted.other_car) in same_cars:
                return incident
    return None
