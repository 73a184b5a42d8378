"""What a racing bot does for a game: launch, drift, spin, shoot, ram, block, and stop at red."""

import math

from racereferee.domain.inputs import Button
from racereferee.domain.setup.envelope import GRAVITY_MPS2
from racereferee.physics.bots.controls import tap
from racereferee.physics.bots.speed_plan import braking_mps2, permitted_speed_mps
from racereferee.physics.bots.state import Bot
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.game_fields import Item, Role, WreckRule
from racereferee.physics.v1.kernels.games.feats import apart_m
from racereferee.physics.v1.kernels.games.pursuit import nearest_in_role
from racereferee.physics.v1.kernels.games.weapons import (
    NOTHING_FOUND,
    bolt_target,
    is_target,
    next_hazard,
)
from racereferee.physics.v1.kernels.maths import (
    FRAME_S,
    Purpose,
    chance,
    clamp,
    least,
    lerp,
    most,
    ramp,
    sign,
    with_bit,
)
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.steering import grip_limit_mps2, tightest_turn_rps
from racereferee.physics.v1.kernels.timing import is_red
from racereferee.physics.v1.kernels.world import MarkKind, Race, car_at, mark_at, patch_at

_AGGRESSION_FRAMES = 600.0
"""A bot decides once in this many frames whether to block or ram."""
_FULL_SPIN_NEEDS_S = 1.75


@kernel
def _is_aggressive(race: Race, car: Car, share: float) -> bool:
    period = float(math.floor(race.frame / _AGGRESSION_FRAMES + car.index * 0.37))
    return period > 0.0 and chance(race.seed, period, car.index, Purpose.BOT_MOOD) < share


@subroutine
def rev_for_launch(race: Race, bot: Bot, car: Car) -> None:
    """Hold the revs at the launch point, as nearly as the bot's skill allows."""
    miss = (chance(race.seed, 0.0, car.index, Purpose.BOT_MOOD) - 0.5) * 0.5 * (1.0 - bot.pit_skill)
    bot.throttle = ramp(car.launch_rpm * (1.0 + miss), car.idle_rpm, most(car.redline_rpm, 1.0))
    bot.buttons = with_bit(bot.buttons, Button.CLUTCH.value)


@subroutine
def signal_speed_mps(race: Race, bot: Bot, car: Car) -> float:
    """Stop for a light that will be red on arrival, except when the bot misjudges it."""
    for index in range(int(car.next_mark), int(least(car.next_mark + 4.0, race.marks))):
        signal = mark_at(race, index)
        ahead_m = signal.at_m - (car.distance_m - car.lap_base_m)
        if signal.kind != MarkKind.SIGNAL or not 0.0 < ahead_m < 350.0:
            continue
        if chance(race.seed, signal.number, car.index, Purpose.BOT_MOOD) < 4.0 * bot.mistake_chance:
            continue
        braking = 0.9 * braking_mps2(car, car.grip, 0.0)
        arrival = race.frame + ahead_m / most(car.speed_mps, 15.0) / FRAME_S
        can_stop = car.speed_mps * car.speed_mps < 2.2 * braking * ahead_m
        red_then = is_red(race, signal, arrival) or is_red(race, signal, arrival + 60.0)
        if can_stop and (red_then or (ahead_m < 40.0 and is_red(race, signal, race.frame))):
            return permitted_speed_mps(0.0, braking, ahead_m)
    return MAX_SPEED_MPS


@subroutine
def seek_contact(race: Race, bot: Bot, car: Car) -> None:
    """Aim at other cars and take more risks, in the games that reward it."""
    if race.drift_from_deg:
        bot.recklessness = 0.08
    elif car.role == Role.COP:
        _police(race, bot, car)
    elif race.points_per_damage:
        _ram_nearest_ahead(race, bot, car, int(race.entries), int(race.cars))
    elif race.wreck_rule == WreckRule.FIGHT and _is_aggressive(race, car, 0.3):
        _ram_nearest_ahead(race, bot, car, 0, int(race.entries))
        bot.recklessness = 0.19


@subroutine
def _ram_nearest_ahead(race: Race, bot: Bot, car: Car, first: int, end: int) -> None:
    nearest_m = 20.0 + 2.0 * car.speed_mps
    for index in range(first, end):
        other = car_at(race, index)
        ahead_m = gap_along_m(race, car.along_m, other.along_m)
        if other.status == Status.RACING and car.half_length_m < ahead_m < nearest_m:
            nearest_m = ahead_m
            bot.leftmost_m = bot.rightmost_m = other.offset_m
            bot.traffic_mps = MAX_SPEED_MPS


