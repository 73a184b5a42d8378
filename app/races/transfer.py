"""Moves races into and out of a store."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from racereferee.domain.decisions.race import race_from
from racereferee.domain.errors import BadInputError, RefereeError, RefusedError, UnknownVersionError
from racereferee.domain.race.events import RaceRegistered
from racereferee.domain.race.import_events import ResultImported, kept_source
from racereferee.files.given import Given, Upload, opened
from racereferee.files.inputs_table import write_inputs
from racereferee.files.timing.kinds import MAX_SOURCE_BYTES, unreadable
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.ids import has_race, require_well_formed
from racereferee.races.importing import ImportOptions, import_result
from racereferee.replay.log.blocks import block_in
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_topics import (
    race_events,
    race_in,
    race_stream,
    samples_stream,
    tape_stream,
)
from racereferee.replay.log.store import ConflictError, Store


def write_race_inputs(store: Store, race_id: str, out: TextIO) -> None:
    """Write a race's inputs table to `out`."""
    race = race_from(race_events(list(store.records(race_stream(race_id)))))
    blocks = (block_in(record).inputs for record in store.records(tape_stream(race_id)))
    write_inputs(out, [entry.name for entry in race.setup.entries], blocks)


def export_warnings(store: Store, race_id: str) -> list[str]:
    """Return a warning if an export would hold personal data from the result file."""
    race = race_in(list(store.records(race_stream(race_id))))
    first, holds = race.registration, []
    if isinstance(first, ResultImported) and first.personal:
        holds.append(f"all of {first.file_name}, which holds {' and '.join(first.personal)}")
    if race.recording and race.recording.personal:
        holds.append(f"a recording, which holds {' and '.join(race.recording.personal)}")
    return [
        f"the export contains {one}; share it only with those who may see that" for one in holds
    ]


def source_of(store: Store, race_id: str) -> Upload:
    """Return the result file that a race was imported from."""
    recorded = race_events(list(store.records(race_stream(race_id))))
    if not isinstance(recorded[0], ResultImported):
        how = "driven here" if isinstance(recorded[0], RaceRegistered) else "made of a recording"
        raise RefusedError(f"{race_id} was {how}, so it has no result file")
    return Upload(recorded[0].file_name, kept_source(recorded))


def import_any(path: Location, file: Given, race_id: str, options: ImportOptions) -> list[str]:
    """Import a `.race` file, a recording or a result file, and return warnings."""
    from racereferee.races.importing_recordings import import_recording, recording_in
    from racereferee.replay.racefile.format import MAGIC, is_race_file

    # A `.race` file is read in place, because its tape can be larger than any result file.
    if not isinstance(file, bytes | Upload) and os.path.isfile(file) and is_race_file(Path(file)):  # noqa: PTH113
        return _import_race(path, Path(file), race_id, options)
    if read := recording_in(file, options):
        return import_recording(path, read, race_id, options)
    try:
        upload = opened(file, "the file", MAX_SOURCE_BYTES)
    except BadInputError as error:
        raise unreadable(str(error)) from None
    if not upload.content.startswith(MAGIC):
        return import_result(path, upload, race_id, options)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "uploaded.race")
        copy.write_bytes(upload.content)
        try:
            return _import_race(path, copy, race_id, options)
        except RefereeError as error:
            raise type(error)(str(error).replace(str(copy), upload.name)) from None


def _import_race(path: Location, source: Path, race_id: str, options: ImportOptions) -> list[str]:
    """Copy a `.race` file into the store. It is not replayed, so its claims are not checked."""
    from racereferee.replay.log.race_log import intact_race
    from racereferee.replay.log.tape import tape_records
    from racereferee.replay.racefile.format import errors_naming, read_race_file

    require_well_formed(race_id)
    if options != ImportOptions():
        raise BadInputError(
            f"{source} is a .race file, which brings its own rules, decisions, track and title, "
            "and needs no encoding"
        )
    try:
        log = read_race_file(source)
    except UnknownVersionError:
        raise
    except BadInputError as error:
        raise unreadable(str(error)) from None
    with errors_naming(source):
        race = intact_race(log)
    with Store(path, create=True) as store:
        if not has_race(store, race_id):
            tape = tape_records(log.batches())
            # Whoever took the id meanwhile may have imported this same file.
            with suppress(ConflictError):
                store.append(
                    {
                        race_stream(race_id): log.records,
                        tape_stream(race_id): tape,
                        samples_stream(race_id): log.samples(),
                    }
                )
        if log.records[-1] not in store.records(race_stream(race_id)):
            raise RefusedError(
                f"the id {race_id!r} is already taken in {path}, by a race that differs from "
                f"{source}; choose another with --id"
            )
        ReadModels(store).catch_up()
    ended = race.tape or not (race.level.can_replay or race.driving)
    return [] if ended else [f"the race was still in {race.phase} when it was exported"]
