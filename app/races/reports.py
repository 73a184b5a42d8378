"""Reads a stored race's results, laps, incidents, casebook and events."""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any, cast

import attrs

from racereferee.answers.races import (
    CaseRow,
    EventRow,
    IncidentRow,
    LapRow,
    OpenCase,
    PenaltyRow,
    RaceRow,
    ResultRow,
)
from racereferee.domain.decisions.race import history, race_from
from racereferee.domain.errors import BadInputError
from racereferee.domain.race.crews import CrewMember, Stint
from racereferee.domain.race.events import Event, frame_of
from racereferee.domain.race.import_events import CarTimed, IncidentReported, SourceKept
from racereferee.domain.race.lifecycle import Level, Phase
from racereferee.domain.race.recording_events import CarFollowed, IncidentFound
from racereferee.domain.race.state import Race, Status
from racereferee.domain.scoring.classification import Standing, standings
from racereferee.projections.tables.read_models import ReadModels
from racereferee.replay.log.blocks import block_in
from racereferee.replay.log.codec import as_data
from racereferee.replay.log.links import START
from racereferee.replay.log.race_topics import race_events, race_stream, tape_stream
from racereferee.replay.log.store import Store

Row = dict[str, Any]

_RESULTS = "SELECT * FROM results JOIN races USING (race) WHERE race = ? ORDER BY line"
_INCIDENTS = "SELECT * FROM incidents WHERE race = ? ORDER BY harm_ms DESC NULLS LAST, incident"
_SECTORS = "SELECT * FROM sectors WHERE race = ? ORDER BY sector"
_LAPS = """SELECT * FROM laps LEFT JOIN (SELECT * FROM positions WHERE race = ?1)
    USING (race, lap, driver, elapsed_ms) WHERE race = ?1 ORDER BY lap, position NULLS LAST"""
_OPEN_CASES = """SELECT race, id, kind, "by", against, reason FROM cases JOIN races USING (race)
    WHERE coalesce(decided_by, '') = '' AND NOT voided ORDER BY received, line"""
_LAP_FLAGS = ("valid", "contact", "wall_hit", "excursion", "recovery", "pit_lane")

# pandas takes the names of its columns from a dataclass, but not from an attrs class.
dataclasses.dataclass(Standing, init=False, repr=False, eq=False, match_args=False)


@attrs.frozen
class Results:
    """A race's classification, best first. `pandas.DataFrame(results.rows)` takes its rows."""

    version: int
    """Of the race's stream. Give it as `as_of` to read these results again later."""
    phase: Phase
    level: Level
    rows: tuple[Standing, ...]


def races(store: Store) -> list[RaceRow]:
    rows = ReadModels(store).query("SELECT * FROM races ORDER BY race")
    rows = [{"id": row.pop("race"), **row, "voided": bool(row["voided"])} for row in rows]
    return cast(list[RaceRow], rows)


def results(store: Store, race_id: str) -> Results:
    rows = _rows(store, race_id, _RESULTS)
    if not rows:
        return results_as_of(store, race_id, store.last(race_stream(race_id)).version)
    names = attrs.fields_dict(Standing).keys() - {"status", "details", "crew"}
    lines = tuple(
        Standing(
            **{name: row[name] for name in names},
            status=Status(row["status"]),
            details=json.loads(row["details"]),
            crew=tuple(map(_member, json.loads(row["crew"]))),
        )
        for row in rows
    )
    return Results(rows[0]["version"], Phase(rows[0]["phase"]), Level(rows[0]["level"]), lines)


def _member(row: Row) -> CrewMember:
    stints = tuple(Stint(**one) for one in row.pop("stints"))
    return CrewMember(**row, stints=stints)


def results_as_of(store: Store, race_id: str, version: int) -> Results:
    records = list(store.records(race_stream(race_id)))
    if not 1 <= version <= len(records):
        raise BadInputError(f"{race_id} has versions 1 to {len(records)}, not {version}")
    race = race_from(race_events(records[:version]))
    return Results(version, race.phase, race.level, tuple(standings(race)))


def standing_json(row: Standing) -> ResultRow:
    """Return a result's row with the keys that JSON and CSV give it."""
    data = attrs.asdict(row)
    data["car_class"] = data["car_class"] or None
    data["crew"] = [one | {"stints": list(one["stints"])} for one in data["crew"]]
    return cast(ResultRow, {name.removeprefix("car_"): value for name, value in data.items()})


