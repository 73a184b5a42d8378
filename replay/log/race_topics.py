"""The topics of a race's stream, and the names of a race's streams in a store."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from racereferee.domain.decisions.race import race_from
from racereferee.domain.race import (
    events,
    import_events,
    recording_events,
    reread_events,
    steward_events,
)
from racereferee.domain.race.state import Race
from racereferee.domain.rules import rules_numbered
from racereferee.domain.setup.race_setup import BUILTIN_ENGINE
from racereferee.physics.engine import require_engine
from racereferee.replay.log.codec import MOST_KEPT_BYTES, Topics, fields_of
from racereferee.replay.log.links import Record

REGISTERED = "race.registered.v1"
IMPORTED = "race.result-imported.v1"
RECORDING_OPENED = "race.recording-opened.v1"
RECORDING_CLOSED = "race.recording-closed.v1"
FIRST_TOPICS = (REGISTERED, IMPORTED, RECORDING_OPENED)
_SECTOR = "race.sector-completed.v1"
NOTED = "race.incident-noted.v1"
SEALED = "race.sealed.v1"
RACE_TOPICS: Topics[events.Event] = Topics(
    {
        REGISTERED: events.RaceRegistered,
        IMPORTED: import_events.ResultImported,
        "race.source-kept.v1": import_events.SourceKept,
        "race.source-linked.v1": import_events.SourceLinked,
        "race.car-timed.v1": import_events.CarTimed,
        "race.incident-reported.v1": import_events.IncidentReported,
        "race.car-reread.v1": reread_events.CarReread,
        "race.incident-reread.v1": reread_events.IncidentReread,
        "race.result-reread.v1": reread_events.ResultReread,
        RECORDING_OPENED: recording_events.RecordingOpened,
        RECORDING_CLOSED: recording_events.RecordingClosed,
        "race.messages-attached.v1": recording_events.MessagesAttached,
        "race.car-followed.v1": recording_events.CarFollowed,
        "race.course-found.v1": recording_events.CourseFound,
        "race.incident-found.v1": recording_events.IncidentFound,
        "race.driver-entered.v1": events.DriverEntered,
        "race.phase-ordered.v1": events.PhaseOrdered,
        "race.order-given.v1": events.OrderGiven,
        "race.driver-faulted.v1": events.DriverFaulted,
        "race.inputs-ended.v1": events.InputsEnded,
        "race.tape-closed.v1": events.TapeClosed,
        "race.phase-reached.v1": events.PhaseReached,
        "race.weather-changed.v1": events.WeatherChanged,
        _SECTOR: events.SectorCompleted,
        "race.lap-completed.v1": events.LapCompleted,
        "race.lap-voided.v1": events.LapVoided,
        "race.lap-taken-back.v1": events.LapTakenBack,
        "race.car-finished.v1": events.CarFinished,
        "race.car-retired.v1": events.CarRetired,
        "race.speed-trap-passed.v1": events.SpeedTrapPassed,
        NOTED: events.IncidentNoted,
        "race.incident-prolonged.v1": events.IncidentProlonged,
        "race.pit-entered.v1": events.PitEntered,
        "race.pit-step-timed.v1": events.PitStepTimed,
        "race.pit-stop-made.v1": events.PitStopMade,
        "race.pit-left.v1": events.PitLeft,
        "race.penalty-served.v1": events.PenaltyServed,
        "race.car-damaged.v1": events.CarDamaged,
        "race.car-recovered.v1": events.CarRecovered,
        "race.feat-done.v1": events.FeatDone,
        "race.heat-counted.v1": events.HeatCounted,
        "race.penalty-incurred.v1": events.PenaltyIncurred,
        "race.protest-filed.v1": steward_events.ProtestFiled,
        "race.appeal-filed.v1": steward_events.AppealFiled,
        "race.statement-made.v1": steward_events.StatementMade,
        "race.case-withdrawn.v1": steward_events.CaseWithdrawn,
        "race.ruling-made.v1": steward_events.RulingMade,
        "race.penalty-revoked.v1": steward_events.PenaltyRevoked,
        "race.results-finalized.v1": steward_events.ResultsFinalized,
        "race.voided.v1": steward_events.RaceVoided,
        SEALED: steward_events.RaceSealed,
    }
)
RACE_PREFIX = "race/"


def race_stream(race_id: str) -> str:
    return RACE_PREFIX + race_id


def tape_stream(race_id: str) -> str:
    return f"tape/{race_id}"


def samples_stream(race_id: str) -> str:
    return f"samples/{race_id}"


def race_in(records: Sequence[Record]) -> Race:
    """Return a race's state. Sectors do not change it, so to save time they are not decoded."""
    return race_from(race_events([record for record in records if record.topic != _SECTOR]))


def race_events(records: Sequence[Record]) -> list[events.Event]:
    """Decode a race's stream. Versions are checked first, as a later set-up may not decode."""
    if records and records[0].topic in FIRST_TOPICS:
        _, topic, body, _ = records[0]
        first = (
            _opening_once(topic, body) if len(body) <= MOST_KEPT_BYTES else _Opening(topic, body)
        )
        if type(physics := first.physics_version) is int:
            require_engine(first.engine, physics)
        if type(rules := first.rules_version) is int:
            rules_numbered(rules)
        return [first.event, *(RACE_TOPICS.decode(one.topic, one.body) for one in records[1:])]
    return [RACE_TOPICS.decode(record.topic, record.body) for record in records]


class _Opening:
    """A race's first record. It holds the track, and the runs of one board mostly share it."""

    def __init__(self, topic: str, body: bytes) -> None:
        self._topic, self._body, fields = topic, body, fields_of(topic, body)
        self.engine = str(fields.get("engine", BUILTIN_ENGINE))[:80]
        self.physics_version = fields.get("physics_version")
        self.rules_version = fields.get("rules_version")

    @cached_property
    def event(self) -> events.Event:
        return RACE_TOPICS.decode(self._topic, self._body)


_opening_once = lru_cache(maxsize=8)(_Opening)
