"""Physics 1 as an engine: the Python face of the compiled step."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import INPUT_BYTES
from racereferee.domain.observations import Observation, Order, OrderKind, Retirement, Seen
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.block import BeforeFrame, Block, HashArray, InputArray
from racereferee.physics.cores.calls import EntryPoint
from racereferee.physics.cores.choosing import new_core
from racereferee.physics.cores.names import CoreName
from racereferee.physics.cores.native import require_native
from racereferee.physics.engine import Body, Engine, Progress
from racereferee.physics.v1.channels import Sampler
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.game_fields import WreckRule
from racereferee.physics.v1.kernels.neighbours import UNLISTED
from racereferee.physics.v1.kernels.passes import disturb
from racereferee.physics.v1.kernels.race_control import retire
from racereferee.physics.v1.kernels.records import Memory
from racereferee.physics.v1.kernels.step import can_go_on, run_frames
from racereferee.physics.v1.kernels.world import CARS_AT, PACK_CELLS, Phase, Report, car_at, race_in
from racereferee.physics.v1.scenery import body_of, scenery_of
from racereferee.physics.v1.setup.race import lay_out

_SEEN = {kind.value: kind for kind in Seen}
_HASH_BYTES = 8


Runner = Callable[[InputArray, HashArray, int, int], int]
"""Runs some of a block's frames, in the manner of `run_frames`."""


