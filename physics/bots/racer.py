"""A bot that races along the road: on its line, as fast as its plan and the traffic allow.

A frame takes four stages. Those that are only arithmetic serve a pack of bots at a time.
"""

import math

from racereferee.domain.inputs import FRAMES_PER_SECOND, Button
from racereferee.physics.bots.controls import pedal, tap, turn
from racereferee.physics.bots.objectives import (
    drift,
    fly,
    press_action,
    seek_contact,
    signal_speed_mps,
)
from racereferee.physics.bots.pit_strategy import manage_stop
from racereferee.physics.bots.speed_plan import (
    STOP_SHORT_M,
    condition_of,
    planned_speed_mps,
)
from racereferee.physics.bots.state import Bot, Line, across_bots, line_point, side_line
from racereferee.physics.bots.traffic import read_traffic, set_horizon
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.game_fields import Role
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import Purpose, chance, clamp, least, lerp, most, ramp
from racereferee.physics.v1.kernels.tyres import tyre_condition
from racereferee.physics.v1.kernels.world import Race, mark_at, station_at

_SPEED_GAIN_PER_S = 4.0
_STUCK_FRAMES = 2.5 * FRAMES_PER_SECOND
_MISTAKE_BLOCK_M = 200.0
_COOL_DOWN_MPS = 35.0


@across_bots
def assess_car(_race: Race, bot: Bot, car: Car) -> None:
    bot.condition = condition_of(car)
    bot.grip = car.surface_grip * tyre_condition(car)
    bot.gate_mps = MAX_SPEED_MPS
    set_horizon(bot, car)


@subroutine
def plan(race: Race, bot: Bot, car: Car) -> None:
    """Choose the line to follow, and find the speeds that it and everything ahead permit."""
    pit_mps = manage_stop(race, bot, car)
    read_traffic(race, bot, car)
    bot.recklessness = 0.0
    if race.has_games and car.status == Status.RACING:
        seek_contact(race, bot, car)
    bot.signal_mps = signal_speed_mps(race, bot, car) if bot.signals else MAX_SPEED_MPS
    bot.traffic_mps = least(bot.traffic_mps, bot.signal_mps)
    bot.limit_mps = least(least(bot.traffic_mps, pit_mps), bot.gate_mps)
    if car.status == Status.FINISHED:
        bot.limit_mps = least(bot.limit_mps, most(_COOL_DOWN_MPS, car.speed_mps - 1.0))
    _find_line(race, bot, car)
    here_mps = planned_speed_mps(race, bot, car, 0.0)
    # Braking ends short of a corner, so look that far ahead; but speed up only once past it.
    bot.short_mps = planned_speed_mps(race, bot, car, STOP_SHORT_M)
    bot.next_mps = planned_speed_mps(race, bot, car, STOP_SHORT_M + race.spacing_m)
    bot.plan_mps = least(here_mps, bot.short_mps) * (_mistake(race, bot, car) + bot.recklessness)


@across_bots
def follow_plan(race: Race, bot: Bot, car: Car) -> None:
    wide_m = _follow_line(bot, car)
    gain_m2ps2 = bot.next_mps * bot.next_mps - bot.short_mps * bot.short_mps
    plan_mps2 = least(gain_m2ps2, 0.0) / (2.0 * race.spacing_m)
    plan_mps = bot.plan_mps * (1.0 - 0.25 * ramp(wide_m, 0.8, 5.0))
    off_road_mps = least(0.8 * plan_mps, most(car.speed_mps, 30.0))
    plan_mps = pick(car.off_pavement != 0.0, off_road_mps, plan_mps)
    wanted_mps2 = plan_mps2 * ramp(car.speed_mps / most(plan_mps, 1.0), 0.85, 1.0)
    wanted_mps2 += _SPEED_GAIN_PER_S * (plan_mps - car.forward_mps)
    limit_mps2 = 2.0 * _SPEED_GAIN_PER_S * (bot.limit_mps - car.forward_mps)
    pedal(bot, car, pick(bot.limit_mps > 0.0, least(wanted_mps2, limit_mps2), -50.0))
    # Power takes load off the front, so a car that is out of lock and running wide eases off.
    bot.easing = 1.0 - 0.8 * ramp(wide_m, 0.1, 0.7) * ramp(abs(bot.steer), 0.5, 0.75)


@kernel
def react(race: Race, bot: Bot, car: Car) -> None:
    """Press the buttons, and handle what the plan does not: being stuck, jumps and drifts."""
    has_room = least(bot.next_mps, bot.limit_mps) > 1.8 * car.speed_mps > 30.0
    if car.nitrous_s > 0.5 and bot.throttle > 0.8 and has_room:
        tap(bot, car, Button.NITROUS)
    bot.throttle *= bot.easing
    _get_unstuck(race, bot, car)
    if not car.grounded:
        fly(race, bot, car)
        return
    bot.airborne = 0.0
    if race.drift_from_deg:
        drift(bot, car)
    if race.has_games and not bot.pitting:
        press_action(race, bot, car)


