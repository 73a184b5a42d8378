"""The facade: everything that the commands do, for programs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from racereferee.archive import File
from racereferee.domain.mode import Mode
from racereferee.domain.track import Track
from racereferee.domain.vehicle import Vehicle
from racereferee.facade.reading import Reading
from racereferee.facade.recording import Recording
from racereferee.facade.replaying import Replaying

if TYPE_CHECKING:
    from racereferee.anticheat.auditor import Auditor
    from racereferee.anticheat.boards import Boards
    from racereferee.catalogue import Shelf
    from racereferee.floors import FloorReport
    from racereferee.garages import Garages
    from racereferee.live.remote import Remote
    from racereferee.seasons import Seasons
    from racereferee.service.limits import ServiceLimits
    from racereferee.service.server import Service
    from racereferee.stewarding.stewards import Stewards
    from racereferee.tokens import Tokens


class Referee(Recording, Reading, Replaying):
    """The races in one store: a path or a PostgreSQL URL.

    The store is opened for each call, and only writing creates it. During long work,
    `progress(work, share)` is called with a share from 0 to 1, or None.
    """

    def stewards(self, race: str) -> "Stewards":
        """Protests, rulings, appeals, the record of them and the seal, for one race."""
        from racereferee.stewarding.stewards import Stewards

        return Stewards(partial(self._archive.holding, race), race)

    @property
    def garages(self) -> "Garages":
        """Custom builds, to list, lint, save and approve."""
        from racereferee.garages import Garages

        return Garages(self.store)

    @property
    def seasons(self) -> "Seasons":
        """Championships, to open, add races to, amend and read."""
        from racereferee.seasons import Seasons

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
        from racereferee.tokens import Tokens

        return Tokens(self.store)

    @staticmethod
    def catalogue(kind: str) -> "Shelf[Any]":
        """The `tracks`, `vehicles`, `modes`, `tunes` or `rulesets`, to find, show or check."""
        from racereferee.catalogue import shelf_of

        return shelf_of(kind)

    def floor(
        self,
        plan: File | None = None,
        *,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        mode: Mode | File | None = None,
    ) -> "FloorReport":
        """The time that no clean lap can beat. By default: dry, alone, in a time trial."""
        from racereferee.floors import floor_for
        from racereferee.recording.planning import planned

        return floor_for(planned(self.garages, plan, mode=mode, track=track, vehicle=vehicle))

    def publish(self, season_or_board: str, folder: File) -> list[str]:
        """Write a static site, and return the names of its files."""
        from racereferee.viewer.publishing import publish

        return publish(season_or_board, Path(folder), self.seasons, self.boards, self._broadcast)

    @staticmethod
    def keygen(file: File) -> dict[str, str]:
        """Write a private key for `Stewards.seal`, and beside it the public one for `verify`."""
        from racereferee.replay.seals import write_key_pair

        public_file, key = write_key_pair(Path(file))
        return {"private_file": str(file), "public_file": str(public_file), "key": key.hex()}

    def service(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        allowed_hosts: Sequence[str] = (),
        limits: "ServiceLimits | None" = None,
    ) -> "Service":
        """The HTTP service on this store. It runs for the length of a `with` block."""
        from racereferee.service.limits import ServiceLimits
        from racereferee.service.server import Service

        return Service(
            self, host, port, allowed_hosts=allowed_hosts, limits=limits or ServiceLimits()
        )

    @staticmethod
    def remote(url: str, token: str) -> "Remote":
        """A lobby on a server, to open, start or drive in."""
        from racereferee.live.remote import Remote

        return Remote(url, token)
