"""The eight steps that make a race ready. A failure names its step, and records nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs

from racereferee.answers.plugins import ActivationStep
from racereferee.catalogue.garages import Garages
from racereferee.catalogue.mode_packs import ModeFinder, ModePlugin
from racereferee.catalogue.race_plan import RacePlan
from racereferee.domain.errors import BadInputError, RefereeError, RefusedError
from racereferee.domain.modes.hud import panels_of
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import BUILTIN_ENGINE
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import require_valid
from racereferee.files.inputs_table import InputsTable, read_inputs
from racereferee.physics.engine import engine_class, engine_named
from racereferee.physics.road import road_for
from racereferee.races.archive import Archive, File
from racereferee.recording.grid import Drivers, Grid, grid_for
from racereferee.recording.ordering import Controller, Fights
from racereferee.recording.planning import planned
from racereferee.recording.racing import Readied, RunReport, readied, require_free, run_race
from racereferee.recording.tournaments import run_event
from racereferee.replay.log.location import Location
from racereferee.replay.playback.recorder import opening_of
from racereferee.replay.progress import Progress
from racereferee.replay.racefile.format import require_writable

_OVERRIDING = ("title", "mode", "track", "vehicle", "laps", "seed", "bots", "difficulty", "engine")


@attrs.frozen(kw_only=True)
class Request:
    """A race as it was asked for, with the arguments of `Referee.run`."""

    plan: File | None = None
    race: str | None = None
    title: str | None = None
    mode: Mode | File | None = None
    track: Track | File | None = None
    vehicle: Vehicle | File | None = None
    laps: int | None = None
    seed: int | None = None
    bots: int | None = None
    difficulty: str | None = None
    inputs: File | None = None
    drivers: Drivers = ()
    orders: Controller | Sequence[str] = ()
    fights: Fights | str | None = None
    online: bool = False
    export_to: File | None = None
    engine: str | None = None
    encoding: str | None = None


class Activation:
    """A request that has been through every step."""

    def __init__(self, store: Location, request: Request, progress: Progress) -> None:
        self._store, self._request, self._progress = store, request, progress
        self.steps: list[ActivationStep] = []
        with self._step("ValidateRequest") as did:
            self.plan, plugin, table = _validated(store, request)
            mode = self.plan.mode or CIRCUIT
            did(mode.id, f"from the plug-in {plugin.name}" if plugin else "")
        with self._step("LoadRequiredModules") as did:
            if plugin:
                plugin.load()
            name, version = engine_named(self.plan.engine or BUILTIN_ENGINE)
            engine_class(name, version)
            did(f"the engine {name}:{version}", *(plugin.pack.requires if plugin else ()))
        with self._step("ActivateGameFeature") as did:
            if plugin:
                plugin.activate(store)
                plugin.require_active()
            require_valid(mode, "the mode")
            did(f"scored by {mode.scoring}")
        with self._step("RegisterTrackRules") as did:
            self.grid: Grid = grid_for(self.plan, request.drivers, table)
            opening_of(setup := self.grid.setup, self.plan.title or mode.id, request.online)
            did(setup.track.id, f"{setup.ruleset.laps} laps", f"{len(setup.entries)} cars")
        with self._step("InjectRaceHUD") as did:
            did(*(panel.name for panel in panels_of(setup.mode)))
        with self._step("OpenTrackMap") as did:
            road = road_for(setup.track)
            did(f"{road.length_m:.0f} m", f"{road.stations} stations")
        with self._step("StartRaceState") as did:
            self._race = self._readied(self.grid)
            did(f"up to {self._race.recorder.race.phase}")
        with self._step("MarkReady") as did:
            # Loading the drivers can take long enough for someone else to take the id.
            require_free(store, self.plan.id)
            did(f"ready to record as {self.plan.id or 'the next free id'}")

    def run(self) -> RunReport:
        """Drive the race, after any heats that lead up to it."""

        def run_one(race_id: str | None, grid: Grid) -> RunReport:
            # A final is made ready again, so that its countdown is not dated before its heats.
            race = self._readied(grid) if self.grid.setup.ruleset.games.tournament else self._race
            return run_race(self._store, race_id, race, self._progress)

        return run_event(self._store, self.plan.id, self.grid, run_one)

    def _readied(self, grid: Grid) -> Readied:
        asked = self._request
        return readied(
            self.plan.title,
            grid,
            self._progress,
            online=asked.online,
            orders=asked.orders,
            fights=asked.fights,
        )

    @contextmanager
    def _step(self, name: str) -> Iterator[Callable[..., None]]:
        """Yield a function that is told what the step did."""
        done: list[str] = []
        try:
            yield lambda *words: done.extend(words)
        except RefereeError as error:
            first, line_break, rest = str(error).partition("\n")
            error.args = (f"{first} [{name}]{line_break}{rest}",)
            raise
        self.steps.append({"step": name, "detail": ", ".join(filter(None, done))})


def _validated(
    store: Location, request: Request
) -> tuple[RacePlan, ModePlugin | None, InputsTable | None]:
    if request.inputs is not None and (request.drivers or request.bots):
        raise BadInputError("an inputs file defines every entry, so give no bots or drivers")
    if request.export_to is not None:
        Archive(store).require_not_the_store(Path(request.export_to))
        require_writable(Path(request.export_to))
    modes, chosen = ModeFinder(), {name: getattr(request, name) for name in _OVERRIDING}
    plan = planned(Garages(store), request.plan, id=request.race, modes=modes, **chosen)
    if plan.mode and plan.mode.requires_online and not request.online:
        raise RefusedError(f"{plan.mode.id} requires online racing services")
    require_free(store, plan.id)
    table = None if request.inputs is None else read_inputs(Path(request.inputs), request.encoding)
    return plan, modes.plugin, table