@kernel
def _police(race: Race, bot: Bot, car: Car) -> None:
    index, distance_m = nearest_in_role(race, car, Role.RACER)
    suspect = car_at(race, index)
    ahead_m = gap_along_m(race, car.along_m, suspect.along_m)
    if index == car.index or distance_m > race.sight_m:
        bot.traffic_mps = least(bot.traffic_mps, MAX_SPEED_MPS if ahead_m >= 0.0 else 20.0)
    elif ahead_m > 0.0:
        if suspect.speed_mps < 2.0 * race.bust_below_mps:
            bot.traffic_mps = most(0.6 * (ahead_m - 0.5 * race.bust_within_m), 0.0)
    elif ahead_m < -car.half_length_m - suspect.half_length_m and _is_aggressive(race, car, 0.6):
        bot.leftmost_m = bot.rightmost_m = suspect.offset_m
        bot.traffic_mps = most(suspect.speed_mps - 4.0, 0.0)


@subroutine
def press_action(race: Race, bot: Bot, car: Car) -> None:
    if (car.item and _wants_item(race, car)) or (
        car.power >= 1.0 and _rival_nears_hazard(race, car)
    ):
        tap(bot, car, Button.ACTION)


@kernel
def _wants_item(race: Race, car: Car) -> bool:
    if car.item == Item.BOLT:
        return bolt_target(race, car) != NOTHING_FOUND
    if car.item == Item.BOOST:
        return car.throttle > 0.9 and abs(car.yaw_rate_rps) < 0.1
    if car.item != Item.SHOCKWAVE:
        return True
    for index in range(int(race.entries)):
        other = car_at(race, index)
        if is_target(car, other) and apart_m(race, car, other) < 0.9 * race.shockwave_range_m:
            return True
    return False


@kernel
def _rival_nears_hazard(race: Race, car: Car) -> bool:
    hazard = next_hazard(race, car)
    if hazard == NOTHING_FOUND:
        return False
    for index in range(int(race.entries)):
        other = car_at(race, index)
        short_m = gap_along_m(race, other.along_m, patch_at(race, hazard).from_m)
        if is_target(car, other) and 0.0 < short_m < 0.3 * other.speed_mps:
            return True
    return False


@subroutine
def drift(bot: Bot, car: Car) -> None:
    """Steer into a drift in a bend, at a larger angle the tighter the bend is."""
    load = bot.curvature_per_m * car.speed_mps * car.speed_mps / most(grip_limit_mps2(car), 1.0)
    if abs(load) < 0.3 or car.forward_mps < 7.0 or car.off_pavement:
        return
    wanted_slip = sign(load) * lerp(0.2, 0.7, ramp(abs(load), 0.3, 0.9)) * bot.pace
    slip = -car.leftward_mps / car.forward_mps
    path_rps = car.tyre_leftward_n * car.per_mass / car.speed_mps
    wanted_rps = path_rps + 3.0 * (wanted_slip - slip)
    tightest_rps = most(tightest_turn_rps(car), 0.1)
    by_formula = wanted_rps * 0.1 * car.damping / car.response
    bot.steer = clamp(
        (by_formula + 1.5 * (wanted_rps - car.yaw_rate_rps)) / tightest_rps, -1.0, 1.0
    )
    if not bot.braking:
        bot.throttle = bot.power


@subroutine
def fly(race: Race, bot: Bot, car: Car) -> None:
    """Steer in the air to land straight, after a full spin if that scores and there is time."""
    if not bot.airborne:
        climb_mps = car.climb_mps
        fall_mps = math.sqrt(climb_mps * climb_mps + 2.0 * GRAVITY_MPS2 * most(car.height_m, 0.0))
        daring = chance(race.seed, race.frame, car.index, Purpose.BOT_MOOD) < bot.pit_skill
        has_time = (climb_mps + fall_mps) / GRAVITY_MPS2 > _FULL_SPIN_NEEDS_S
        bot.spin_left_rad = 2.0 * math.pi if race.scores_stunts and daring and has_time else 0.0
        bot.spin_left_rad += car.leftward_mps / most(car.speed_mps, 1.0)
        bot.airborne = 1.0
    bot.spin_left_rad -= car.yaw_rate_rps * FRAME_S
    wanted_rps = sign(bot.spin_left_rad) * least(
        math.sqrt(24.0 * abs(bot.spin_left_rad)), 5.0 * abs(bot.spin_left_rad)
    )
    bot.steer = clamp(0.6 * (wanted_rps - car.yaw_rate_rps), -1.0, 1.0)
