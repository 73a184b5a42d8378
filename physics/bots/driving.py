"""The loop in which bots choose inputs and the step runs on them."""

import math

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS
from racereferee.physics.block import HashArray, InputArray
from racereferee.physics.bots.controls import change_gear
from racereferee.physics.bots.footballer import play_ball
from racereferee.physics.bots.objectives import rev_for_launch
from racereferee.physics.bots.racer import assess_car, follow_plan, plan, react
from racereferee.physics.bots.speed_plan import slow_for_gates
from racereferee.physics.bots.state import Bot, BotTable, across_bots, bot_at, bot_table_in
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import entry_point, kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import nearest
from racereferee.physics.v1.kernels.records import Memory
from racereferee.physics.v1.kernels.step import can_go_on, run_frames
from racereferee.physics.v1.kernels.world import Race, car_at, race_in

_PEDAL_NOTCH = 5
"""Bots move a pedal in notches of this many steps. It loses no lap time, and the log is smaller."""


@subroutine
def choose_inputs(race: Race, bot_table: BotTable) -> None:
    """Set every bot's wheel, pedals and buttons for the next frame."""
    _get_ready(race, bot_table)
    if not race.ball_radius_m:
        assess_car(race, bot_table)
        slow_for_gates(race, bot_table)
        for index in range(int(race.entries)):
            if bot_at(bot_table, index).driving:
                plan(race, bot_at(bot_table, index), car_at(race, index))
        follow_plan(race, bot_table)
    for index in range(int(race.entries)):
        bot, car = bot_at(bot_table, index), car_at(race, index)
        if not bot.driving:
            _hold_still(race, bot, car)
        elif race.ball_radius_m:
            play_ball(race, bot, car)
        else:
            react(race, bot, car)
            change_gear(bot, car)


@across_bots
def _get_ready(race: Race, bot: Bot, car: Car) -> None:
    bot.buttons = 0.0
    released = race.frame >= car.release_frame + bot.reaction_frames
    able = (car.status != Status.RETIRED) & _state_is_finite(car)
    bot.driving = pick(released & able, bot.is_bot, 0.0)


@kernel
def _hold_still(race: Race, bot: Bot, car: Car) -> None:
    bot.steer, bot.throttle, bot.brake = 0.0, 0.0, 1.0
    bot.steering_trim = bot.braking = 0.0
    if race.launch_window and car.status != Status.RETIRED:
        rev_for_launch(race, bot, car)


@kernel
def _state_is_finite(car: Car) -> bool:
    """Return whether the car's state is finite. A later clamp would hide a NaN."""
    motion = car.speed_mps + car.forward_mps + car.velocity_x_mps + car.velocity_y_mps
    pose = car.along_m + car.offset_m + car.heading_x + car.heading_y + car.yaw_rate_rps
    condition = car.grip + car.paved_grip + car.tyre_wear_percent + car.brake_heat_c
    return abs(motion + pose + condition) < math.inf


@kernel
def _pedal_steps(pedal: float) -> int:
    return int(nearest(pedal * (PEDAL_STEPS / _PEDAL_NOTCH))) * _PEDAL_NOTCH


@entry_point
def drive_frames(
    memory: Memory, bot_memory: Memory, inputs: InputArray, hashes: HashArray, first: int, end: int
) -> int:
    """Run frames as `run_frames` does, but first write the bots' inputs into each."""
    race, bot_table = race_in(memory), bot_table_in(bot_memory)
    for frame in range(first, end):
        choose_inputs(race, bot_table)
        for index in range(int(race.entries)):
            bot = bot_at(bot_table, index)
            if bot.is_bot:
                inputs[frame, index, 0] = int(nearest(-bot.steer * STEER_STEPS)) & 0xFF
                inputs[frame, index, 1] = _pedal_steps(bot.throttle)
                inputs[frame, index, 2] = _pedal_steps(bot.brake)
                inputs[frame, index, 3] = int(bot.buttons)
        run_frames(memory, inputs, hashes, frame, frame + 1)
        if not can_go_on(race):
            return frame + 1
    return end
