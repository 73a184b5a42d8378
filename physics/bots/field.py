"""A field of bots for one simulation."""

from collections.abc import Sequence

import attrs
import numpy as np

from racereferee.domain.inputs import INPUT_BYTES
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.physics.block import Block, InputArray
from racereferee.physics.bots.driving import drive_frames
from racereferee.physics.bots.racing_line import racing_lines
from racereferee.physics.bots.state import (
    Bot,
    BotTable,
    GateAdvice,
    Line,
    LinePoint,
    bot_at,
    bot_table_in,
)
from racereferee.physics.v1.kernels.car import LANES
from racereferee.physics.v1.kernels.maths import FRAME_S, Purpose, chance, lerp
from racereferee.physics.v1.kernels.records import Allocator, Cell, Memory, write_table
from racereferee.physics.v1.simulation import Simulation


@attrs.frozen
class _Skill:
    pace: float
    pace_spread: float
    """Each bot's own pace is up to this much lower."""
    power: float
    mistake_chance: float
    """The chance of a mistake in each 200 m."""
    reaction_s: float
    pit_skill: float


_SKILLS = {
    Difficulty.NOVICE: _Skill(0.72, 0.08, 0.88, 0.08, 0.50, 0.4),
    Difficulty.AMATEUR: _Skill(0.82, 0.08, 0.94, 0.05, 0.38, 0.6),
    Difficulty.PRO: _Skill(0.91, 0.08, 0.98, 0.03, 0.28, 0.8),
    Difficulty.EXPERT: _Skill(1.03, 0.05, 1.00, 0.01, 0.20, 0.95),
}


class Bots:
    """The bots that drive each car with a difficulty. The same set-up gives the same race."""

    def __init__(self, simulation: Simulation, difficulties: Sequence[Difficulty | None]) -> None:
        self._simulation = simulation
        self.bot_memory = simulation.core.keep(_lay_out_bots(simulation, difficulties))
        self.drive = simulation.runner_of(drive_frames, self.bot_memory)
        """Writes the bots' inputs, and runs some frames."""

    def race(self, frames: int, given: InputArray | None = None) -> Block:
        """Advance the simulation. `given` holds the inputs of the cars that are not bots."""
        shape = (frames, len(self._simulation.cars), INPUT_BYTES)
        inputs = np.zeros(shape, dtype=np.uint8) if given is None else given[:frames]
        return self._simulation.run(inputs, self.drive)


def _lay_out_bots(simulation: Simulation, difficulties: Sequence[Difficulty | None]) -> Memory:
    road, setup = simulation.road, simulation.setup
    bots = {index: _SKILLS[level] for index, level in enumerate(difficulties) if level}
    gates = [gate for gate in setup.track.gates if gate.corner_speed_mps]
    points = len(Line) * road.stations
    allocator = Allocator(BotTable)
    bots_at = allocator.take(Bot, -(-len(simulation.cars) // LANES) * LANES)
    gates_at, lines_at = allocator.take(GateAdvice, len(gates)), allocator.take(LinePoint, points)
    plans_at = {index: allocator.take(Cell, points + len(Line)) for index in bots}
    rivals_at = {index: allocator.take(Cell, int(simulation.race.cars)) for index in bots}
    bot_memory = allocator.memory()
    bot_table = bot_table_in(bot_memory)
    bot_table.bots_at = bots_at
    if not bots:
        return bot_memory

    lines = racing_lines(road, max(car.half_width_m for car in simulation.cars))
    columns = {name: column.ravel() for name, column in attrs.asdict(lines).items()}
    write_table(bot_memory, lines_at, LinePoint, **columns)
    advice = {name: np.array([getattr(gate, name) for gate in gates]) for name in GateAdvice.FIELDS}
    write_table(bot_memory, gates_at, GateAdvice, **advice | {"at_m": advice["at_m"] * road.scale})
    first = bot_at(bot_table, 0)  # It holds the gates for all, even where its car has no bot.
    first.fill(gates_at=gates_at - first.start, gates=len(gates))
    for index, skill in bots.items():
        own_at = bot_at(bot_table, index).start
        talent, alertness = (
            chance(setup.seed, moment, index, Purpose.BOT_CHARACTER) for moment in (-1, -2)
        )
        bot_at(bot_table, index).fill(
            is_bot=1,
            lines_at=lines_at - own_at,
            rivals_at=rivals_at[index] - own_at,
            plans_at=plans_at[index] - own_at,
            gates_at=gates_at - own_at,
            gates=len(gates),
            signals=len(setup.track.signals),
            pace=skill.pace - skill.pace_spread * (1 - talent),
            power=skill.power - 0.5 * skill.pace_spread * (1 - talent),
            mistake_chance=skill.mistake_chance,
            reaction_frames=lerp(0.7, 1.3, alertness) * skill.reaction_s / FRAME_S,
            pit_skill=skill.pit_skill,
            mandatory_stops=setup.ruleset.pit.mandatory_stops,
            lane=np.sign(round(simulation.cars[index].offset_m)),
            wanted_lane=np.sign(round(simulation.cars[index].offset_m)),
            commit_frames=240,
            misjudged_block=0.5,  # Matches no block, since blocks are whole numbers.
        )
    return bot_memory
