"""Imports each result file in a folder or an archive, or each session in a file, as a race."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import attrs

from racereferee.answers.races import FileArrival
from racereferee.domain.errors import BadInputError, RefereeError, StoreError
from racereferee.files.bundles import Bundled, bundled_files
from racereferee.files.given import Given, Upload, opened
from racereferee.files.timing.kinds import MAX_SOURCE_BYTES, cause_of, sessions_in
from racereferee.races.ids import id_from, require_well_formed
from racereferee.races.importing import ImportOptions
from racereferee.races.transfer import import_single
from racereferee.replay.log.location import Location
from racereferee.replay.progress import Progress
from racereferee.replay.racefile.format import MAGIC


class Batch(NamedTuple):
    """One import of many races."""

    store: Location
    options: ImportOptions
    all_sessions: bool
    progress: Progress

    def run(self, given: Given, prefix: str) -> list[FileArrival]:
        """Import all that can be imported, and report on each race or failed file."""
        self._require_sensible(prefix)
        file = Upload("the file", given) if isinstance(given, bytes) else given
        files = bundled_files(file if isinstance(file, Upload) else Path(file))
        # A folder's only file is named as its neighbours will be, once it has some.
        alone = len(files) == 1 and (isinstance(file, Upload) or Path(file).is_file())
        ids = [prefix] if prefix and alone else _ids(files, prefix)
        rows: list[FileArrival] = []
        for done, (one, race) in enumerate(zip(files, ids, strict=True)):
            self.progress("Importing", done / len(files))
            try:
                upload = opened(one.read(), "the file", MAX_SOURCE_BYTES)
                rows += self._races_in(upload._replace(name=one.name), race)
            except BadInputError as error:
                rows.append(_failure(one.name, error))
        return rows

    def _require_sensible(self, prefix: str) -> None:
        if prefix:
            require_well_formed(prefix)
        if self.all_sessions and (self.options.session or self.options.pick is not None):
            raise BadInputError("--all imports every session, so it takes no --session or --pick")

    def _races_in(self, file: Upload, race: str) -> Iterator[FileArrival]:
        listed = []
        if self.all_sessions and not file.content.startswith(MAGIC):
            listed = sessions_in(file.content, file.name, self.options.encoding)
        names, ids = [one.name for one in listed] or [self.options.session], [race]
        if len(names) > 1:
            ids = _distinct([id_from(race, *name.casefold().split()) for name in names])
        for name, own_id in zip(names, ids, strict=True):
            yield self._import(file, own_id, attrs.evolve(self.options, session=name))

    def _import(self, file: Upload, race: str, options: ImportOptions) -> FileArrival:
        try:
            warnings = import_single(self.store, file, race, options)
        except StoreError:
            raise
        except RefereeError as error:
            return _failure(file.name, error)
        return {"file": file.name, "race": race, "warnings": warnings, "error": None}


def _failure(name: str, error: RefereeError) -> FileArrival:
    return {"file": name, "race": None, "warnings": [], "error": cause_of(error)}


def _ids(files: list[Bundled], prefix: str) -> list[str]:
    """Name each race after its file, and after its folders too if files share a name."""
    paths = [PurePosixPath(one.name) for one in files]
    stems = Counter(path.stem for path in paths)
    parts = ([*path.parent.parts * (stems[path.stem] > 1), path.stem] for path in paths)
    return _distinct([id_from(prefix, *own) for own in parts])


def _distinct(ids: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    repeats = Counter[str]()
    for wanted in ids:
        name = wanted
        while name in taken:
            repeats[wanted] += 1
            name = id_from(wanted, str(repeats[wanted] + 1))
        taken[name] = None
    return list(taken)
