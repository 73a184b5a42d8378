"""Verifies a race at level `log`: reads its kept file again, and decides each ruling again."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import count, dropwhile, takewhile, zip_longest
from typing import cast

import attrs

from racereferee.domain.decisions.imports import THE_FILE, rulings_in, transcript
from racereferee.domain.decisions.race import command_behind, race_from
from racereferee.domain.decisions.rereading import chart_of, require_rereadable, rereading
from racereferee.domain.errors import RefereeError, RefusedError, UnknownVersionError
from racereferee.domain.race.events import Cause, Event
from racereferee.domain.race.import_events import (
    CarTimed,
    ResultImported,
    SourceLinked,
    Transcribed,
    kept_source,
)
from racereferee.domain.race.lap_chart import with_laps
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.reread_events import Correction, LapChart, ResultReread
from racereferee.domain.race.source import SourceEvent, keeping, kept_file
from racereferee.domain.race.steward_events import RulingMade
from racereferee.domain.race.timesheet import Timesheet
from racereferee.domain.stewarding.endurance import endurance_rulings
from racereferee.replay.log.links import Record
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.log.source_log import (
    head_naming,
    identified,
    require_own_source,
    source_events,
    source_records,
)
from racereferee.replay.verify.verdict import Outcome, Verdict

Reader = Callable[[bytes, str, str, str | None, ResultImported], Timesheet]
"""Reads a file again, from its content, name, session and encoding, as an import once read it."""
_SOURCE_NOT_READ = (
    "the source was not read again, because this copy omits the result file. The rulings follow "
    "from the times in it, but only the league's key or head shows that those times are true"
)


def verify_import(log: RaceLog, read: Reader | None) -> Verdict:
    """Return the verdict on an imported race. `read` reads its kept file again."""
    recorded = race_events(log.records)
    outcome, reason, race, source_read = Outcome.VERIFIED, None, None, False
    try:
        race = race_from(recorded)
        if next(log.batches(), None):
            raise RefusedError("an imported race has a tape")
        require_own_source(race, source := list(log.source()))
        if race.source_head and not source:
            _require_endurance_rulings(recorded)
            reason = _SOURCE_NOT_READ
        elif read is None:
            outcome, reason = Outcome.CANNOT_VERIFY, "no reader of result files was given"
        else:
            source_read = True
            _require_same_as_file(recorded, source_events(source), read)
            _require_true_corrections(recorded, source, read)
    except UnknownVersionError as error:
        outcome, reason = Outcome.CANNOT_VERIFY, str(error)
    except RefereeError as error:
        outcome, reason = Outcome.MISMATCH, str(error)
    return Verdict(
        verdict=outcome,
        level=Level.LOG,
        phase=race.phase if race and outcome is Outcome.VERIFIED else None,
        head=log.head,
        cars=len(race.cars) if race else None,
        reason=reason,
        source_read=source_read and outcome is not Outcome.CANNOT_VERIFY,
    )


def result_file(recorded: Sequence[Event], source: Sequence[SourceEvent]) -> bytes:
    """Return the file that a race was imported from, wherever it is kept."""
    if isinstance(first := recorded[0], ResultImported):
        content = kept_file(source, first.terms.sha256) if source else kept_source(recorded)
        if sha256(content).hexdigest() == first.terms.sha256:
            return content
    raise RefusedError("the kept result file does not match its SHA-256")


def with_chart(
    sheet: Timesheet,
    chart: LapChart | None,
    imported: ResultImported,
    source: Sequence[SourceEvent],
    read: Reader,
) -> Timesheet:
    """Return a result with the laps of its kept chart, if it has one."""
    if chart is None:
        return sheet
    if sha256(content := kept_file(source, chart.sha256)).hexdigest() != chart.sha256:
        raise RefusedError("the kept lap chart does not match its SHA-256")
    reader = attrs.evolve(
        imported, kind=chart.kind, reader_version=chart.reader_version, encoding=chart.encoding
    )
    return with_laps(sheet, read(content, "the lap chart", "", None, reader))


def _require_same_as_file(
    recorded: Sequence[Event], source: Sequence[SourceEvent], read: Reader
) -> None:
    first, content = cast(ResultImported, recorded[0]), result_file(recorded, source)
    sheet = read(content, first.file_name, first.terms.session, first.terms.encoding, first)
    expected = list(
        transcript(
            sheet,
            content,
            first.terms,
            file_name=first.file_name,
            title=first.title,
            at=first.at,
            source_head=source_records(keeping(content, sheet.cars))[-1].link if source else b"",
            rules_version=first.rules_version,
        )
    )
    written = [event for event in recorded if isinstance(event, Transcribed)]
    for version, (event, read_again) in enumerate(zip_longest(written, expected), start=1):
        if event != read_again and isinstance(read_again, SourceLinked):
            raise RefusedError(f"the kept player ids are not those that {first.file_name} gives")
        if event != read_again:
            whose = f" for {read_again.timing.driver}" if isinstance(read_again, CarTimed) else ""
            raise RefusedError(f"event {version} is not what {first.file_name} says{whose}")
    following = (command_behind(one) for one in recorded[len(expected) :] if isinstance(one, Cause))
    if any(rule != next(following, None) for rule in rulings_in(sheet, first)):
        raise RefusedError(f"the log lacks a penalty that {first.file_name} states")
    _require_endurance_rulings(recorded)


def _require_true_corrections(
    recorded: Sequence[Event], source: Sequence[Record], read: Reader
) -> None:
    """Require each rereading to be all that its reader makes of the kept file."""
    done = 0
    for event in (one for one in recorded if isinstance(one, ResultReread)):
        done = next(at for at in count(done) if isinstance(recorded[at], Correction))
        race, was = require_rereadable(identified(race_from(recorded[:done]), source))
        attached = event.chart if event.chart != chart_of(race) else None
        if event.kind == was.kind and event.reader_version + bool(attached) <= was.reader_version:
            raise RefusedError(f"{event.id} goes back to an older reader")
        reader = attrs.evolve(
            was, kind=event.kind, reader_version=event.reader_version, encoding=event.encoding
        )
        content = result_file(recorded, kept := source_events(source))
        sheet = read(content, was.file_name, was.terms.session, was.terms.encoding, reader)
        due = rereading(
            race,
            with_chart(sheet, event.chart, was, kept, read),
            event.stamp,
            review=event.review,
            head_naming=head_naming(race, kept_file(kept, attached.sha256) if attached else b""),
            chart=event.chart,
        )
        if list(recorded[done : (done := done + len(due))]) != due:
            raise RefusedError(f"{event.id} is not what {was.file_name} says when it is read again")
    if any(isinstance(event, Correction) for event in recorded[done:]):
        raise RefusedError("the log holds a part of a correction")


def _require_endurance_rulings(recorded: Sequence[Event]) -> None:
    """Require the rulings on drive time and stops, which follow the file's own."""
    written = list(takewhile(lambda event: isinstance(event, Transcribed), recorded))
    later = dropwhile(
        lambda event: isinstance(event, RulingMade) and event.stamp.by == THE_FILE,
        recorded[len(written) :],
    )
    following = (command_behind(one) for one in later if isinstance(one, Cause))
    if any(rule != next(following, None) for rule in endurance_rulings(race_from(written))[0]):
        raise RefusedError("the log lacks a penalty for drive time or a missed stop")