def open_cases(store: Store) -> list[OpenCase]:
    return cast(list[OpenCase], ReadModels(store).query(_OPEN_CASES))


def incidents(store: Store, race_id: str) -> list[IncidentRow]:
    rows = [
        {
            "id": row.pop("incident"),
            "drivers": [name for key in ("driver", "other_driver") if (name := row.pop(key))],
            **row,
        }
        for row in _rows(store, race_id, _INCIDENTS)
    ]
    for row in rows:
        recorded = {name: row.pop(name) for name in ("certainty", "harm_ms", "also")}
        if recorded["certainty"]:
            row.update(recorded, also=json.loads(recorded["also"]))
    return cast(list[IncidentRow], rows)


def penalties(store: Store, race_id: str) -> list[PenaltyRow]:
    rows = _rows(store, race_id, "SELECT * FROM penalties WHERE race = ? ORDER BY line")
    for row in rows:
        row.update(
            {flag: bool(row[flag]) for flag in ("revoked", "served") if row[flag] is not None}
        )
    return cast(list[PenaltyRow], rows)


def cases(store: Store, race_id: str) -> list[CaseRow]:
    rows = _rows(store, race_id, "SELECT * FROM cases WHERE race = ? ORDER BY line")
    for row in rows:
        row.update({key: json.loads(row[key]) for key in ("links", "parties", "statements")})
    return cast(list[CaseRow], rows)


def laps(store: Store, race_id: str) -> list[LapRow]:
    sectors: dict[tuple[str, int], list[int]] = {}
    for row in _rows(store, race_id, _SECTORS):
        sectors.setdefault((row["driver"], row["lap"]), []).append(row["sector_ms"])
    rows = _rows(store, race_id, _LAPS)
    for row in rows:
        row.update({flag: bool(row[flag]) for flag in _LAP_FLAGS})
        row["sectors_ms"] = sectors.get((row["driver"], row["lap"]), [])
    return cast(list[LapRow], rows)


def events(store: Store, race_id: str) -> Iterator[EventRow]:
    return EventReader(race_id).new_rows(store)


class EventReader:
    """Reads a race's events from where it last stopped, so following one costs only what is new."""

    def __init__(self, race_id: str) -> None:
        self._stream, self._last = race_stream(race_id), START
        self.race: Race | None = None

    def new_rows(self, store: Store) -> Iterator[EventRow]:
        records = list(store.records(self._stream, self._last))
        recorded = race_events(records)
        races = history(recorded, self.race, self._last.version + 1)
        for record, event, race in zip(records, recorded, races, strict=True):
            self._last, self.race = record, race
            yield _event_row(record.version, event, race)


def _event_row(version: int, event: Event, race: Race) -> EventRow:
    row = {"version": version, "type": type(event).__name__, "frame": frame_of(event)}
    fields = _event_fields(event)
    for name, value in {**fields.pop("stamp", {}), **fields}.items():
        if name in ("car", "other_car") and value is not None and value >= 0:
            row[name.replace("car", "driver")] = race.cars[value].driver
        if name == "race_file":
            name, value = "race_file_bytes", len(value)  # noqa: PLW2901
        row[name] = value.hex() if isinstance(value, bytes) else value
    return cast(EventRow, row)


def _event_fields(event: Event) -> Row:
    match event:
        case SourceKept():
            return {"bytes": len(event.content)}
        case CarTimed(part) | IncidentReported(part) | CarFollowed(part) | IncidentFound(part):
            return dict(as_data(part))
    return dict(as_data(event))


def blocks(store: Store, race_id: str) -> Iterator[EventRow]:
    for record in store.records(tape_stream(race_id)):
        block = block_in(record)
        row = {
            "version": record.version,
            "type": "InputBlock",
            "frame": block.first_frame,
            "frames": block.frames,
            "cars": block.cars,
            "final_hash": block.final_hash.hex(),
            "link": record.link.hex(),
        }
        yield cast(EventRow, row)


def _rows(store: Store, race_id: str, query: str) -> list[Row]:
    """Run a query on one race's read models, and leave out the columns that only key them."""
    views = ReadModels(store)
    for row in views.query("SELECT problem FROM races WHERE race = ?", [race_id]):
        if row["problem"]:
            raise BadInputError(f"cannot read {race_id}: {row['problem']}")
    rows = views.query(query, [race_id])
    return [{name: row[name] for name in row if name not in ("race", "line")} for row in rows]
