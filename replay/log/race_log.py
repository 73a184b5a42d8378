"""A race's streams: its events, and its tape, its recorded samples or its source."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING

import attrs

from racereferee.domain.decisions.race import race_from
from racereferee.domain.race.lifecycle import Level
from racereferee.domain.race.state import Race
from racereferee.replay.log.links import START, Record, TamperedError
from racereferee.replay.log.race_topics import (
    RECORDING_CLOSED,
    RECORDING_OPENED,
    race_events,
    race_stream,
    samples_stream,
    tape_stream,
)
from racereferee.replay.log.source_log import require_own_source, source_stream
from racereferee.replay.log.tape import BlockBatch, batches_in, tape_records

if TYPE_CHECKING:
    from racereferee.replay.log.store import Store


@attrs.frozen
class RaceLog:
    """A race's log, from a store or a file."""

    records: list[Record]
    """The race's own stream."""
    batches: Callable[[], Iterator[BlockBatch]]
    """Reads the tape from its start, which may be far too long to hold in memory."""
    samples: Callable[[], Iterator[Record]] = lambda: iter(())
    """Reads a recording's parts from the first."""
    source: Callable[[], Iterator[Record]] = lambda: iter(())
    """Reads an imported race's source. The drivers' file has none."""

    @property
    def head(self) -> str:
        """The last link, which depends on every byte of a race whose tape is closed."""
        return (self.records[-1] if self.records else START).link.hex()


def stored_log(store: "Store", race_id: str) -> RaceLog:
    """Return a race's log as it is at one moment, even while the race is being recorded."""
    tape, kept = tape_stream(race_id), source_stream(race_id)
    while True:
        last, last_kept = store.last(tape), store.last(kept)
        records = list(store.records(race_stream(race_id)))
        if (store.last(tape), store.last(kept)) == (last, last_kept):
            break

    def batches() -> Iterator[BlockBatch]:
        return batches_in(
            takewhile(lambda block: block.version <= last.version, store.records(tape))
        )

    def samples() -> Iterator[Record]:
        # A race at level `log` may have been given a recording since its events were read.
        recorded = any(one.topic in (RECORDING_OPENED, RECORDING_CLOSED) for one in records)
        return store.records(samples_stream(race_id)) if recorded else iter(())

    def source() -> Iterator[Record]:
        return islice(store.records(kept), last_kept.version)

    return RaceLog(records, batches, samples, source)


def intact_race(log: RaceLog) -> Race:
    """Return the race in a log, after every check that needs no physics."""
    race = race_from(race_events(log.records))
    head = START.link
    for block in tape_records(log.batches()):
        head = block.link
    if race.tape and race.tape.tape_head != head:
        raise TamperedError("the tape is not the one that the race names")
    samples_head = next(iter(deque(log.samples(), maxlen=1)), START).link
    due = race.recording.samples_head if race.recording else START.link
    still_open = race.level is Level.TELEMETRY and not race.recording
    if samples_head != due and not still_open:
        raise TamperedError("the samples are not those that the race names")
    require_own_source(race, log.source())
    return race
