"""One attempt at a fast lap: a bot's inputs, bent by a gene for each stretch of the road.

`scripts/exploits` tries to beat the floor with it. It is here so that the cores hold its code.
"""

from enum import IntEnum

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS, Button
from racereferee.physics.block import HashArray, InputArray
from racereferee.physics.bots.controls import pedal
from racereferee.physics.bots.driving import choose_inputs
from racereferee.physics.bots.speed_plan import planned_speed_mps
from racereferee.physics.bots.state import Bot, bot_at, bot_table_in
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import entry_point, kernel
from racereferee.physics.v1.kernels.maths import clamp, least, nearest
from racereferee.physics.v1.kernels.records import Memory
from racereferee.physics.v1.kernels.step import can_go_on, run_frames
from racereferee.physics.v1.kernels.world import Race, car_at, race_in

STRETCH_M = 40.0
DARING, AHEAD, STEER, TRICK, GENES = range(5)
"""Columns of a genome: a share of the planned speed, how far ahead the plan is read, steering to
add, and a `Trick`."""


class Trick(IntEnum):
    NONE = 0
    CLUTCH_KICKS = 1
    KICK_HELD_READY = 2
    NITROUS = 3
    HANDBRAKE_FLICKS = 4
    WIGGLE = 5
    RECOVERY = 6
    FLAT_OUT = 7
    """Into whatever is there: with a wide line, a cut or a wall ride."""


@kernel
def _play_trick(race: Race, bot: Bot, car: Car, trick: float) -> int:
    beat = int(race.frame) // 12 % 2
    if trick == Trick.FLAT_OUT or (trick == Trick.KICK_HELD_READY and bot.braking):
        bot.throttle = 1.0
        bot.brake = 0.0 if trick == Trick.FLAT_OUT else bot.brake
        return 0 if trick == Trick.FLAT_OUT else Button.CLUTCH.value
    if trick == Trick.WIGGLE:
        bot.steer += 0.8 * beat - 0.4
    elif trick == Trick.RECOVERY and car.speed_mps > 25.0:
        return Button.RECOVERY.value
    elif beat and trick == Trick.CLUTCH_KICKS:
        return Button.CLUTCH.value
    elif beat and trick == Trick.NITROUS:
        return Button.NITROUS.value
    elif beat and trick == Trick.HANDBRAKE_FLICKS:
        return Button.HANDBRAKE.value
    return 0


@entry_point
def attempt_frames(
    memory: Memory,
    bot_memory: Memory,
    genome: Memory,
    inputs: InputArray,
    hashes: HashArray,
    first: int,
    end: int,
) -> int:
    """Run frames as `drive_frames` does for one car. `genome` holds its rows end to end."""
    race, bot_table = race_in(memory), bot_table_in(bot_memory)
    bot, car = bot_at(bot_table, 0), car_at(race, 0)
    for frame in range(first, end):
        genes_at = int(car.along_m / STRETCH_M) % (len(genome) // GENES) * GENES
        daring, ahead_m = genome[genes_at + DARING], genome[genes_at + AHEAD]
        choose_inputs(race, bot_table)
        buttons = int(bot.buttons) & ~Button.NITROUS.value
        if car.status == Status.RACING and car.speed_mps > 5.0:
            here_mps = planned_speed_mps(race, bot, car, ahead_m)
            next_mps = planned_speed_mps(race, bot, car, ahead_m + 3.0)
            gain_m2ps2 = next_mps * next_mps - here_mps * here_mps
            slowing_mps2 = least(gain_m2ps2, 0.0) / 6.0 * (daring * daring)
            short_mps = daring * here_mps - car.forward_mps
            pedal(bot, car, 8.0 * short_mps + (slowing_mps2 if short_mps < 3.0 else 0.0))
            bot.steer += genome[genes_at + STEER]
            buttons |= _play_trick(race, bot, car, genome[genes_at + TRICK])
        inputs[frame, 0, 0] = int(nearest(-clamp(bot.steer, -1.0, 1.0) * STEER_STEPS)) & 0xFF
        inputs[frame, 0, 1] = int(nearest(bot.throttle * PEDAL_STEPS))
        inputs[frame, 0, 2] = int(nearest(bot.brake * PEDAL_STEPS))
        inputs[frame, 0, 3] = buttons
        run_frames(memory, inputs, hashes, frame, frame + 1)
        if not can_go_on(race):
            return frame + 1
    return end
