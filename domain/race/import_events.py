"""The first events of a race at level `log`: its source, and then what was read from it."""

from collections.abc import Iterable
from functools import cached_property

import attrs

from racereferee.domain.race.events import Cause, Event
from racereferee.domain.race.timesheet import Report, Session, TimedCar
from racereferee.domain.setup.mode import Mode, Scoring
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.setup.track import Track
from racereferee.domain.validation import added


@attrs.frozen
class Transcribed(Cause):
    """An event copied from a result file. `verify` reads the kept file again, and compares."""


@attrs.frozen(kw_only=True)
class Terms:
    """What the steward gave. Importing again on the same terms changes nothing."""

    sha256: str
    """Of the result file."""
    session: str = ""
    """The session that was asked for, or empty."""
    regulations: Regulations = Regulations()
    decisions_sha256: str = ""
    track: Track | None = None
    encoding: str | None = added(None)
    """The encoding that was asked for, or None."""


@attrs.frozen(kw_only=True)
class ResultImported(Transcribed):
    """The first event of an imported race. `kind` and `reader_version` name its reader."""

    rules_version: int
    reader_version: int
    title: str
    at: str
    file_name: str
    terms: Terms
    kind: str
    session: Session
    venue: str
    personal: tuple[str, ...]
    encoding: str = added("")
    """The one that the file was read in. Empty for reader version 1, and for a workbook."""

    @cached_property
    def mode(self) -> Mode:
        return imported_mode(self.session, self.terms.regulations)


def imported_mode(session: Session, regulations: Regulations) -> Mode:
    """Return the mode of a session that was driven elsewhere."""
    return Mode(
        id=f"Imported.{session.title()}",
        scoring=Scoring.FINISH_ORDER if session.is_race else Scoring.BEST_ELAPSED_TIME,
        ruleset=Ruleset(regulations=regulations),
    )


@attrs.frozen
class SourceKept(Transcribed):
    """The next part of the result file, in a race that release 1 imported."""

    content: bytes


@attrs.frozen
class SourceLinked(Transcribed):
    """The result file and the player ids were kept apart, in the stream of the race's source."""

    head: bytes
    """That stream's last link, which ties it to the race's."""


@attrs.frozen
class CarTimed(Transcribed):
    """One car's laps and ending, as the file gives them."""

    timing: TimedCar


@attrs.frozen
class IncidentReported(Transcribed):
    """An incident that the file lists."""

    report: Report


def kept_source(recorded: Iterable[Event]) -> bytes:
    """Return the result file of a race that holds it in its own stream."""
    return b"".join(event.content for event in recorded if isinstance(event, SourceKept))
