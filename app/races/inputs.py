"""Writes a stored race's inputs as a table."""

from typing import TextIO

from racereferee.domain.decisions.race import race_from
from racereferee.files.inputs_table import write_inputs
from racereferee.replay.log.blocks import block_in
from racereferee.replay.log.race_topics import race_events, race_stream, tape_stream
from racereferee.replay.log.store import Store


def write_race_inputs(store: Store, race_id: str, out: TextIO) -> None:
    race = race_from(race_events(list(store.records(race_stream(race_id)))))
    blocks = (block_in(record).inputs for record in store.records(tape_stream(race_id)))
    write_inputs(out, [entry.name for entry in race.setup.entries], blocks)
