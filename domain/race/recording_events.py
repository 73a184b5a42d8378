"""The events of a race at level `telemetry`. Its samples are in a stream of their own."""

from functools import cached_property

import attrs

from racereferee.domain.race.events import Cause
from racereferee.domain.race.import_events import imported_mode
from racereferee.domain.race.recorded import Accuracy, Finding, Hints, Note
from racereferee.domain.race.timesheet import Session, TimedCar
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.regulations import Regulations


@attrs.frozen
class RecordingEvent(Cause):
    """An event about a recording."""


@attrs.frozen
class SourceFile:
    """A file that was read. The log keeps what was read from it, and its digest."""

    name: str
    sha256: str


@attrs.frozen(kw_only=True)
class RecordingOpened(RecordingEvent):
    """The first event of a race that has a recording and no result file."""

    rules_version: int
    title: str
    at: str
    session: Session
    venue: str
    regulations: Regulations
    decisions_sha256: str = ""

    @cached_property
    def mode(self) -> Mode:
        return imported_mode(self.session, self.regulations)


@attrs.frozen(kw_only=True)
class RecordingClosed(RecordingEvent):
    """The samples are complete. In a race with a result file, they have just been attached."""

    at: str
    samples_head: bytes
    """The last link of the samples' stream, which ties it to the race's."""
    detector_version: int
    kind: str
    files: tuple[SourceFile, ...] = ()
    hints: Hints = Hints()
    personal: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class MessagesAttached(RecordingEvent):
    """Race control's messages, with their times in UTC."""

    at: str
    detector_version: int
    file: SourceFile
    notes: tuple[Note, ...]


@attrs.frozen
class Derived(RecordingEvent):
    """A claim that the detector made. `verify` derives it again, and compares."""


@attrs.frozen
class CarFollowed(Derived):
    """One car's laps and ending."""

    timing: TimedCar


@attrs.frozen(kw_only=True)
class CourseFound(Derived):
    accuracy: Accuracy
    edges_known: bool
    length_m: int
    start_ms: int
    """On the recording's own clock."""
    out_ms: tuple[int | None, ...]
    """For each car, when it took the flag or retired."""
    disagreements: tuple[str, ...] = ()
    """Where the recording and the official result differ."""


@attrs.frozen
class IncidentFound(Derived):
    finding: Finding
