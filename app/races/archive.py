"""Finds the race that a caller names, in a store or in a `.race` file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.races.ids import has_race, looks_like_a_file, race_name, require_race
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_topics import race_stream, tape_stream
from racereferee.replay.log.store import Store

if TYPE_CHECKING:
    from racereferee.replay.log.race_log import RaceLog

File = str | os.PathLike[str]


@attrs.frozen
class Archive:
    """A store's races, and the `.race` files that can be read in their place."""

    location: Location

    @contextmanager
    def holding(self, race: str) -> Iterator[Store]:
        """Open the store, which must have this race."""
        if looks_like_a_file(race_name(race)):
            raise BadInputError(
                f"{race} is a file, which can only be read. To change the race, import it first"
            )
        if not self.location.exists():
            raise BadInputError(
                f"there is no race {race!r}, because there is no store at {self.location}. "
                "Record a race first, or name another store with --store"
            )
        with Store(self.location) as store:
            require_race(store, race)
            yield store

    @contextmanager
    def reading(self, race: File, *, tape: bool = False) -> Iterator[tuple[Store, str]]:
        """Open a store that has the race, and give the race's id in it.

        A file goes into a temporary store, so that the same code answers for it as for a stored
        race. Its tape is copied only if `tape` is set.
        """
        name = os.fspath(race)
        if not self.is_file(race):
            with self.holding(name) as store:
                yield store, name
            return
        from tempfile import TemporaryDirectory

        from racereferee.replay.log.race_log import intact_race
        from racereferee.replay.log.tape import tape_records

        name = name.encode(errors="replace").decode()
        with (
            self.log_of(race) as log,
            TemporaryDirectory() as folder,
            Store(Path(folder, "file.db"), create=True) as store,
        ):
            intact_race(log)
            blocks = tape_records(log.batches()) if tape else ()
            store.append({race_stream(name): log.records, tape_stream(name): blocks})
            yield store, name

    @contextmanager
    def log_of(self, race_or_file: File) -> Iterator["RaceLog"]:
        """Open a race's log. Its tape is read on demand, so use it inside the block."""
        from racereferee.replay.log.race_log import stored_log
        from racereferee.replay.racefile.format import errors_naming, read_race_file

        if self.is_file(race_or_file):
            log = read_race_file(path := Path(race_or_file))
            with errors_naming(path):
                yield log
        else:
            with self.holding(race := os.fspath(race_or_file)) as store:
                yield stored_log(store, race)

    def is_file(self, name: File) -> bool:
        """Return whether `name` means a file. A stored race wins over a file of the same name."""
        if looks_like_a_file(name):
            return True
        # Unlike Path's method, this does not raise on a name that is too long.
        return os.path.isfile(name) and not self.stored_version(os.fspath(name))  # noqa: PTH113

    def stored_version(self, race: str) -> int:
        """Return the version of a race in the store, or 0. It never looks at a file."""
        if not self.location.exists():
            return 0
        with Store(self.location) as store:
            return store.last(race_stream(race)).version if has_race(store, race) else 0

    def require_not_the_store(self, path: Path) -> None:
        if isinstance(self.location, Path) and path.resolve() == self.location.resolve():
            raise BadInputError(f"{path} is the store; export to another file")
