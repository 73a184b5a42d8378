"""Turns a timesheet into the first events of a race, and checks such events."""

from collections.abc import Iterator

from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.penalties import PenaltyKind, Sanction
from racereferee.domain.race import import_events as events
from racereferee.domain.race.source import anonymous, in_parts
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import MAX_TIMED_CARS, Timesheet
from racereferee.domain.setup.race_setup import RULES_VERSION
from racereferee.domain.stewarding.commands import Rule
from racereferee.domain.stewarding.procedure import moment
from racereferee.domain.validation import MAX_TEXT_LENGTH, require_valid

THE_FILE = "the result file"
"""Who gave the penalties that came with it."""


def transcript(
    sheet: Timesheet,
    content: bytes,
    terms: events.Terms,
    *,
    file_name: str,
    title: str,
    at: str,
    source_head: bytes,
    rules_version: int = RULES_VERSION,
) -> Iterator[events.Transcribed]:
    """Yield the events that record a result file and what was read from it.

    With no `source_head` they hold the file and the player ids themselves, as release 1 wrote them.
    """
    yield events.ResultImported(
        rules_version=rules_version,
        reader_version=sheet.reader_version,
        title=title,
        at=at,
        file_name=file_name,
        terms=terms,
        kind=sheet.kind,
        session=sheet.session,
        venue=sheet.track,
        personal=sheet.personal,
        encoding=sheet.encoding,
    )
    if source_head:
        yield events.SourceLinked(source_head)
    else:
        yield from map(events.SourceKept, in_parts(content))
    yield from map(events.CarTimed, map(anonymous, sheet.cars) if source_head else sheet.cars)
    yield from map(events.IncidentReported, sheet.reports)


def rulings_in(sheet: Timesheet, imported: events.ResultImported) -> Iterator[Rule]:
    """Yield the file's own penalties, as rulings that the stewards can revoke."""
    stamp = Stamp(THE_FILE, f"as the {sheet.kind} file states", imported.at)
    by_laps = imported.mode.basis.by_laps
    for one in sheet.imposed:
        amounts = {PenaltyKind.TIME: one.time_ms, PenaltyKind.LAPS: one.laps * by_laps}
        sanctions = [Sanction(one.car, kind, amount) for kind, amount in amounts.items() if amount]
        sanctions += [Sanction(one.car, PenaltyKind.DISQUALIFICATION)] * one.disqualified
        if sanctions:
            yield Rule(stamp, tuple(sanctions))


def check_transcribed(race: Race | None, event: events.Transcribed) -> events.Transcribed:
    """Refuse an event that no reader could have written. Only `verify` shows that it is true."""
    if isinstance(event, events.ResultImported):
        if race is not None:
            raise RefusedError("the race is already registered")
        if len(event.title) > MAX_TEXT_LENGTH:
            raise BadInputError(f"a race's title can have at most {MAX_TEXT_LENGTH} characters")
        moment(event.at)
        require_valid(event.terms, "the import")
    elif race is None or race.level.has_frames or race.casebook.decisions:
        raise RefusedError("a result file is read only as its race begins")
    elif isinstance(event, events.SourceKept | events.SourceLinked):
        if race.source_head or race.cars:
            raise RefusedError("a race has one source, which comes before its cars")
    elif isinstance(event, events.CarTimed):
        name = event.timing.driver
        if len(race.cars) >= MAX_TIMED_CARS or any(car.driver == name for car in race.cars):
            raise RefusedError(f"there is no room for a driver named {name!r}")
    elif isinstance(event, events.IncidentReported):
        cars = {event.report.car, event.report.other_car} - {None}
        if not cars <= set(range(len(race.cars))):
            raise RefusedError("an incident names a car that is not in the race")
    return event
