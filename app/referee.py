"""`Referee`: everything that the commands do, for programs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from racereferee.answers.plugins import ContestResult
from racereferee.api.checking import checked
from racereferee.api.facade import Api
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.races.archive import File

if TYPE_CHECKING:
    from racereferee.service.limits import ServiceLimits
    from racereferee.service.server import Service


@checked
class Referee(Api):
    """Records, judges and verifies the races in one store.

    `store` is a path, a PostgreSQL URL, or `":memory:"` for a store that is deleted with this
    object. It is opened for each call, and only writing creates it. During long work,
    `progress(work, share)` is called with a share from 0 to 1, or None.

    A method that only reads a race takes its id or the path of a `.race` file. Any method raises
    `BadInputError` for an unknown name, a bad file or a wrong value, `WrongTypeError` for an
    argument of the wrong type, and `StoreError` if the database fails.

    >>> referee = Referee(":memory:")
    >>> referee.verify(referee.run(bots=2, laps=1).race).verdict == "verified"
    True
    """

    def contest(
        self,
        folder: File,
        output: File,
        *,
        tracks: Sequence[Track | File] = (),
        laps: int | None = None,
        heats: int = 2,
        mode: Mode | File | None = None,
        vehicle: Vehicle | File | None = None,
        seed: int | None = None,
        frame_ms: int = 1000,
        total_s: int = 60,
        memory_mb: int = 512,
        trust: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> ContestResult:
        """Race the driver programs in `folder`, each in a process of its own, and rank them.

        There are `heats` on each track. `output` gets the site, the `.race` files and a store of
        its own. Called again, it drives only the heats that are missing. Raises `RefusedError` if
        there is no sandbox and no `trust`.
        """
        from racereferee.catalogue.lookup import find_track
        from racereferee.contests.contest import Terms, run_contest
        from racereferee.contests.isolation import Limits
        from racereferee.domain.setup.shipped_modes import CIRCUIT
        from racereferee.recording.planning import planned

        if isinstance(tracks, str):
            raise BadInputError(f"tracks must be a list, such as [{tracks!r}]")
        plan = planned(self.garages, mode=mode, vehicle=vehicle, laps=laps, seed=seed, bots=0)
        chosen = tracks or [(plan.mode or CIRCUIT).default_track]
        found = (one if isinstance(one, Track) else find_track(one) for one in chosen)
        terms = Terms(
            plans=[attrs.evolve(plan, track=track) for track in found],
            heats_per_track=heats,
            limits=Limits(frame_ms=frame_ms, total_s=total_s, memory_mb=memory_mb),
            trust=trust,
        )
        return run_contest(Path(folder), Path(output), terms, workers, scheduler, self._progress)

    def service(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        allowed_hosts: Sequence[str] = (),
        limits: "ServiceLimits | None" = None,
        key: File | None = None,
    ) -> "Service":
        """Return the HTTP service on this store, which runs for the length of a `with` block.

        Port 0 takes a free one. `allowed_hosts` are further names that it answers to. `key` is the
        private key that it seals races with. With none, an admin can make one in the browser.

        >>> with referee.service() as service:
        ...     service.url
        'http://127.0.0.1:...'
        """
        from racereferee.service.limits import ServiceLimits
        from racereferee.service.server import Service

        limits = limits or ServiceLimits()
        return Service(self, host, port, allowed_hosts=allowed_hosts, limits=limits, key=key)
