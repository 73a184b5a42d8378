"""Ghost runs: one car alone, recorded once it has been driven."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import attrs

from racereferee.catalogue.garages import Garages
from racereferee.catalogue.lookup import Reference
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.setup.shipped_modes import TIME_TRIAL
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.files.inputs_table import InputsTable
from racereferee.recording.grid import grid_for
from racereferee.recording.planning import planned
from racereferee.replay.log.race_log import RaceLog, stored_log
from racereferee.replay.log.store import Store
from racereferee.replay.playback.recorder import Recorder

if TYPE_CHECKING:
    from racereferee.physics.block import Block


def solo_setup(
    garages: Garages,
    plan: Reference | None,
    mode: Mode | Reference | None,
    track: Track | Reference | None,
    vehicle: Vehicle | Reference | None,
    laps: int | None,
    seed: int | None,
    engine: str | None = None,
) -> RaceSetup:
    """Return the set-up that `run` would make for one car. The default mode is a time trial."""
    chosen = planned(
        garages, plan, mode=mode, track=track, vehicle=vehicle, laps=laps, seed=seed, engine=engine
    )
    if len(chosen.entries) > 1:
        raise BadInputError(f"{plan} lists {len(chosen.entries)} entries; a ghost run has one car")
    name = next((entry.name for entry in chosen.entries if entry.name), "Ghost")
    entries = tuple(attrs.evolve(entry, name=name) for entry in chosen.entries)
    chosen = attrs.evolve(chosen, mode=chosen.mode or TIME_TRIAL, entries=entries)
    return grid_for(chosen, (), InputsTable((name,), b"")).setup


def ghost_log(setup: RaceSetup, driven: "Block") -> RaceLog:
    """Return the log, in memory, of a race that has been driven from its first frame."""
    recorder = Recorder(setup, "Ghost run")
    with TemporaryDirectory() as folder, Store(Path(folder, "ghost.db"), create=True) as store:
        recorder.start(store, "ghost")
        recorder.record(driven)
        recorder.finish()
        log = stored_log(store, "ghost")
        batches = list(log.batches())
    return RaceLog(log.records, lambda: iter(batches))
