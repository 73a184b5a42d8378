"""Imports a result file as an earlier reader did."""

from hashlib import sha256
from types import SimpleNamespace

from racereferee.domain.decisions.imports import rulings_in, transcript
from racereferee.domain.decisions.race import decide, race_from
from racereferee.domain.race.import_events import Terms
from racereferee.domain.race.source import keeping
from racereferee.files.timing.kinds import read_timesheet
from racereferee.replay.clock import now
from racereferee.replay.log.links import START, linked
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.log.race_topics import RACE_TOPICS
from racereferee.replay.log.source_log import source_records
from racereferee.replay.racefile.format import race_file_bytes


def import_as_before(referee, content, *, apart=False):
    """Imports `r` with reader version 1, as release 1 did, or else with its source kept apart."""
    reader = SimpleNamespace(kind=read_timesheet(content, "f").kind, reader_version=1, encoding="")
    sheet = read_timesheet(content, "f", recorded=reader)
    source = source_records(keeping(content, sheet.cars)) if apart else []
    how = {"source_head": source[-1].link if apart else b"", "rules_version": 1 + apart}
    terms = Terms(sha256=sha256(content).hexdigest())
    events = list(transcript(sheet, content, terms, file_name="f", title="", at=now(), **how))
    for rule in list(rulings_in(sheet, events[0])):
        events += decide(race_from(events), rule)
    records = list(linked(START, map(RACE_TOPICS.encode, events)))
    log = RaceLog(records, lambda: iter(()), source=lambda: iter(source))
    referee.import_file(race_file_bytes(log), "r")
    return referee.stewards("r")
