"""Moves races into and out of a store."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from racereferee.domain.errors import BadInputError, RefereeError, RefusedError, UnknownVersionError
from racereferee.files.bundles import Bundled, bundled_files, is_bundle
from racereferee.files.given import Given, Upload, opened
from racereferee.files.text import NothingToReadError
from racereferee.files.timing.kinds import MAX_SOURCE_BYTES, unreadable
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.ids import add_race, require_well_formed
from racereferee.races.importing import ImportOptions, import_result
from racereferee.races.sources import NO_SOURCE, restore_source
from racereferee.replay.log.links import Record
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_topics import (
    race_in,
    race_stream,
    samples_stream,
    tape_stream,
)
from racereferee.replay.log.source_log import source_stream
from racereferee.replay.log.store import Store

if TYPE_CHECKING:
    from racereferee.races.importing_recordings import Read


class SeveralRacesError(BadInputError):
    """A folder or an archive of result files was given as one race."""


def import_any(path: Location, file: Given, race_id: str, options: ImportOptions) -> list[str]:
    """Import a `.race` file, a recording or a result file, and return warnings."""
    from racereferee.races.importing_recordings import import_recording
    from racereferee.replay.racefile.format import is_race_file

    # A `.race` file is read in place, because its tape can be larger than any result file.
    if not isinstance(file, bytes | Upload) and os.path.isfile(file) and is_race_file(Path(file)):  # noqa: PTH113
        return _import_race(path, Path(file), race_id, options)
    named = Upload("the file", file) if isinstance(file, bytes) else file
    named = named if isinstance(named, Upload) else Path(named)
    try:
        read = _recording_unless_one_result(named, options)
    except NothingToReadError as error:
        raise unreadable(str(error)) from None
    if read:
        if options.pick is not None:
            raise BadInputError(f"{named.name} is a recording, so it takes no --pick")
        return import_recording(path, read, race_id, options)
    try:
        upload = opened(file, "the file", MAX_SOURCE_BYTES)
    except BadInputError as error:
        raise unreadable(str(error)) from None
    return import_single(path, upload, race_id, options)


def import_single(
    path: Location, upload: Upload, race_id: str, options: ImportOptions
) -> list[str]:
    """Import a result file or a `.race` file, and return warnings."""
    from racereferee.replay.racefile.format import MAGIC

    if not upload.content.startswith(MAGIC):
        return import_result(path, upload, race_id, options)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "uploaded.race")
        copy.write_bytes(upload.content)
        try:
            return _import_race(path, copy, race_id, options)
        except RefereeError as error:
            raise type(error)(str(error).replace(str(copy), upload.name)) from None


def _recording_unless_one_result(file: Path | Upload, options: ImportOptions) -> "Read | None":
    """Read a recording, or raise `SeveralRacesError` for a folder or an archive of results."""
    from racereferee.races.importing_recordings import recording_in

    try:
        if read := recording_in(file, options):
            return read
    except BadInputError:
        # One damaged file must not keep out a folder's other results.
        if not is_bundle(file) or any(map(_is_positions, bundled_files(file))):
            raise
    if is_bundle(file):
        raise SeveralRacesError(
            f"{file.name} holds no positions, so each file in it is a race; use `import_races`"
        )
    return None


def _is_positions(file: Bundled) -> bool:
    from racereferee.files.positions.kinds import holds_positions

    try:
        return holds_positions(file.read())
    except BadInputError:
        return False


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
        streams: dict[str, Iterable[Record]] = {
            race_stream(race_id): log.records,
            tape_stream(race_id): tape_records(log.batches()),
            samples_stream(race_id): log.samples(),
            source_stream(race_id): log.source(),
        }
        added = add_race(store, race_id, streams)
        if log.records[-1] not in store.records(race_stream(race_id)):
            raise RefusedError(
                f"the id {race_id!r} is already taken in {path}, by a race that differs from "
                f"{source}; choose another with --id"
            )
        if race.source_head and not added:
            race = race_in(list(store.records(race_stream(race_id))))
            restore_source(store, race_id, race, list(log.source()))
        ReadModels(store).catch_up()
        if race.source_head and store.last(source_stream(race_id)).link != race.source_head:
            return [f"seasons will match the people in {race_id} by number and name: {NO_SOURCE}"]
    ended = race.tape or not (race.level.can_replay or race.driving)
    return [] if ended else [f"the race was still in {race.phase} when it was exported"]
