"""Turns a race's events into rows of the read models. It touches no database."""

import json
from collections import defaultdict
from collections.abc import Sequence

import attrs

from racereferee.domain.decisions.race import history
from racereferee.domain.race import events
from racereferee.domain.race.import_events import CarTimed, IncidentReported
from racereferee.domain.race.incidents import Incident
from racereferee.domain.race.recorded import Certainty, Finding
from racereferee.domain.race.recording_events import CarFollowed, CourseFound, IncidentFound
from racereferee.domain.race.reread_events import ResultReread
from racereferee.domain.race.state import Car, Race, Status
from racereferee.domain.race.timesheet import TimedCar
from racereferee.domain.scoring.classification import standings
from racereferee.projections.tables.casebook_rows import case_rows, penalty_rows, ruling_rows
from racereferee.projections.tables.schema import TABLES

Values = tuple[object, ...]
_CLAIMS_WITH_ROWS = (
    events.SectorCompleted,
    events.LapCompleted,
    events.LapTakenBack,
    events.PitStopMade,
)


class Changes:
    """For each table, the rows to write by their key, with None for a row to delete."""

    def __init__(self, race_id: str) -> None:
        self.race_id = race_id
        self.rows: dict[str, dict[Values, Values | None]] = defaultdict(dict)
        self.cleared: set[str] = set()
        """The tables that lose all the race's earlier rows first."""

    def clear(self, *tables: str) -> None:
        self.cleared.update(tables)
        for table in tables:
            self.rows[table].clear()

    def put(self, table: str, **values: object) -> None:
        key, columns = TABLES[table]
        values["race"] = self.race_id
        self.rows[table][tuple(map(values.get, key))] = tuple(map(values.get, columns))

    def delete(self, table: str, *key: object) -> None:
        self.rows[table][self.race_id, *key] = None


def changes_after(race_id: str, stream: Sequence[events.Event], projected: int) -> Changes:
    """Return the rows that the events after version `projected` change."""
    changes = Changes(race_id)
    for version, (event, race) in enumerate(zip(stream, history(stream), strict=True), start=1):
        if version > projected:
            _project(changes, race, event)
        if version == len(stream):
            _summarise(changes, race, version)
    return changes


def _project(changes: Changes, race: Race, event: events.Event) -> None:
    if isinstance(event, _CLAIMS_WITH_ROWS):
        _put_claim(changes, race.cars[event.car], event)
    elif isinstance(event, events.IncidentNoted | events.IncidentProlonged):
        _put_incident(changes, race, race.incidents[event.incident - 1])
    elif isinstance(event, IncidentReported):
        _put_incident(changes, race, race.incidents[-1])
    elif isinstance(event, CourseFound):
        for incident in race.incidents:
            _put_incident(changes, race, incident)
    elif isinstance(event, IncidentFound):
        _put_incident(changes, race, race.incidents[(event.finding.replaces or 0) - 1])
    elif isinstance(event, CarTimed | CarFollowed):
        _put_timed_laps(changes, event.timing)
    elif isinstance(event, ResultReread):
        changes.clear("results", "laps", "sectors")
        for timing in race.timings:
            _put_timed_laps(changes, timing)
        for incident in race.incidents:
            _put_incident(changes, race, incident)


def _put_claim(changes: Changes, car: Car, event: events.CarClaim) -> None:
    if car.status is not Status.RUNNING:
        return
    match event:
        case events.SectorCompleted():
            changes.put("sectors", driver=car.driver, **vars(event))
        case events.LapCompleted():
            changes.put("laps", driver=car.driver, valid=event.valid, **vars(event))
        case events.LapTakenBack():
            changes.delete("laps", car.driver, event.lap)
        case events.PitStopMade():
            changes.put("pit_stops", driver=car.driver, **attrs.asdict(event))


def _put_timed_laps(changes: Changes, car: TimedCar) -> None:
    for number, lap in enumerate(car.laps, start=1):
        changes.put("laps", driver=car.driver, lap=number, **attrs.asdict(lap, recurse=False))
        for sector, time_ms in enumerate(lap.sectors_ms, start=1):
            changes.put("sectors", driver=car.driver, lap=number, sector=sector, sector_ms=time_ms)


def _put_incident(changes: Changes, race: Race, incident: Incident) -> None:
    drivers = [race.cars[car].driver for car in incident.cars]
    when: dict[str, object] = attrs.asdict(incident.noted) | {"last_frame": incident.last_frame}
    if incident.report:
        when = attrs.asdict(incident.report) | {"incident": incident.noted.incident}
    if incident.report and (race.course or isinstance(incident.report, Finding)):
        when = {"certainty": Certainty.REPORTED, **when}
        also = incident.report.also if isinstance(incident.report, Finding) else ()
        when["also"] = json.dumps([race.cars[car].driver for car in also])
        if incident.report.elapsed_ms is not None:
            when |= {"frame": incident.noted.frame, "last_frame": incident.last_frame}
    changes.put(
        "incidents",
        **dict(zip(("driver", "other_driver"), drivers, strict=False)),
        **when | {"detail": incident.detail},
    )


def _with_json(row: dict[str, object], *columns: str) -> dict[str, object]:
    return row | {name: json.dumps(row[name]) for name in columns}


def _summarise(changes: Changes, race: Race, version: int) -> None:
    rows = standings(race)
    for line, row in enumerate(rows, start=1):
        changes.put("results", line=line, **_with_json(attrs.asdict(row), "details", "crew"))
    cases = [_with_json(row, "links", "parties", "statements") for row in case_rows(race)]
    casebook = {"penalties": penalty_rows(race), "rulings": ruling_rows(race), "cases": cases}
    for table, entries in casebook.items():
        for line, entry in enumerate(entries, start=1):
            changes.put(table, line=line, **entry)
    winners = [row.driver for row in rows if row.position == 1]
    changes.put(
        "races",
        title=race.title,
        mode=race.mode.id,
        track=race.venue,
        phase=race.phase,
        level=race.level,
        winner=" and ".join(winners)
        if winners and (race.tape or not race.level.can_replay)
        else None,
        version=version,
        voided=race.voided,
        final_hash=race.tape.final_hash.hex() if race.tape else None,
        cars=len(race.cars),
        frames=race.tape.frames if race.tape else None,
    )
