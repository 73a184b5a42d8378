"""The events that correct an imported race, after a newer reader has read its file again.

The cars and incidents come first, and change nothing. `ResultReread` then puts them all in force.
"""

import attrs

from racereferee.domain.race.events import Cause
from racereferee.domain.race.steward_events import Decision
from racereferee.domain.race.timesheet import Report, Session, TimedCar
from racereferee.domain.validation import added


@attrs.frozen
class Correction(Cause):
    """An event of a rereading. `verify` reads the kept file with that reader, and compares."""


@attrs.frozen
class CarReread(Correction):
    """The next of the cars that replace the race's."""

    timing: TimedCar


@attrs.frozen
class IncidentReread(Correction):
    """An incident among the new cars."""

    report: Report
    replaces: int | None
    """The incident whose number it keeps, or None for a new one."""


@attrs.frozen(kw_only=True)
class LapChart:
    """A second kept file that gives a result its laps, and the reader that read it."""

    sha256: str
    kind: str
    reader_version: int
    encoding: str


@attrs.frozen(kw_only=True)
class ResultReread(Decision, Correction):
    """The stewards took the new reading in place of the old."""

    kind: str
    reader_version: int
    encoding: str
    session: Session
    successors: tuple[int | None, ...]
    """For each old car, the new one that its rulings and cases follow. None if it is gone."""
    source_head: bytes
    """The source's last link, now that it has the new cars' ids. Empty if it is not kept apart."""
    review: bool
    chart: LapChart | None = added(None)
    """The lap chart that was read together with the result file."""