class Simulation(Engine):
    """One race under physics 1, from a valid set-up."""

    def __init__(self, setup: RaceSetup) -> None:
        super().__init__(setup)
        self.core = new_core()
        self.memory = self.core.keep(lay_out(setup))
        self.race = race_in(self.memory)
        self.cars: list[Car] = [car_at(self.race, index) for index in range(len(setup.entries))]
        self.extras = [car_at(self.race, i) for i in range(len(self.cars), int(self.race.cars))]
        """Police and traffic."""
        self._step: Runner = self.runner_of(run_frames)
        self.runner: Runner = self._step
        """Bots replace it with one that first writes their inputs."""
        self.frame_hash = 0
        self._samplers: dict[tuple[str, ...], Sampler] = {}

    @cached_property
    def bodies(self) -> list[Body]:
        return [body_of(*pair) for pair in zip_longest(self.cars + self.extras, self.setup.entries)]

    @cached_property
    def scenery(self) -> Mapping[str, Any]:
        return scenery_of(self.race)

    def prepare(self, progress: Progress) -> None:
        if self.core.name is CoreName.NATIVE:
            require_native(progress)

    def runner_of(self, entry: EntryPoint, *tables: Memory) -> Runner:
        """Make a runner of `entry(memory, *tables, inputs, hashes, first, end)` on this core."""
        run, memory = self.core.run, self.memory

        def run_rows(inputs: InputArray, hashes: HashArray, first: int, end: int) -> int:
            # A core may copy what it is given, so it is given only the rows that it needs.
            rows = inputs[first:end], hashes[first : end + 1]
            return first + run(entry, memory, *tables, *rows, 0, len(rows[0]))

        return run_rows

    @property
    def core_name(self) -> str:
        return self.core.name.value

    @property
    def frame(self) -> int:
        return int(self.race.frame)

    @property
    def over(self) -> bool:
        return self.race.phase == Phase.FINISHED

    def advance(self, inputs: InputArray) -> Block:
        return self.run(inputs, self.runner)

    def sample(self, channels: Sequence[str]) -> dict[str, Any]:
        sampler = self._sampler(channels)
        found = sampler.channels_in(self.memory[None, sampler.cells])
        return {name: column[0] for name, column in found.items()}

    def step_through(
        self,
        inputs: InputArray,
        before_frame: BeforeFrame | None,
        rows: Sequence[int],
        channels: Sequence[str],
    ) -> Block:
        sampler, samples = self._sampler(channels), list[Memory]()
        ends = [*(row + 1 for row in rows), len(inputs) + 1]

        # The step stops at the end of the race, and when it has no room for more observations.
        # Whoever acts before a frame must not do so for one that the step will not run.
        ask_first = before_frame or self.runner is not self._step

        def run_and_sample(given: InputArray, hashes: HashArray, row: int, end: int) -> int:
            while row < end and (not ask_first or can_go_on(self.race)):
                if before_frame:
                    before_frame(given[row])
                until = row + 1 if before_frame else min(ends[len(samples)], end)
                if (row := self.runner(given, hashes, row, until)) < until:
                    break
                if row == ends[len(samples)]:
                    samples.append(self.memory.take(sampler.cells))
            return row

        block = self.run(inputs, run_and_sample)
        return block._replace(samples=sampler.channels_in(np.array(samples)) if samples else {})

    def run(self, inputs: InputArray, runner: Runner) -> Block:
        """Advance by means of `runner`, which may write to its copy of the inputs."""
        if inputs.dtype != np.uint8 or inputs.shape[1:] != (len(self.cars), INPUT_BYTES):
            raise BadInputError(
                f"inputs must be {INPUT_BYTES} bytes for each of {len(self.cars)} cars"
            )
        # A core needs an array that is contiguous and writable.
        inputs = np.array(inputs, order="C")
        hashes = np.empty(len(inputs) + 1, dtype=np.uint64)
        hashes[0] = self.frame_hash
        observations: list[Observation] = []
        reached = 0
        # Anything may have been done to the memory since the last frame.
        disturb(self.race)
        self.race.pairs = UNLISTED
        while reached < len(inputs) and not self.over:
            reached = runner(inputs, hashes, reached, len(inputs))
            observations += self._collect()
        self.frame_hash = int(hashes[reached])
        return Block(inputs[:reached], hashes[1 : reached + 1], observations)

    def order(self, order: Order) -> None:
        disturb(self.race)
        if order.kind is OrderKind.RED_FLAG:
            self.race.red_flag = 1.0
            return
        if not 0 <= order.car < len(self.cars):
            raise BadInputError(f"an order names car {order.car}, which is not in this race")
        if order.kind is OrderKind.RETIRE:
            retire(self.race, self.cars[order.car], Retirement.ORDERED)
        elif order.kind in (OrderKind.FIGHT_WON, OrderKind.FIGHT_LOST):
            if self.race.wreck_rule == WreckRule.FIGHT and self.cars[order.car].wreck_frames:
                self.cars[order.car].fight_result = 1 if order.kind is OrderKind.FIGHT_WON else -1
        else:
            self.cars[order.car].penalty_due = order.kind

    def save(self) -> bytes:
        return self.frame_hash.to_bytes(_HASH_BYTES, "little") + self._changing().tobytes()

    def restore(self, saved: bytes) -> None:
        changing = self._changing()
        if len(saved) != _HASH_BYTES + changing.nbytes:
            raise BadInputError("this saved state is from another race or another version")
        self.frame_hash = int.from_bytes(saved[:_HASH_BYTES], "little")
        changing[:] = np.frombuffer(saved, dtype=np.float64, offset=_HASH_BYTES)

    def _sampler(self, channels: Sequence[str]) -> Sampler:
        if (key := tuple(channels)) not in self._samplers:
            self._samplers[key] = Sampler(self.race, self.cars + self.extras, key)
        return self._samplers[key]

    def _changing(self) -> Memory:
        return self.memory[: CARS_AT + int(self.race.packs) * PACK_CELLS]

    def _collect(self) -> list[Observation]:
        count, first = int(self.race.reports), int(self.race.reports_at)
        if not count:
            return []
        self.race.reports = 0.0
        cells = self.memory[first : first + count * len(Report.FIELDS)]
        frames, kinds, *rest = cells.astype(np.int64).reshape(count, -1).T.tolist()
        return list(map(Observation._make, zip(frames, map(_SEEN.get, kinds), *rest, strict=True)))
