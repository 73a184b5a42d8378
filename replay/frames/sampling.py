"""Footage: a whole race run through the real step again, and read off as it goes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from racereferee.domain.errors import RefusedError
from racereferee.domain.observations import Order
from racereferee.domain.race.events import Event, OrderGiven
from racereferee.domain.race.state import Race
from racereferee.physics.builtin.channels import car_readings, world_readings
from racereferee.physics.v1.kernels.records import Memory as Column
from racereferee.physics.v1.kernels.step import HashArray, InputArray, run_frames
from racereferee.physics.v1.kernels.world import CARS_AT, PACK_CELLS
from racereferee.physics.v1.simulation import Simulation
from racereferee.replay.log.race_log import RaceLog
from racereferee.replay.playback.seeking import tape_by_chapter
from racereferee.replay.progress import Progress, ready_simulation

MOST_POSES = 400_000
"""Over all cars. A race with more car-frames than this is sampled more thinly."""
_CHUNK_FRAMES = 300


@attrs.frozen(kw_only=True, eq=False)
class Footage:
    """A reading has a column for each car, and a row for every `every`th frame and for the last."""

    frames: int
    every: int
    cars: dict[str, Column]
    world: dict[str, Column]
    progress_m: Column
    """With the next, a row for every frame, and a column for each entry."""
    in_pits: Column
    simulation: Simulation
    keyframes: dict[int, bytes]

    @property
    def sampled_frames(self) -> Column:
        return sampled_frames(self.frames, self.every)


def sampling_for(car_frames: int) -> int:
    return max(-(-car_frames // MOST_POSES), 1)


def sampled_frames(frames: int, every: int) -> Column:
    return np.minimum(np.arange(0, frames + every - 1, every), frames - 1).astype(np.float64)


def shoot(
    race: Race, recorded: Sequence[Event], log: RaceLog, progress: Progress, only: int | None = None
) -> Footage:
    """It stops before any frame that does not replay. `only` keeps one car, at every frame."""
    simulation = ready_simulation(race.setup, progress)
    claimed = race.tape.frames if race.tape else sum(len(batch.hashes) for batch in log.batches())
    every = sampling_for(claimed * int(simulation.race.cars)) if only is None else 1
    kept, entries = slice(None) if only is None else slice(only, only + 1), len(race.cars)
    cars, world, dense = (defaultdict[str, list[Column]](list) for _ in range(3))

    def sample(copies: Column) -> None:
        for name, reading in car_readings(simulation, copies).items():
            cars[name].append(reading[:, kept].astype(np.float32))
        for name, reading in world_readings(simulation, copies).items():
            world[name].append(reading)

    frames, last, keyframes = 0, np.empty(0), dict[int, bytes]()
    for copies in _states(simulation, recorded, log, keyframes):
        sample(copies[-frames % every :: every])
        readings = car_readings(simulation, copies, "progress_m", "in_pits")
        dense["progress_m"].append(readings["progress_m"][:, :entries])
        dense["in_pits"].append(readings["in_pits"][:, :entries].astype(bool))
        frames, last = frames + len(copies), copies[-1:]
        progress("Replaying", min(frames / claimed, 1))
    if not frames:
        raise RefusedError("the race has no frames that replay; `referee verify` says why")
    if (frames - 1) % every:
        sample(last)
    return Footage(
        frames=frames,
        every=every,
        cars=_joined(cars),
        world=_joined(world),
        simulation=simulation,
        keyframes=keyframes,
        **_joined(dense),
    )


def _joined(parts: dict[str, list[Column]]) -> dict[str, Column]:
    return {name: np.concatenate(chunks) for name, chunks in parts.items()}


def _states(
    simulation: Simulation, recorded: Sequence[Event], log: RaceLog, keyframes: dict[int, bytes]
) -> Iterator[Column]:
    """Copies of the state after each frame, a chunk at a time. It fills `keyframes` on its way."""
    orders = defaultdict[int, list[Order]](list)
    for event in recorded:
        if isinstance(event, OrderGiven):
            orders[event.frame].append(Order(event.kind, event.car))
    memory, race = simulation.memory, simulation.race
    state = memory[: CARS_AT + int(race.packs) * PACK_CELLS]

    def run_and_copy(inputs: InputArray, hashes: HashArray, first: int, end: int) -> int:
        for row in range(first, end):
            for order in orders.pop(first_frame + row, ()):
                simulation.order(order)
            if run_frames(memory, inputs, hashes, row, row + 1) == row:
                return row
            copies[row] = state
        return end

    for chapter_frame, inputs, taped in tape_by_chapter(log):
        keyframes[chapter_frame] = simulation.save()
        for start in range(0, len(taped), _CHUNK_FRAMES):
            span, first_frame = slice(start, start + _CHUNK_FRAMES), simulation.frame
            copies, claimed = np.empty((_CHUNK_FRAMES, len(state))), taped[span]
            hashes = simulation.run(inputs[span], run_and_copy).hashes
            sound = int(np.logical_and.accumulate(hashes == claimed[: len(hashes)]).sum())
            if sound:
                yield copies[:sound]
            if sound < len(claimed):
                return
