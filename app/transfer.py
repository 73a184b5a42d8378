"""Races on their way into and out of a store."""

from pathlib import Path
from typing import TextIO

from racereferee.domain.errors import RefusedError
from racereferee.domain.race_decisions import race_from
from racereferee.files.inputs_table import write_inputs
from racereferee.projections.views import Views
from racereferee.race_ids import has_race, require_well_formed
from racereferee.replay.blocks import block_in
from racereferee.replay.race_topics import race_events, race_stream, tape_stream
from racereferee.replay.store import Store


def write_race_inputs(store: Store, race_id: str, out: TextIO) -> None:
    race = race_from(race_events(list(store.records(race_stream(race_id)))))
    blocks = (block_in(record).inputs for record in store.records(tape_stream(race_id)))
    write_inputs(out, [car.driver for car in race.cars], blocks)


def import_race(path: Path, source: Path, race_id: str) -> list[str]:
    """Returns warnings. The driving is not replayed, so the file's claims stay claims."""
    from racereferee.replay.race_file import errors_naming, read_race_file
    from racereferee.replay.race_log import intact_race
    from racereferee.replay.tape import tape_records

    require_well_formed(race_id)
    log = read_race_file(source)
    with errors_naming(source):
        race = intact_race(log)
    with Store(path, create=True) as store:
        if not has_race(store, race_id):
            tape = tape_records(log.reels())
            store.append({race_stream(race_id): log.records, tape_stream(race_id): tape})
        elif log.records[-1] not in store.records(race_stream(race_id)):
            raise RefusedError(
                f"the id {race_id!r} is already taken in {path}, by a race that differs from "
                f"{source}; choose another with --id"
            )
        Views(store).catch_up()
    return [] if race.tape else [f"the race was still in {race.phase} when it was exported"]