@kernel
def _find_line(race: Race, bot: Bot, car: Car) -> None:
    place = (car.along_m - race.first_station_m) / race.spacing_m
    offset_m, tangent_x, tangent_y, _ = _line_at(race, bot, place)
    bend_per_m = _line_at(race, bot, place + 0.12 * car.speed_mps / race.spacing_m)[3]
    clear_m = clamp(offset_m, bot.leftmost_m, bot.rightmost_m)
    if bot.leftmost_m > bot.rightmost_m:
        clear_m = 0.5 * (bot.leftmost_m + bot.rightmost_m)
    if clear_m != offset_m:
        # Held off its line by another car, it runs parallel to the road instead.
        station = station_at(race, car.station)
        held_off = least(abs(clear_m - offset_m), 1.0)
        tangent_x = lerp(tangent_x, station.tangent_x, held_off)
        tangent_y = lerp(tangent_y, station.tangent_y, held_off)
        bend_per_m = lerp(bend_per_m, station.curvature_per_m, 0.5 * held_off)
        offset_m = clamp(clear_m, least(-station.left_m, offset_m), most(station.right_m, offset_m))
    bot.line_offset_m, bot.line_bend_per_m = offset_m, bend_per_m
    bot.line_x, bot.line_y = tangent_x, tangent_y


@kernel
def _follow_line(bot: Bot, car: Car) -> float:
    """Steer along the line, and return how far wide of it the car is running."""
    speed_mps = most(car.speed_mps, 4.0)
    moving = ramp(car.forward_mps, 1.0, 4.0)
    course_x = lerp(car.heading_x, car.velocity_x_mps / speed_mps, moving)
    course_y = lerp(car.heading_y, car.velocity_y_mps / speed_mps, moving)
    leftward = bot.line_x * course_y - bot.line_y * course_x
    backward = bot.line_x * course_x + bot.line_y * course_y < 0.0
    leftward = pick(backward, pick(leftward > 0.0, 1.0, -1.0), leftward)
    error_m = car.offset_m - bot.line_offset_m
    rate_per_m = least(1.8 / speed_mps, 0.16)
    approach = clamp(0.55 * rate_per_m * error_m, -0.45, 0.45)
    turn(bot, car, bot.line_bend_per_m + 1.8 * rate_per_m * (approach - leftward))
    return error_m * clamp(bot.line_bend_per_m * speed_mps * speed_mps * 0.15, -1.0, 1.0)


@kernel
def _line_at(race: Race, bot: Bot, place: float) -> tuple[float, float, float, float]:
    """Return the offset, direction and curvature, blended between two stations and two lines."""
    offset_m = tangent_x = tangent_y = bend_per_m = 0.0
    onward, aside = place - int(place), abs(bot.lane)
    for corner in range(4 if aside else 2):
        line = side_line(race, bot) if corner & 2 else Line.RACING.value
        point = line_point(race, bot, line, int(place) + (corner & 1))
        weight = (onward if corner & 1 else 1.0 - onward) * (aside if corner & 2 else 1.0 - aside)
        offset_m += weight * point.offset_m
        tangent_x += weight * point.tangent_x
        tangent_y += weight * point.tangent_y
        bend_per_m += weight * point.curvature_per_m
    return offset_m, tangent_x, tangent_y, bend_per_m


@kernel
def _mistake(race: Race, bot: Bot, car: Car) -> float:
    """Return the scale of the bot's speed here: 1, unless it misjudges this stretch of road."""
    block = float(math.floor(car.distance_m / _MISTAKE_BLOCK_M))
    if block != bot.misjudged_block:
        draw = chance(race.seed, block, car.index, Purpose.BOT_MISTAKE)
        errs = draw < bot.mistake_chance
        bot.misjudgement = lerp(0.7, 1.15, draw / bot.mistake_chance) if errs else 1.0
        bot.misjudged_block = block
    return 1.0 if bot.pitting else bot.misjudgement


@kernel
def _get_unstuck(race: Race, bot: Bot, car: Car) -> None:
    road_mps = car.velocity_x_mps * car.road_x + car.velocity_y_mps * car.road_y
    busy = car.held or car.pit_phase >= PitPhase.IN_LANE or car.status != Status.RACING
    waiting = bot.signal_mps < 20.0 or (car.role == Role.COP and bot.traffic_mps < 3.0)
    bot.stuck_frames = 0.0 if road_mps > 2.0 or busy or waiting else bot.stuck_frames + 1.0
    patience_frames = _STUCK_FRAMES * (3.0 if bot.traffic_mps < 3.0 else 1.0)
    missed_gate = car.distance_m - car.lap_base_m > mark_at(race, int(car.next_mark)).at_m + 10.0
    if bot.stuck_frames > patience_frames or (missed_gate and race.has_laps and not busy):
        tap(bot, car, Button.RECOVERY)
