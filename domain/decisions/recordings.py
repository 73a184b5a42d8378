"""Checks that the events of a recording come in an order that the referee could have written."""

from racereferee.domain.errors import RefusedError
from racereferee.domain.race import recording_events as events
from racereferee.domain.race.recorded import Finding
from racereferee.domain.race.state import Race
from racereferee.domain.race.timesheet import MAX_TIMED_CARS
from racereferee.domain.rules import rules_numbered
from racereferee.domain.stewarding.procedure import moment, require_not_driving
from racereferee.domain.validation import require_valid


def check_recording_event(race: Race | None, event: events.RecordingEvent) -> events.RecordingEvent:
    """Refuse an event that is out of place. Only `verify` shows that a derived one is true."""
    if isinstance(event, events.RecordingOpened):
        _require(race is None, "the race is already registered")
        rules_numbered(event.rules_version)
        require_valid(event, "the recording")
        moment(event.at)
        return event
    if race is None or race.level.can_replay:
        raise RefusedError("only a race that was driven elsewhere takes a recording or messages")
    _require(not race.voided, "the race was voided")
    being_read = race.recording is not None and race.course is None
    match event:
        case events.RecordingClosed():
            _require(race.recording is None, "the race already has a recording")
            _require(race.driving or bool(race.cars), "the race was aborted")
            require_valid(event.hints, "the recording")
            moment(event.at)
        case events.MessagesAttached():
            require_not_driving(race)
            moment(event.at)
        case events.CarFollowed(timing):
            named = any(car.driver == timing.driver for car in race.cars)
            room = being_read and len(race.cars) < MAX_TIMED_CARS and not named
            _require(room, f"there is no room for a driver named {timing.driver!r}")
        case events.CourseFound():
            fits = being_read and len(event.out_ms) == len(race.cars) > 0
            _require(fits, "the course is not that of this race's recording")
        case events.IncidentFound(finding):
            _require(
                _fits(race, finding), "an incident names a car or an incident that is not there"
            )
    return event


def _fits(race: Race, finding: Finding) -> bool:
    cars = {finding.car, finding.other_car, *finding.also} - {None}
    replaces = finding.replaces is None or 1 <= finding.replaces <= len(race.incidents)
    return replaces and cars <= set(range(len(race.cars)))


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise RefusedError(problem)
