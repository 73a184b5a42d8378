"""Finds the race that a caller names, in a store or in a `.race` file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.races.ids import has_race, looks_like_a_file, require_race
from racereferee.replay.log.location import Location
from racereferee.replay.log.store import Store

if TYPE_CHECKING:
    from racereferee.replay.log.race_log import RaceLog

File = str | os.PathLike[str]


@attrs.frozen
class Archive:
    location: Location

    @contextmanager
    def holding(self, race: str) -> Iterator[Store]:
        """The open store, which has this race."""
        if not self.location.exists():
            raise BadInputError(
                f"there is no race {race!r}, because there is no store at {self.location}. "
                "Record a race first, or name another store with --store"
            )
        with Store(self.location) as store:
            require_race(store, race)
            yield store

    @contextmanager
    def log_of(self, race_or_file: File) -> Iterator["RaceLog"]:
        """Its tape is read as it is needed, so use it inside the block."""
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
        """A plain name is a stored race's before it is a file's."""
        if not isinstance(name, str) or looks_like_a_file(name):
            return True
        if not os.path.isfile(name):  # noqa: PTH113 (Path's raises on a name that is too long)
            return False
        if not self.location.exists():
            return True
        with Store(self.location) as store:
            return not has_race(store, name)

    def require_not_the_store(self, path: Path) -> None:
        if isinstance(self.location, Path) and path.resolve() == self.location.resolve():
            raise BadInputError(f"{path} is the store; export to another file")
