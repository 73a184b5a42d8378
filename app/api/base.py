"""What every part of the facade shares."""

from racereferee.races.archive import Archive, File
from racereferee.replay.log.location import Location, Server, location_of
from racereferee.replay.progress import Progress, unreported


class Base:
    store: Location

    def __init__(
        self, store: File | Server = "referee.db", *, progress: Progress = unreported
    ) -> None:
        self.store = location_of(store)
        self._archive = Archive(self.store)
        self._progress = progress
