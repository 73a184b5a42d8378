"""What the read models say about the races in a store."""

from typing import TYPE_CHECKING

from racereferee.api.base import Base
from racereferee.races import reports
from racereferee.races.ids import has_race
from racereferee.replay.log.race_topics import race_stream
from racereferee.replay.log.store import Store

if TYPE_CHECKING:
    pass


class Reading(Base):
    def races(self) -> list[reports.Row]:
        """Every race in the store, by id."""
        if not self.store.exists():
            return []
        with Store(self.store) as store:
            return reports.races(store)

    def version(self, race: str) -> int:
        """Of the race's stream, or 0 if the store has no such race."""
        if not self.store.exists():
            return 0
        with Store(self.store) as store:
            return store.last(race_stream(race)).version if has_race(store, race) else 0

    def results(self, race: str, *, as_of: int | None = None) -> reports.Results:
        """The classification, best first: now, or as it stood at the version `as_of`."""
        with self._archive.holding(race) as store:
            if as_of is None:
                return reports.results(store, race)
            return reports.results_as_of(store, race, as_of)

    def laps(self, race: str) -> list[reports.Row]:
        """Every lap, with its sectors and the car's position and gap as it ended."""
        with self._archive.holding(race) as store:
            return reports.laps(store, race)

    def incidents(self, race: str) -> list[reports.Row]:
        """The stewards' list."""
        with self._archive.holding(race) as store:
            return reports.incidents(store, race)

    def events(self, race: str, *, tape: bool = False) -> list[reports.Row]:
        """The race's own stream, or with `tape` its blocks of inputs."""
        with self._archive.holding(race) as store:
            return list((reports.blocks if tape else reports.events)(store, race))

    def open_cases(self) -> list[reports.Row]:
        """The protests and appeals that wait for a ruling, in all races, oldest first."""
        with Store(self.store) as store:
            return reports.open_cases(store)
