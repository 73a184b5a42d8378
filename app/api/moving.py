"""Races into and out of a store, and the store as a whole."""

from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from racereferee.api.base import Base
from racereferee.domain.setup.track import Track
from racereferee.projections.tables.read_models import ReadModels
from racereferee.races.archive import File
from racereferee.replay.log.location import Server, location_of
from racereferee.replay.log.store import Store

if TYPE_CHECKING:
    from racereferee.domain.setup.regulations import Regulations
    from racereferee.files.given import Given, Upload
    from racereferee.replay.log.backup import Backup


class Moving(Base):
    def import_file(
        self,
        file: "Given",
        race: str,
        *,
        rules: "Regulations | Given | None" = None,
        decisions: "Given | None" = None,
        track: Track | File | None = None,
        session: str = "",
        title: str | None = None,
        encoding: str | None = None,
    ) -> list[str]:
        """Take in a `.race` file, a lap table or a simulator's result, and return any warnings.

        Each file is a path, bytes or an `Upload`. A `.race` file is not verified.
        """
        from racereferee.catalogue.lookup import find_track
        from racereferee.races.importing import ImportOptions
        from racereferee.races.transfer import import_any

        if not isinstance(track, Track | None):
            track = find_track(track)
        options = ImportOptions(
            rules=rules,
            decisions=decisions,
            track=track,
            session=session,
            title=title,
            encoding=encoding,
        )
        return import_any(self.store, file, race, options)

    def export(self, race: File, file: File) -> str:
        """Write a `.race` file, and return its head."""
        from racereferee.replay.racefile.format import write_race_file

        with self._archive.log_of(race) as log:
            write_race_file(log, Path(file), self._progress)
        return log.head

    def export_bytes(self, race: File) -> bytes:
        """What `export` writes."""
        from racereferee.replay.racefile.format import race_file_bytes

        with self._archive.log_of(race) as log:
            return race_file_bytes(log)

    def export_warnings(self, race: File) -> list[str]:
        """What to know before passing on a race's `.race` file."""
        from racereferee.races.transfer import export_warnings

        with self._archive.reading(race) as found:
            return export_warnings(*found)

    def write_inputs(self, race: File, out: TextIO) -> None:
        """Write the table that `run(inputs=...)` reads."""
        from racereferee.races.transfer import write_race_inputs

        with self._archive.reading(race, tape=True) as found:
            write_race_inputs(*found, out)

    def source(self, race: File) -> "Upload":
        """The result file that an imported race was read from, byte for byte."""
        from racereferee.races.transfer import source_of

        with self._archive.reading(race) as found:
            return source_of(*found)

    def backup(self, target: File | Server) -> "Backup":
        """Copy the log to a path or a PostgreSQL URL, which is also how a store is moved."""
        from racereferee.replay.log.backup import back_up

        with Store(self.store) as store:
            return back_up(store, location_of(target), self._progress)

    def rebuild(self) -> int:
        """Recompute every read model from the log, and return how many races there are."""
        with Store(self.store) as store:
            return ReadModels(store, self._progress).rebuild()
