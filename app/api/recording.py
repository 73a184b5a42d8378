"""`Referee`'s methods that record a race, or finish one that was interrupted."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, cast

import attrs

from racereferee.answers.plugins import ActivationPlan
from racereferee.api.transfer import Transfer
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.files.given import Given
from racereferee.races.archive import File

if TYPE_CHECKING:
    from racereferee.recording.grid import Drivers
    from racereferee.recording.ordering import Controller, Fights
    from racereferee.recording.racing import RunReport


class Recording(Transfer):
    def run(
        self,
        plan: File | None = None,
        *,
        race: str | None = None,
        title: str | None = None,
        mode: Mode | File | None = None,
        track: Track | File | None = None,
        vehicle: Vehicle | File | None = None,
        laps: int | None = None,
        seed: int | None = None,
        bots: int | None = None,
        difficulty: Difficulty | str | None = None,
        inputs: File | None = None,
        drivers: "Drivers" = (),
        orders: "Controller | Sequence[str]" = (),
        fights: "Fights | str | None" = None,
        online: bool = False,
        export_to: File | None = None,
        engine: str | None = None,
        encoding: str | None = None,
    ) -> "RunReport":
        """Record a race under the id `race`, and return its report.

        An argument overrides `plan`, a TOML file, which overrides the mode. The cars are driven by
        `bots` and `drivers`, or by the table `inputs`. `orders` is race control, and `export_to`
        also writes a `.race` file. Raises `RefusedError` if the id is taken.

        >>> referee.run(race="heat-1", bots=3, laps=1).cars
        3
        """
        from racereferee.recording.activation import Activation, Request

        request = Request(
            plan=plan,
            race=race,
            title=title,
            mode=mode,
            track=track,
            vehicle=vehicle,
            laps=laps,
            seed=seed,
            bots=bots,
            difficulty=difficulty,
            inputs=inputs,
            drivers=drivers,
            orders=orders,
            fights=fights,
            online=online,
            export_to=export_to,
            engine=engine,
            encoding=encoding,
        )
        report = Activation(self.store, request, self._progress).run()
        if export_to is not None:
            self.export(report.race, export_to)
        return report

    def dry_run(self, plan: File | None = None, **choices: object) -> ActivationPlan:
        """Make a race ready as `run` would, with its arguments, and record nothing.

        >>> referee.dry_run(bots=2)["steps"][-1]["step"]
        'MarkReady'
        """
        from racereferee.recording.activation import Activation, Request

        for name in choices.keys() - attrs.fields_dict(Request).keys():
            raise BadInputError(f"dry_run() takes the arguments of run(), and not {name!r}")
        request = Request(plan=plan, **cast(dict[str, Any], choices))
        return {"steps": Activation(self.store, request, self._progress).steps}

    def resume(
        self,
        race: str,
        *,
        drivers: "Drivers" = (),
        difficulty: Difficulty | str | None = None,
        inputs: File | None = None,
        encoding: str | None = None,
    ) -> "RunReport":
        """Drive an interrupted race to its end, and return its report.

        Only `drivers` who are not bots must be named again. Raises `RefusedError` if it is over.

        >>> referee.resume("interrupted").race
        'interrupted'
        """
        from racereferee.files.inputs_table import read_inputs
        from racereferee.recording.planning import difficulty_named
        from racereferee.recording.resuming import resume_race

        if inputs is not None and (drivers or difficulty):
            raise BadInputError("an inputs file drives every car, so give no difficulty or drivers")
        level = None if difficulty is None else difficulty_named(difficulty)
        table = None if inputs is None else read_inputs(Path(inputs), encoding)
        with self._archive.holding(race) as store:
            return resume_race(store, race, drivers, level, table, self._progress)

    def abort(self, race: str, *, by: str = "", reason: str = "") -> int:
        """End an unfinished race with no result, and return its version.

        >>> version = referee.abort("interrupted", by="Sam", reason="power cut")
        """
        from racereferee.replay.log.aborting import abort_race

        with self._archive.holding(race) as store:
            return abort_race(store, race, by, reason)

    def record(
        self,
        game: str,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        server: str | None = None,
        forward: str | None = None,
        password: str = "",
        prefix: str = "",
        rules: Regulations | Given | None = None,
        accuracy_m: float | None = None,
        report: Callable[[str], None] = lambda _: None,
        stop: Event | None = None,
        clock: Callable[[], int] | None = None,
    ) -> list[str]:
        """Record each session of `ea-f1`, `ac` or `acc` as a race, and return the races' ids.

        It runs until Ctrl-C, or until `stop` is set. It listens on `host` and `port`, which for
        `acc` are the game's own. `server` (for `ac`) and `forward` are `HOST:PORT`. `report` is
        told what happens, and `clock` gives a packet's arrival in milliseconds since 1970.
        `accuracy_m` replaces the error that is assumed for the game's positions.

        >>> import threading
        >>> threading.Timer(0.1, (stop := threading.Event()).set).start()
        >>> referee.record("ea-f1", port=0, stop=stop)
        []
        """
        from racereferee.listening.listening import open_port, record
        from racereferee.listening.port import steady_clock
        from racereferee.races.importing import find_regulations

        regulations, clock = find_regulations(rules), clock or steady_clock()
        with open_port(game, host, port, server=server, forward=forward, clock=clock) as opened:
            return record(
                self.store,
                opened,
                password=password,
                prefix=prefix,
                regulations=regulations,
                report=report,
                stop=stop or Event(),
                accuracy_m=accuracy_m,
            )

    def recount(self, race: str, *, review: bool = False, by: str = "", reason: str = "") -> int:
        """Bring rulings on a tournament's heats into its final, and return the final's version.

        Raises `RefusedError` for points that are final, unless given `review`, `by` and `reason`.

        >>> version = referee.recount("tournament")
        """
        from racereferee.recording.tournaments import count_heats

        with self._archive.holding(race) as store:
            return count_heats(store, race, review=review, by=by, reason=reason)

    def stage(self, kind: str, *, race: str, seed: int = 0) -> str | None:
        """Record two laps with a scripted contact, to practise on. Return who was to cause it.

        >>> culprit = referee.stage("brake test", race="practice")
        """
        from racereferee.recording.staging import stage_contact

        words = kind.casefold().replace("-", " ")
        return stage_contact(
            self.store, race, words, seed, to_the_flag=True, progress=self._progress
        )
