"""The loop in which bots choose inputs and the step runs on them."""

import math
from pathlib import Path

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS
from racereferee.physics.bots.footballer import play_ball
from racereferee.physics.bots.hands import change_gear
from racereferee.physics.bots.minds import Bot, Paddock, across_bots, bot_at, paddock_in
from racereferee.physics.bots.objectives import rev_for_launch
from racereferee.physics.bots.racer import follow_plan, improvise, plan, size_up
from racereferee.physics.bots.speed_plan import heed_gates
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiler import entry_point, kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import nearest
from racereferee.physics.v1.kernels.records import Memory
from racereferee.physics.v1.kernels.step import (
    CORE_SOURCES,
    HashArray,
    InputArray,
    can_go_on,
    run_frames,
)
from racereferee.physics.v1.kernels.world import Race, car_at, race_in

_PEDAL_NOTCH = 5
"""Bots move a pedal in notches of this many steps. It costs no time and makes a smaller log."""


@subroutine
def choose_inputs(race: Race, paddock: Paddock) -> None:
    """Set every bot's wheel, pedals and buttons for the next frame."""
    _get_ready(race, paddock)
    if not race.ball_radius_m:
        size_up(race, paddock)
        heed_gates(race, paddock)
        for index in range(int(race.entries)):
            if bot_at(paddock, index).driving:
                plan(race, bot_at(paddock, index), car_at(race, index))
        follow_plan(race, paddock)
    for index in range(int(race.entries)):
        bot, car = bot_at(paddock, index), car_at(race, index)
        if not bot.driving:
            _hold_still(race, bot, car)
        elif race.ball_radius_m:
            play_ball(race, bot, car)
        else:
            improvise(race, bot, car)
            change_gear(bot, car)


@across_bots
def _get_ready(race: Race, bot: Bot, car: Car) -> None:
    bot.buttons = 0.0
    released = race.frame >= car.release_frame + bot.reaction_frames
    able = (car.status != Status.RETIRED) & _readings_are_sound(car)
    bot.driving = pick(released & able, bot.is_bot, 0.0)


@kernel
def _hold_still(race: Race, bot: Bot, car: Car) -> None:
    bot.steer, bot.throttle, bot.brake = 0.0, 0.0, 1.0
    bot.steering_trim = bot.braking = 0.0
    if race.launch_window and car.status != Status.RETIRED:
        rev_for_launch(race, bot, car)


@kernel
def _readings_are_sound(car: Car) -> bool:
    """Asked first, because a clamp further on would turn NaN into a plausible number."""
    motion = car.speed_mps + car.forward_mps + car.velocity_x_mps + car.velocity_y_mps
    pose = car.along_m + car.offset_m + car.heading_x + car.heading_y + car.yaw_rate_rps
    condition = car.grip + car.paved_grip + car.tyre_wear_percent + car.brake_heat_c
    return abs(motion + pose + condition) < math.inf


@kernel
def _pedal_steps(pedal: float) -> int:
    return int(nearest(pedal * (PEDAL_STEPS / _PEDAL_NOTCH))) * _PEDAL_NOTCH


@entry_point(CORE_SOURCES, Path(__file__).parent)
def drive_frames(
    memory: Memory, minds: Memory, inputs: InputArray, hashes: HashArray, first: int, end: int
) -> int:
    """Like `run_frames`, after writing each bot's inputs over its part of the frame's row."""
    race, paddock = race_in(memory), paddock_in(minds)
    for frame in range(first, end):
        choose_inputs(race, paddock)
        for index in range(int(race.entries)):
            bot = bot_at(paddock, index)
            if bot.is_bot:
                inputs[frame, index, 0] = int(nearest(-bot.steer * STEER_STEPS)) & 0xFF
                inputs[frame, index, 1] = _pedal_steps(bot.throttle)
                inputs[frame, index, 2] = _pedal_steps(bot.brake)
                inputs[frame, index, 3] = int(bot.buttons)
        run_frames(memory, inputs, hashes, frame, frame + 1)
        if not can_go_on(race):
            return frame + 1
    return end
