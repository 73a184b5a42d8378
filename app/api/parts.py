"""Everything that `Referee` does, except serve. The HTTP service is built on this."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from racereferee.api.reading import Reading
from racereferee.api.recording import Recording
from racereferee.api.replaying import Replaying
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.races.archive import File
from racereferee.races.ids import race_name

if TYPE_CHECKING:
    from racereferee.anticheat.auditor import Auditor
    from racereferee.anticheat.boards import Boards
    from racereferee.anticheat.floors import FloorReport
    from racereferee.api.tokens import Tokens
    from racereferee.catalogue.garages import Garages
    from racereferee.catalogue.lookup import Catalogue
    from racereferee.league.seasons import Seasons
    from racereferee.live.remote import Remote
    from racereferee.stewarding.stewards import Stewards


class Api(Recording, Reading, Replaying):
    """The methods that the commands, the HTTP service and users' programs share."""

    def stewards(self, race: File) -> "Stewards":
        """Protests, rulings, appeals, the record of them and the seal, for one race."""
        from racereferee.stewarding.stewards import Stewards

        return Stewards(self._archive, race_name(race))

    @property
    def garages(self) -> "Garages":
        """Custom builds, to list, lint, save and approve."""
        from racereferee.catalogue.garages import Garages

        return Garages(self.store)

    @property
    def seasons(self) -> "Seasons":
        """Championships, to open, add races to, amend and read."""
        from racereferee.league.seasons import Seasons

        return Seasons(self.store)

    @property
    def boards(self) -> "Boards":
        """Verified leaderboards, to open, export, submit to and read."""
        from racereferee.anticheat.boards import Boards

        return Boards(self.store, self._progress)

    @property
    def auditor(self) -> "Auditor":
        """Audits of many races, screening of input traces, and the review of what they flag."""
        from racereferee.anticheat.auditor import Auditor

        return Auditor(self.store, self._archive.is_file, self._progress)

    @property
    def tokens(self) -> "Tokens":
        """Access to the HTTP service, to give, list and revoke."""
        from racereferee.api.tokens import Tokens

        return Tokens(self.store)

    @staticmethod
    def catalogue(kind: str) -> "Catalogue[Any]":
        """The `tracks`, `vehicles`, `modes`, `tunes` or `rulesets`, to find, show or check."""
        from racereferee.catalogue.lookup import catalogue_of

        return catalogue_of(kind)

    def floor(
        self,
        plan: File | None = None,
        *,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        mode: Mode | File | None = None,
    ) -> "FloorReport":
        """The time that no clean lap can beat. By default: dry, alone, in a time trial."""
        from racereferee.anticheat.floors import floor_for
        from racereferee.recording.planning import planned

        return floor_for(planned(self.garages, plan, mode=mode, track=track, vehicle=vehicle))

    def publish(self, season_or_board: str, folder: File) -> list[str]:
        """Write a static site, and return the names of its files."""
        from racereferee.viewer.publishing import publish

        return publish(season_or_board, Path(folder), self.seasons, self.boards, self._presentation)

    @staticmethod
    def keygen(file: File) -> dict[str, str]:
        """Write a private key for `Stewards.seal`, and beside it the public one for `verify`."""
        from racereferee.replay.racefile.seals import write_key_pair

        public_file, key = write_key_pair(Path(file))
        return {"private_file": str(file), "public_file": str(public_file), "key": key.hex()}

    @staticmethod
    def remote(url: str, token: str) -> "Remote":
        """A lobby on a server, to open, start or drive in."""
        from racereferee.live.remote import Remote

        return Remote(url, token)
