"""Verifies a race with a recording or messages: derives its laps and incidents from them again."""

from collections import deque
from collections.abc import Sequence

from racereferee.domain.decisions.race import history
from racereferee.domain.errors import RefereeError, RefusedError, UnknownVersionError
from racereferee.domain.race import recording_events as events
from racereferee.domain.race.events import Event, PhaseOrdered
from racereferee.domain.race.import_events import ResultImported, Transcribed
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.reread_events import Correction
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Decision, RaceSealed
from racereferee.replay.log.race_log import RaceLog, intact_race
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.telemetry.derivation import Claims
from racereferee.replay.telemetry.packing import unpacked
from racereferee.replay.verify.imported import Reader, verify_import
from racereferee.replay.verify.verdict import Outcome, Verdict

_WITHOUT_AN_ENGINE = (
    events.RecordingEvent | Transcribed | Correction | Decision | RaceSealed | PhaseOrdered
)


def verify_recording(log: RaceLog, level: Level, read: Reader | None) -> Verdict:
    """Return the verdict on a recorded race. `read` reads any official result file again."""
    recorded, race = race_events(log.records), None
    outcome, reason, source_read = Outcome.VERIFIED, None, None
    try:
        race = intact_race(log)
        if next(log.batches(), None):
            raise RefusedError("a recorded race has a tape")
        if isinstance(race.registration, ResultImported):
            official = verify_import(log, read)
            outcome, reason, source_read = official.verdict, official.reason, official.source_read
        if outcome is Outcome.VERIFIED:
            _require_derived(log, recorded)
            if race.recording is None and level.has_frames:
                unpacked(log.samples())
                reason = f"true as far as it goes, and it stops in {race.phase}"
    except UnknownVersionError as error:
        outcome, reason = Outcome.CANNOT_VERIFY, str(error)
    except RefereeError as error:
        outcome, reason = Outcome.MISMATCH, str(error)
    return Verdict(
        verdict=outcome,
        level=level,
        phase=race.phase if race and outcome is Outcome.VERIFIED else None,
        head=log.head,
        cars=len(race.cars) if race else None,
        reason=reason,
        source_read=source_read,
    )


def _require_derived(log: RaceLog, recorded: Sequence[Event]) -> None:
    """Require the derived events to be exactly those that the detector gives."""
    due, claims = deque[Event](), Claims(log)
    for version, (event, race) in enumerate(zip(recorded, history(recorded), strict=True), start=1):
        expected = due.popleft() if due else None
        if (expected or isinstance(event, events.Derived)) and event != expected:
            raise RefusedError(f"event {version} is not what the samples give{_of(expected, race)}")
        if not isinstance(event, _WITHOUT_AN_ENGINE):
            raise RefusedError(f"event {version} belongs to a race that an engine drove")
        due += claims.after(event, race)
    if due:
        raise RefusedError(f"the log lacks {len(due)} of the events that the samples give")


def _of(expected: Event | None, race: Race) -> str:
    if isinstance(expected, events.IncidentFound) and expected.finding.car < len(race.cars):
        return f" for an incident of {race.cars[expected.finding.car].driver}"
    return f" for {expected.timing.driver}" if isinstance(expected, events.CarFollowed) else ""
