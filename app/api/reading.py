"""What the read models say about the races in a store."""

import os

from racereferee.api.base import Base
from racereferee.races import reports
from racereferee.races.archive import File
from racereferee.races.ids import looks_like_a_file
from racereferee.replay.log.store import Store


class Reading(Base):
    def races(self) -> list[reports.Row]:
        """Every race in the store, by id."""
        if not self.store.exists():
            return []
        with Store(self.store) as store:
            return reports.races(store)

    def version(self, race: File) -> int:
        """Return the version of a race's stream, or 0 if there is no such race or file."""
        if looks_like_a_file(race) and os.path.isfile(race):  # noqa: PTH113
            with self._archive.log_of(race) as log:
                return len(log.records)
        return self._archive.stored_version(os.fspath(race))

    def results(self, race: File, *, as_of: int | None = None) -> reports.Results:
        """The classification, best first: now, or as it stood at the version `as_of`."""
        with self._archive.reading(race) as found:
            if as_of is None:
                return reports.results(*found)
            return reports.results_as_of(*found, as_of)

    def laps(self, race: File) -> list[reports.Row]:
        """Every lap, with its sectors and the car's position and gap as it ended."""
        with self._archive.reading(race) as found:
            return reports.laps(*found)

    def incidents(self, race: File) -> list[reports.Row]:
        """The stewards' list."""
        with self._archive.reading(race) as found:
            return reports.incidents(*found)

    def events(self, race: File, *, tape: bool = False) -> list[reports.Row]:
        """The race's own stream, or with `tape` its blocks of inputs."""
        with self._archive.reading(race, tape=tape) as found:
            return list((reports.blocks if tape else reports.events)(*found))

    def open_cases(self) -> list[reports.Row]:
        """The protests and appeals that wait for a ruling, in all races, oldest first."""
        with Store(self.store) as store:
            return reports.open_cases(store)
