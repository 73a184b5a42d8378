"""Reads an imported race's file with today's reader, to note a misreading or to correct it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import attrs

from racereferee.answers.races import Rereading
from racereferee.domain.decisions.race import race_from
from racereferee.domain.decisions.rereading import (
    chart_of,
    require_rereadable,
    rereading,
    succession_to,
)
from racereferee.domain.errors import RefereeError, RefusedError
from racereferee.domain.race.import_events import ResultImported
from racereferee.domain.race.reread_events import ResultReread
from racereferee.domain.race.source import PlayersNamed
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.succession import Succession, cars_named_in
from racereferee.domain.race.timesheet import Timesheet
from racereferee.domain.stewarding.panel import Voted, standing_votes
from racereferee.files.timing.kinds import all_formats, cause_of, read_timesheet
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.misreadings import differences
from racereferee.races.sources import source_of
from racereferee.replay.log.links import Record
from racereferee.replay.log.panel_log import PANEL_TOPICS, panel_stream
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import (
    RACE_TOPICS,
    race_events,
    race_in,
    race_stream,
)
from racereferee.replay.log.source_log import (
    SOURCE_TOPICS,
    head_naming,
    identified,
    source_events,
    source_stream,
)
from racereferee.replay.log.store import Store
from racereferee.replay.verify.imported import with_chart

_DIFFERENCES_NOTED = 5
_Contents = dict[str, Iterable[tuple[str, bytes]]]


class _Readings(NamedTuple):
    old: Timesheet
    new: Timesheet

    @property
    def agree(self) -> bool:
        told = [(one.session, one.cars, one.reports, one.imposed) for one in self]
        return told[0] == told[1]


def notes_on(log: RaceLog) -> tuple[str, ...]:
    """Return notes on a verified import, if today's reader would give it another result."""
    race = race_in(log.records)
    if not isinstance(imported := race.registration, ResultImported) or _is_current(imported):
        return ()
    try:
        found = list(differences(imported, *_readings(log, imported)))
    except RefereeError as error:
        return (f"today's reader refuses the result file: {cause_of(error)}",)
    if not found:
        return ()
    if (more := len(found) - _DIFFERENCES_NOTED) > 0:
        found[_DIFFERENCES_NOTED:] = [f"and {more} more"]
    try:
        require_rereadable(race)
    except RefusedError as error:
        advice = str(error)
    else:
        advice = "`referee reread RACE` records the correction, and keeps the rulings"
    return f"today's reader gives another result: {'; '.join(found)}", advice


def reread(store: Store, race_id: str, stamp: Stamp, *, review: bool) -> Rereading:
    """Record today's reading of a race's file. Nothing is recorded if it is the same."""
    own, kept, panel = race_stream(race_id), source_stream(race_id), panel_stream(race_id)
    done: Rereading

    def contents(streams: Mapping[str, list[Record]]) -> _Contents:
        nonlocal done
        done = {"race": race_id, "id": None, "version": 0, "changes": [], "warnings": []}
        recorded = race_events(streams[own])
        race, imported = require_rereadable(identified(race_from(recorded), streams[kept]))
        if _is_current(imported):
            return {}
        log = RaceLog(streams[own], lambda: iter(()), source=lambda: iter(streams[kept]))
        if (readings := _readings(log, imported)).agree:
            return {}
        chart, source = chart_of(race), source_events(streams[kept])
        sheet = with_chart(readings.new, chart, imported, source, read_timesheet)
        succession, naming = succession_to(race, sheet), head_naming(race)
        new = rereading(race, sheet, stamp, review=review, head_naming=naming, chart=chart)
        done["id"] = next(one.id for one in new if isinstance(one, ResultReread))
        done["changes"] = list(differences(imported, *readings))
        done["warnings"] = [*sheet.warnings, *_doubts(race, succession, sheet)]
        named = [PlayersNamed.of(succession.new)] * bool(race.source_head)
        return {
            own: map(RACE_TOPICS.encode, new),
            kept: map(SOURCE_TOPICS.encode, named),
            panel: map(PANEL_TOPICS.encode, _votes_followed(race, streams[panel], succession)),
        }

    version = store.extend_together([own, kept, panel], contents)[own].version
    ReadModels(store).catch_up()
    return done | {"version": version}


def _is_current(imported: ResultImported) -> bool:
    known = all_formats().get(imported.kind)
    return known is not None and imported.reader_version == max(known.readers)


def _readings(log: RaceLog, imported: ResultImported) -> _Readings:
    name, content = source_of(log, "the race")
    asked = content, name, imported.terms.session, imported.terms.encoding
    return _Readings(read_timesheet(*asked, imported), read_timesheet(*asked))


def _votes_followed(race: Race, panel: list[Record], succession: Succession) -> Iterator[Voted]:
    """Yield each standing vote again, if the cars that it names have moved."""
    said = [PANEL_TOPICS.decode(record.topic, record.body) for record in panel]
    for case in race.casebook.cases:
        votes = standing_votes(said, case)
        followed = [attrs.evolve(v, sanctions=succession.sanctions(v.sanctions)) for v in votes]
        yield from followed if followed != votes else ()


def _doubts(race: Race, succession: Succession, sheet: Timesheet) -> Iterator[str]:
    """Warn of each protested or penalised car that did not simply stay itself."""
    drivers = {car.driver for car in succession.new}
    for at in sorted(cars_named_in(race.casebook)):
        old, successor = succession.old[at], succession.successors[at]
        if successor is None or successor >= len(sheet.cars):
            yield f"{old.driver} is no longer in the file, and stays as a non-starter"
        elif parted := [name for name in old.co_drivers if name in drivers]:
            yield (
                f"{' and '.join(parted)} no longer shares a car with {old.driver}, who keeps its "
                "cases and penalties; check that they were meant so"
            )
        elif succession.successors.count(successor) > 1:
            now = succession.new[successor].driver
            yield f"the cases and penalties of {old.driver} now fall on all of {now}'s car"
