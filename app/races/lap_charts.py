"""Attaches iRacing's lap chart to an imported result, which then has laps and incidents."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from racereferee.domain.decisions.imports import THE_FILE
from racereferee.domain.decisions.rereading import (
    chart_of,
    require_rereadable,
    rereading,
    succession_to,
)
from racereferee.domain.errors import RefusedError
from racereferee.domain.race.lap_chart import with_laps
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.reread_events import LapChart
from racereferee.domain.race.source import keeping
from racereferee.domain.race.steward_events import Stamp
from racereferee.domain.race.timesheet import Timesheet
from racereferee.files.given import Given, Upload, opened
from racereferee.files.timing.kinds import MAX_SOURCE_BYTES, is_lap_chart, read_timesheet
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.sources import source_of
from racereferee.replay.clock import now
from racereferee.replay.log.links import Record
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import RACE_TOPICS, race_in, race_stream
from racereferee.replay.log.source_log import SOURCE_TOPICS, head_naming, identified, source_stream
from racereferee.replay.log.store import Store

_RESULTS_WITHOUT_LAPS = ("iRacing", "iRacing CSV")


def lap_chart_in(file: Given, encoding: str | None) -> tuple[bytes, Timesheet] | None:
    """Return a lap chart's bytes and its reading, or None if the file is something else."""
    if not isinstance(file, bytes | Upload) and Path(file).is_dir():
        return None
    name, content = opened(file, "the file", MAX_SOURCE_BYTES)
    if not is_lap_chart(content, name, encoding):
        return None
    return content, read_timesheet(content, name, encoding=encoding)


def attach_laps(store: Store, race_id: str, content: bytes, laps: Timesheet) -> list[str]:
    """Keep a chart, and record the result as it reads with it. Return any warnings."""
    own, kept, warnings = race_stream(race_id), source_stream(race_id), list[str]()
    chart = LapChart(
        sha256=sha256(content).hexdigest(),
        kind=laps.kind,
        reader_version=laps.reader_version,
        encoding=laps.encoding,
    )

    def contents(streams: Mapping[str, list[Record]]) -> dict[str, Iterable[tuple[str, bytes]]]:
        race = identified(race_in(streams[own]), streams[kept])
        if attached := chart_of(race):
            if attached.sha256 == chart.sha256:
                return {}
            raise RefusedError(f"{race_id} already has a lap chart, and a race takes only one")
        race, imported = require_rereadable(race)
        if imported.kind not in _RESULTS_WITHOUT_LAPS or not imported.session.is_race:
            raise RefusedError(f"a lap chart goes with an iRacing race's result, unlike {race_id}")
        if race.phase is Phase.RESULTS:
            raise RefusedError(f"the results of {race_id} are final, so it takes no lap chart")
        if not race.source_head:
            raise RefusedError(
                f"{race_id} cannot keep a second file, because release 1 imported it; "
                "import its result under a new id, and attach the chart to that"
            )
        log = RaceLog(streams[own], lambda: iter(()), source=lambda: iter(streams[kept]))
        name, result = source_of(log, race_id)
        terms = imported.terms
        sheet = with_laps(
            read_timesheet(result, name, terms.session, terms.encoding, imported), laps
        )
        warnings[:] = *laps.warnings, *sheet.warnings
        stamp, naming = (
            Stamp(THE_FILE, "its lap chart was attached", now()),
            head_naming(race, content),
        )
        new = rereading(race, sheet, stamp, review=False, head_naming=naming, chart=chart)
        return {
            own: map(RACE_TOPICS.encode, new),
            kept: map(SOURCE_TOPICS.encode, keeping(content, succession_to(race, sheet).new)),
        }

    store.extend_together([own, kept], contents)
    ReadModels(store).catch_up()
    return warnings
