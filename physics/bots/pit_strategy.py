"""When a bot stops, and how it behaves in the pit lane."""

import math

from racereferee.domain.inputs import Button
from racereferee.domain.observations import OrderKind
from racereferee.domain.setup.damage import Tier
from racereferee.physics.bots.controls import tap
from racereferee.physics.bots.state import Bot
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from racereferee.physics.v1.kernels.compiled import subroutine
from racereferee.physics.v1.kernels.maths import FRAME_S, Purpose, chance, least, most
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.world import Falling, Race, conditions_at

_DECIDE_FROM_M = 330.0
_DECIDE_BY_M = 150.0
_EXIT_ROAD_M = 80.0
_WORN_OUT_PERCENT = 80.0
_WORTH_A_STOP_M = 8000.0
"""With less of the race left than this, a stop for pace cannot pay for itself."""


@subroutine
def _wants_to_stop(race: Race, bot: Bot, car: Car) -> bool:
    laps_left = race.target_laps - car.laps - 1.0
    if race.duration_frame >= 0.0:
        run_s = most(race.frame - car.release_frame, 1.0) * FRAME_S
        left_s = (race.duration_frame - race.frame) * FRAME_S
        laps_left = least(laps_left, most(left_s, 0.0) / run_s * (car.laps + 1.0))
    if laps_left < 1.0 or race.flag_ms >= 0.0:
        return False
    stops_owed = bot.mandatory_stops - car.pit_stops
    # Stagger the stops that the rules demand, so that the field does not arrive together.
    keen = stops_owed > 0.0 and (
        chance(race.seed, car.laps, car.index, Purpose.BOT_CHARACTER) * laps_left < stops_owed
    )
    if car.penalty_due or keen:
        return True
    left_m = laps_left * race.length_m
    lap_wear_percent = 1.2 * car.wear_percent_per_m * race.length_m
    worn = car.tyre_wear_percent + lap_wear_percent > _WORN_OUT_PERCENT
    flat = car.battery_kwh < 0.15 * car.battery_capacity_kwh
    broken = not car.cosmetic_damage and (car.tier >= Tier.WRECKED or car.failures != 0.0)
    raining = conditions_at(race, int(race.weather)).falling == Falling.RAIN
    wrong_tyres = raining != (car.wet_tyres != 0.0) and left_m > 4.0 * _WORTH_A_STOP_M
    return flat or wrong_tyres or ((worn or broken) and left_m > 0.25 * _WORTH_A_STOP_M)


@subroutine
def manage_stop(race: Race, bot: Bot, car: Car) -> float:
    """Ask for a pit stop, or go through one. Return the speed that this permits."""
    if not race.pit_side or car.status != Status.RACING:
        return MAX_SPEED_MPS
    to_entry_m = gap_along_m(race, car.along_m, race.pit_from_m)
    if not bot.pitting:
        near_m = least(_DECIDE_BY_M, 0.25 * race.length_m)
        deciding = near_m < to_entry_m < _DECIDE_FROM_M and car.distance_m > 0.0
        if deciding and (car.pit_phase == PitPhase.REQUESTED or _wants_to_stop(race, bot, car)):
            bot.pitting = 1.0
            tap(bot, car, Button.PIT_REQUEST)
        return MAX_SPEED_MPS
    past_exit_m = gap_along_m(race, race.pit_to_m, car.along_m)
    if _EXIT_ROAD_M < past_exit_m < _EXIT_ROAD_M + 20.0:
        bot.pitting = 0.0
    if car.pit_phase == PitPhase.SERVICE:
        moment = car.pit_stops * race.pit_steps + car.pit_step
        sharp = chance(race.seed, moment, car.index, Purpose.BOT_REACTION) < bot.pit_skill
        if car.pit_window_open and sharp:
            tap(bot, car, Button.ACTION)
        return 0.0
    to_box_m = gap_along_m(race, car.along_m, car.pit_box_m)
    stopping = car.pit_phase in (PitPhase.REQUESTED, PitPhase.IN_LANE)
    if stopping and car.penalty_due != OrderKind.DRIVE_THROUGH and to_box_m > -4.0:
        if to_entry_m < 0.0 and car.pit_phase == PitPhase.REQUESTED:
            return MAX_SPEED_MPS
        slowing_mps2 = 0.5 * least(car.grip * 9.81, car.brake_n * car.brake_scale * car.per_mass)
        return (
            math.sqrt(2.0 * slowing_mps2 * most(to_box_m - 1.5, 0.0))
            if to_entry_m < 20.0
            else MAX_SPEED_MPS
        )
    return MAX_SPEED_MPS
