"""Turns a new reading of a race's result file into corrections, and checks such events."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress

import attrs

from racereferee.domain.decisions.imports import THE_FILE, rulings_in
from racereferee.domain.errors import RefereeError, RefusedError
from racereferee.domain.race import reread_events as events
from racereferee.domain.race.casebook import REFEREE
from racereferee.domain.race.events import Event
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.recorded import Finding
from racereferee.domain.race.source import anonymous
from racereferee.domain.race.state import Race, evolve
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.succession import Succession, cars_named_in
from racereferee.domain.race.timesheet import MAX_TIMED_CARS, Ending, Report, TimedCar, Timesheet
from racereferee.domain.rules import rules_of
from racereferee.domain.stewarding.commands import Request, Revoke
from racereferee.domain.stewarding.endurance import endurance_rulings
from racereferee.domain.stewarding.procedure import require_signed


def succession_to(race: Race, sheet: Timesheet) -> Succession:
    """Match a race's cars, which must have their ids, to those of a new reading.

    A car that is gone stays as a non-starter if a ruling, a case or an incident names it.
    """
    found = Succession.between(race.timings, sheet.cars)
    named = _cars_needed(race, _incidents_replaced(race, sheet, found))
    new, successors = list(sheet.cars), list(found.successors)
    for at in sorted(named):
        if successors[at] is None:
            successors[at], old = len(new), found.old[at]
            absent = TimedCar(driver=old.driver, number=old.number, ending=Ending.DID_NOT_START)
            new.append(attrs.evolve(absent, car_class=old.car_class, co_drivers=old.co_drivers))
    return Succession(found.old, new, tuple(successors))


def rereading(
    race: Race,
    sheet: Timesheet,
    stamp: Stamp,
    *,
    review: bool,
    head_naming: Callable[[Sequence[TimedCar]], bytes],
    chart: events.LapChart | None = None,
) -> list[Event]:
    """Return the events that put a new reading in force, with the rulings that it calls for.

    `head_naming` gives the last link that the race's source has once it holds these cars' ids.
    """
    succession = succession_to(race, sheet)
    cars = map(anonymous, succession.new) if race.source_head else succession.new
    replaced = _incidents_replaced(race, sheet, succession)
    made: list[Event] = [
        *map(events.CarReread, cars),
        *map(events.IncidentReread, sheet.reports, replaced),
        events.ResultReread(
            _next_id(race),
            stamp,
            kind=sheet.kind,
            reader_version=sheet.reader_version,
            encoding=sheet.encoding,
            session=sheet.session,
            successors=tuple(succession.successors),
            source_head=race.source_head and head_naming(succession.new),
            review=review,
            chart=chart,
        ),
    ]
    for event in made:
        race = evolve(race, check_correction(race, event))
    for request in list(_restated(race, sheet, stamp.at)):
        with suppress(RefereeError):  # The stewards' own rulings can have made it moot.
            made += rules_of(race).decide_request(race, request)
            race = evolve(race, made[-1])
    return made


def chart_of(race: Race) -> events.LapChart | None:
    """Return the lap chart that is attached to a race."""
    decisions = reversed(race.casebook.decisions)
    return next((one.chart for one in decisions if isinstance(one, events.ResultReread)), None)


def require_rereadable(race: Race | None) -> tuple[Race, ResultImported]:
    """Return a race and its import as it stands, or say why its file cannot be read again."""
    if race is None or not isinstance(race.registration, ResultImported):
        raise RefusedError("only a race that was imported from a result file can be read again")
    if race.voided or race.phase is Phase.ABORTED:
        raise RefusedError("the race was voided or aborted, so nothing more can be decided in it")
    if race.recording:
        raise RefusedError(
            "the race's recording is fitted to its cars as they were read. "
            "Import its result file under a new id, and attach the recording to that"
        )
    return race, race.registration


def check_correction(race: Race | None, event: Event) -> Event:
    """Refuse a correction that is out of place. Only `verify` shows that it is true."""
    race, _ = require_rereadable(race)
    cars = race.cars_reread
    match event:
        case events.CarReread(timing):
            fits = len(cars) < MAX_TIMED_CARS and all(one.driver != timing.driver for one in cars)
        case events.IncidentReread(report, replaces):
            fits = {report.car, report.other_car} - {None} <= set(range(len(cars)))
            fits &= replaces is None or 1 <= replaces <= len(race.incidents)
        case events.ResultReread():
            require_signed(event.stamp)
            if race.phase is Phase.RESULTS and not event.review:
                raise RefusedError(
                    "the results are final, so only a review (--review) rereads them"
                )
            fits = bool(cars) and _follows_every_car(race, event, len(cars))
        case _:
            fits = False
    if not fits:
        raise RefusedError("the correction does not fit the race's cars and incidents")
    return event


def _follows_every_car(race: Race, event: events.ResultReread, cars: int) -> bool:
    replaced = [one.replaces for one in race.incidents_reread]
    return (
        (event.id, bool(event.source_head)) == (_next_id(race), bool(race.source_head))
        and len(event.successors) == len(race.cars)
        and set(event.successors) <= {None, *range(cars)}
        and all(event.successors[at] is not None for at in _cars_needed(race, replaced))
    )


def _next_id(race: Race) -> str:
    return f"C{1 + sum(isinstance(one, events.ResultReread) for one in race.casebook.decisions)}"


def _cars_needed(race: Race, replaced: Sequence[int | None]) -> set[int]:
    renewed = set(replaced)
    staying = (one for one in race.incidents if one.noted.incident not in renewed)
    return cars_named_in(race.casebook) | {one.noted.car for one in staying}


def _incidents_replaced(race: Race, sheet: Timesheet, found: Succession) -> list[int | None]:
    """Return the number that each new report has in the race, since cases name incidents by it."""
    left = {
        one.noted.incident: one.report
        for one in race.incidents
        if one.report and not isinstance(one.report, Finding)
    }
    numbers: list[int | None] = [None] * len(sheet.reports)

    def pair(old_key: Callable[[Report], Hashable], new_key: Callable[[Report], Hashable]) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for number, report in left.items():
            waiting[old_key(report)].append(number)
        for at, report in enumerate(sheet.reports):
            if numbers[at] is None and (alike := waiting[new_key(report)]):
                numbers[at] = number = alike.popleft()
                del left[number]

    def moment(report: Report) -> Hashable:
        return report.kind, report.elapsed_ms

    to = dict[int | None, int | None](enumerate(found.successors)).get
    pair(
        lambda old: (moment(old), frozenset({to(old.car), to(old.other_car)})),
        lambda new: (moment(new), frozenset({new.car, new.other_car})),
    )
    pair(moment, moment)  # Where a car was split, an incident can be the other half's.
    return numbers


def _restated(race: Race, sheet: Timesheet, at: str) -> Iterator[Request]:
    """Yield what brings the file's penalties, and the referee's, in line with the new reading.

    One that the stewards revoked stays revoked.
    """
    casebook, review = race.casebook, race.phase is Phase.RESULTS
    due = [*rulings_in(sheet, require_rereadable(race)[1]), *endurance_rulings(race)[0]]
    lacking = Counter((rule.stamp.by, one) for rule in due for one in rule.sanctions)
    for penalty in casebook.penalties:
        by = casebook.ruling(penalty.ruling).stamp.by
        if lacking[by, penalty.sanction]:
            lacking[by, penalty.sanction] -= 1
        elif by in (THE_FILE, REFEREE) and not penalty.revoked_by:
            yield Revoke(Stamp(by, "the file was read again", at), penalty.id, review)
    for rule in due:
        if sanctions := tuple(one for one in rule.sanctions if lacking[rule.stamp.by, one]):
            lacking.subtract((rule.stamp.by, one) for one in sanctions)
            stamp = attrs.evolve(rule.stamp, at=at)
            yield attrs.evolve(rule, stamp=stamp, sanctions=sanctions, review=review)
