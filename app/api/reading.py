"""`Referee`'s methods that read a race's tables."""

import os
from typing import TYPE_CHECKING

from racereferee.answers.races import EventRow, IncidentRow, LapRow, OpenCase, RaceRow
from racereferee.api.base import Base
from racereferee.races.archive import File
from racereferee.races.ids import looks_like_a_file
from racereferee.replay.log.store import Store

if TYPE_CHECKING:
    from racereferee.races.reports import Results


class Reading(Base):
    def races(self) -> list[RaceRow]:
        """Return every race in the store, sorted by id.

        >>> referee.races()[0]["id"]
        'clash'
        """
        from racereferee.races import reports

        if not self.store.exists():
            return []
        with Store(self.store) as store:
            return reports.races(store)

    def version(self, race: File) -> int:
        """Return the version of a race's stream, or 0 if there is no such race or file.

        >>> referee.version("never-run")
        0
        """
        if looks_like_a_file(race) and os.path.isfile(os.fspath(race)):  # noqa: PTH113
            with self._archive.log_of(race) as log:
                return len(log.records)
        return self._archive.stored_version(os.fspath(race))

    def results(self, race: File, *, as_of: int | None = None) -> "Results":
        """Return the classification, best first: now, or at the earlier version `as_of`.

        >>> [(row.position, row.driver) for row in referee.results("round-1").rows]
        [(1, 'Ann'), (2, 'Bob')]
        """
        from racereferee.races import reports

        with self._archive.reading(race) as found:
            if as_of is None:
                return reports.results(*found)
            return reports.results_as_of(*found, as_of)

    def laps(self, race: File) -> list[LapRow]:
        """Return every lap, with its sectors and the car's position and gap as it ended.

        >>> referee.laps("round-1")[0]["lap_ms"]
        50000
        """
        from racereferee.races import reports

        with self._archive.reading(race) as found:
            return reports.laps(*found)

    def incidents(self, race: File) -> list[IncidentRow]:
        """Return the stewards' list of incidents.

        >>> referee.incidents("clash.race")[0]["kind"]
        'contact'
        """
        from racereferee.races import reports

        with self._archive.reading(race) as found:
            return reports.incidents(*found)

    def events(self, race: File, *, tape: bool = False) -> list[EventRow]:
        """Return the events of the race's own stream, or with `tape` its blocks of inputs.

        >>> referee.events("clash", tape=True)[0]["type"]
        'InputBlock'
        """
        from racereferee.races import reports

        with self._archive.reading(race, tape=tape) as found:
            return list((reports.blocks if tape else reports.events)(*found))

    def open_cases(self) -> list[OpenCase]:
        """Return the protests and appeals that wait for a ruling, in all races, oldest first.

        >>> [(case["race"], case["id"]) for case in referee.open_cases()]
        [('round-1', 'P1')]
        """
        from racereferee.races import reports

        with Store(self.store) as store:
            return reports.open_cases(store)
