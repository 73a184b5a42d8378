"""Turns a recording into the claims of its race. Importing and verifying both come through here."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import attrs

from racereferee.domain.errors import RefusedError, UnknownVersionError
from racereferee.domain.race import recording_events as events
from racereferee.domain.race.events import Event
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.recorded import Finding, Hints, Note, NoteKind
from racereferee.domain.race.state import Race
from racereferee.domain.race.timesheet import Report, TimedCar
from racereferee.replay.frames.frames import FrameSource
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.source_log import identified
from racereferee.replay.telemetry.course import Alignment, Course
from racereferee.replay.telemetry.detector import alignment, course, incidents, messages
from racereferee.replay.telemetry.frames import frames_of
from racereferee.replay.telemetry.packing import unpacked
from racereferee.replay.telemetry.recording import Recording


class Detector(NamedTuple):
    """One version of the detector. A released one never changes."""

    find_course: Callable[[Recording, Hints], Course]
    align: Callable[[Recording, Sequence[TimedCar], Hints], Alignment]
    find_incidents: Callable[[Recording, Course], list[Finding]]
    link_messages: Callable[[Sequence[Note], Recording, Course, list[Finding]], list[Finding]]
    list_messages: Callable[[Sequence[Note], Sequence[TimedCar], Sequence[Report]], list[Finding]]


DETECTORS = {
    1: Detector(
        course.find_course,
        alignment.align,
        incidents.find_incidents,
        messages.link_messages,
        messages.list_messages,
    ),
}


def detector_numbered(version: int) -> Detector:
    """Return one version of the detector, or raise `UnknownVersionError`."""
    if version not in DETECTORS:
        raise UnknownVersionError.of("detector", version, DETECTORS)
    return DETECTORS[version]


class Derivation:
    """A recording's course, fitted to the race's official result if it has one."""

    def __init__(self, recording: Recording, closed: events.RecordingClosed, race: Race) -> None:
        self._recording, self._detector = recording, detector_numbered(closed.detector_version)
        self._official = isinstance(race.registration, ResultImported)
        if self._official:
            cars = [car.timing for car in race.cars if car.timing]
            found = self._detector.align(recording, cars, closed.hints)
        else:
            alone = self._detector.find_course(recording, closed.hints)
            found = Alignment(alone, list(range(len(alone.paths))), [])
        self.course, self._paths, self.disagreements = found
        self._car_of = {path: car for car, path in enumerate(self._paths) if path is not None}
        self._findings: list[Finding] = []
        """So far, with cars as the course numbers them."""
        self._incidents: list[int] = []
        """The number that each of them has in the race."""

    @classmethod
    def of(cls, log: RaceLog, race: Race) -> "Derivation":
        """Make it again for a race whose recording is closed."""
        if race.recording is None:
            raise RefusedError("the race has no closed recording, so it has no frames to show")
        return cls(unpacked(log.samples()), race.recording, identified(race, log.source()))

    @property
    def frames(self) -> FrameSource:
        """The race's Frames, with a body for each of its cars."""
        return frames_of(self.course, self._recording.known_source.accuracy, self._paths)

    def claims(self, race: Race) -> Iterator[events.Derived]:
        """Yield the events that follow the recording's closing, given the race at that time."""
        course, recording = self.course, self._recording
        if not self._official:
            yield from map(events.CarFollowed, course.cars)
        yield events.CourseFound(
            accuracy=recording.known_source.accuracy,
            edges_known=course.edges_known,
            length_m=round(course.track.length_m),
            start_ms=course.start_ms,
            out_ms=tuple(None if one is None else course.paths[one].out_ms for one in self._paths),
            disagreements=tuple(self.disagreements),
        )
        self._findings = []
        self._keep(self._detector.find_incidents(recording, course))
        if any(note.kind is NoteKind.MESSAGE for note in recording.notes):
            self._keep(self._link(self._detector, recording.notes))
        for attached in race.messages:
            self._keep(self._link(detector_numbered(attached.detector_version), attached.notes))
        self._incidents, earlier, new = [], _reports(race), count(len(race.incidents) + 1)
        for finding in self._findings:
            # An incident that messages gave before there was a recording keeps its number.
            number = messages.same_notice(self._in_race(finding, None), earlier)
            number = None if number in self._incidents else number
            self._incidents.append(number or next(new))
            yield events.IncidentFound(self._in_race(finding, number))

    def claims_after(
        self, attached: events.MessagesAttached, race: Race
    ) -> list[events.IncidentFound]:
        """Return the events that follow some messages. `claims` must have been read before."""
        linked = self._keep(
            self._link(detector_numbered(attached.detector_version), attached.notes)
        )
        new = count(len(race.incidents) + 1)
        self._incidents += [next(new) for one in linked if not one.replaces]
        numbers = (one.replaces and self._incidents[one.replaces - 1] for one in linked)
        return list(map(events.IncidentFound, map(self._in_race, linked, numbers)))

    def _link(self, detector: Detector, notes: Sequence[Note]) -> list[Finding]:
        return detector.link_messages(notes, self._recording, self.course, list(self._findings))

    def _keep(self, findings: Sequence[Finding]) -> list[Finding]:
        """Add findings to the list, except those of a car that the official result lacks."""
        kept = [one for one in findings if one.car in self._car_of]
        for one in kept:
            if one.replaces:
                self._findings[one.replaces - 1] = one
            else:
                self._findings.append(one)
        return kept

    def _in_race(self, finding: Finding, replaces: int | None) -> Finding:
        car_of = self._car_of
        return attrs.evolve(
            finding,
            car=car_of[finding.car],
            other_car=None if finding.other_car is None else car_of.get(finding.other_car),
            also=tuple(car_of[one] for one in finding.also if one in car_of),
            replaces=replaces,
        )


class Claims:
    """Says which claims must follow each event of a race. Give it every event, in order."""

    def __init__(self, log: RaceLog) -> None:
        self._log = log
        self._derivation: Derivation | None = None

    def after(self, event: Event, race: Race) -> Sequence[events.Derived]:
        if isinstance(event, events.RecordingClosed):
            self._derivation = Derivation.of(self._log, race)
            return list(self._derivation.claims(race))
        if not isinstance(event, events.MessagesAttached):
            return []
        if self._derivation:
            return self._derivation.claims_after(event, race)
        cars = [car.timing for car in race.cars if car.timing]
        listed = detector_numbered(event.detector_version).list_messages
        return list(map(events.IncidentFound, listed(event.notes, cars, _reports(race))))


def _reports(race: Race) -> list[Report]:
    return [incident.report for incident in race.incidents if incident.report]
