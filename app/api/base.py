"""What all of `Referee`'s methods share: the store, and who is told of progress."""

import weakref
from pathlib import Path

from racereferee.races.archive import Archive, File
from racereferee.replay.log.location import Location, Server, location_of
from racereferee.replay.progress import Progress, unreported


class Base:
    store: Location

    def __init__(
        self, store: File | Server = "referee.db", *, progress: Progress = unreported
    ) -> None:
        self.store = _temporary_store() if store == ":memory:" else location_of(store)
        self._archive = Archive(self.store)
        self._progress = progress


class _TemporaryPath(type(Path())):  # type: ignore[misc]
    """A path that can be weakly referenced, which a plain `Path` cannot."""


def _temporary_store() -> Path:
    """Return a store's path, whose folder is removed when nothing holds that path any more.

    It is on disk because each call, thread and audit worker opens the store for itself.
    """
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="referee-")
    path = _TemporaryPath(folder, "referee.db")
    weakref.finalize(path, shutil.rmtree, folder, ignore_errors=True)
    return path
