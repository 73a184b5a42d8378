"""A race in motion: the Python face of the compiled step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import INPUT_BYTES
from racereferee.domain.observations import Observation, Order, OrderKind, Retirement, Seen
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.physics.builtin.driver_views import look
from racereferee.physics.driver_view import DriverView
from racereferee.physics.road import road_for
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiler import has_machine_code
from racereferee.physics.v1.kernels.games.fields import WreckRule
from racereferee.physics.v1.kernels.neighbours import UNLISTED
from racereferee.physics.v1.kernels.passes import disturb
from racereferee.physics.v1.kernels.race_control import retire
from racereferee.physics.v1.kernels.records import Memory
from racereferee.physics.v1.kernels.step import HashArray, InputArray, run_frames
from racereferee.physics.v1.kernels.world import CARS_AT, PACK_CELLS, Phase, Report, car_at, race_in
from racereferee.physics.v1.setup.race import lay_out

_SEEN = {kind.value: kind for kind in Seen}
_HASH_BYTES = 8


class Stretch(NamedTuple):
    """Consecutive frames: what went in, and what came out."""

    inputs: InputArray
    hashes: HashArray
    observations: list[Observation]

    @classmethod
    def joined(cls, parts: "list[Stretch]") -> "Stretch":
        return cls(
            np.concatenate([part.inputs for part in parts]),
            np.concatenate([part.hashes for part in parts]),
            [seen for part in parts for seen in part.observations],
        )


Runner = Callable[[InputArray, HashArray, int, int], int]
"""Runs some of a stretch's frames, in the manner of `run_frames`."""


class Simulation:
    """One race, from a valid set-up. Frame 0 is the first of the countdown."""

    def __init__(self, setup: RaceSetup) -> None:
        self.setup = setup
        self.road = road_for(setup.track)
        self.memory = lay_out(setup)
        self.race = race_in(self.memory)
        self.cars: list[Car] = [car_at(self.race, index) for index in range(len(setup.entries))]
        self.extras = [car_at(self.race, i) for i in range(len(self.cars), int(self.race.cars))]
        """Police and traffic."""
        self.frame_hash = 0

    @property
    def frame(self) -> int:
        """The next frame to run."""
        return int(self.race.frame)

    @property
    def over(self) -> bool:
        return self.race.phase == Phase.FINISHED

    def advance(self, inputs: InputArray) -> Stretch:
        """Run a frame for each row of `inputs`, or fewer if the race ends."""
        return self.run(inputs, lambda *arguments: run_frames(self.memory, *arguments))

    def run(self, inputs: InputArray, runner: Runner) -> Stretch:
        if inputs.dtype != np.uint8 or inputs.shape[1:] != (len(self.cars), INPUT_BYTES):
            raise BadInputError(
                f"inputs must be {INPUT_BYTES} bytes for each of {len(self.cars)} cars"
            )
        # One array type, so that one compiled version serves every caller.
        inputs = np.require(inputs, requirements=["C", "W"])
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
        return Stretch(inputs[:reached], hashes[1 : reached + 1], observations)

    def order(self, order: Order) -> None:
        """Act on an order from race control. The next frame reports what came of it."""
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

    def view(self, car: int) -> DriverView:
        return look(self.race, self.road, self.setup, self.cars[car])

    def save(self) -> bytes:
        """A keyframe. Take it between frames, before any order for the next one."""
        return self.frame_hash.to_bytes(_HASH_BYTES, "little") + self._changing().tobytes()

    def restore(self, saved: bytes) -> None:
        """Go to a keyframe that a simulation of the same set-up saved."""
        changing = self._changing()
        if len(saved) != _HASH_BYTES + changing.nbytes:
            raise BadInputError("this saved state is from another race or another version")
        self.frame_hash = int.from_bytes(saved[:_HASH_BYTES], "little")
        changing[:] = np.frombuffer(saved, dtype=np.float64, offset=_HASH_BYTES)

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


def is_compiled() -> bool:
    """False if the next `advance` has to compile the step first."""
    return has_machine_code(run_frames)


def compile_core() -> None:
    no_inputs = np.zeros((0, 1, INPUT_BYTES), dtype=np.uint8)
    run_frames(np.zeros(PACK_CELLS), no_inputs, np.zeros(1, dtype=np.uint64), 0, 0)
