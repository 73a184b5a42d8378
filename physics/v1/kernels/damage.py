"""Damage: points from impacts, the tier that they reach, and what the tier does."""

from racereferee.domain.observations import Failure, Retirement, Seen
from racereferee.domain.setup.damage import Tier
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import Purpose, chance, clamp, has_bit, least, with_bit
from racereferee.physics.v1.kernels.race_control import retire
from racereferee.physics.v1.kernels.reporting import report
from racereferee.physics.v1.kernels.world import Race, car_at, tier_of, tyre_set_of

_HARMLESS_MPS = 2.5
_POINTS_PER_MPS = 3.0
_MOST_POINTS = 1000.0
_FAILED_BRAKES_KEEP = 0.45
_LOST_PART_DOWNFORCE = 0.6


@kernel
def power_scale(power_loss: float, cosmetic_only: float) -> float:
    return 1.0 if cosmetic_only else clamp(1.0 - power_loss, 0.0, 1.0)


@kernel
def reset_condition(race: Race, car: Car) -> None:
    """Set the wear rate of the car's tyres, and clear the effects of damage."""
    car.wear_percent_per_m = tyre_set_of(race, car).wear_percent_per_m
    car.power_scale = car.drag_scale = car.downforce_scale = car.brake_scale = 1.0
    car.steering_pull = 0.0


@subroutine
def apply_damage(race: Race) -> None:
    for index in range(int(race.cars)):
        if car_at(race, index).tier:
            _apply_tier(race, car_at(race, index))


@kernel
def _apply_tier(race: Race, car: Car) -> None:
    tier = tier_of(race, car, int(car.tier))
    car.power_scale = power_scale(tier.power_loss, car.cosmetic_damage)
    if car.cosmetic_damage:
        return
    car.drag_scale = 1.0 + tier.deformation
    to_left = chance(race.seed, car.pit_stops, car.index, Purpose.STEERING_PULL) < 0.5
    car.steering_pull = tier.steering_pull if to_left else -tier.steering_pull
    if has_bit(car.failures, Failure.BRAKES.value):
        car.brake_scale = _FAILED_BRAKES_KEEP
    if has_bit(car.failures, Failure.LOST_PART.value):
        car.downforce_scale = _LOST_PART_DOWNFORCE


@kernel
def impact_points(jolt_mps: float) -> float:
    """Return the damage from a sudden change of velocity."""
    return (jolt_mps - _HARMLESS_MPS) * _POINTS_PER_MPS


@subroutine
def take_damage(race: Race, car: Car, points: float) -> None:
    if points <= 0.0 or car.status > Status.RACING:
        return
    car.damage_points = least(car.damage_points + points / car.toughness, _MOST_POINTS)
    tier_before = car.tier
    while car.tier < Tier.TOTALED:
        if car.damage_points < tier_of(race, car, int(car.tier) + 1).from_points:
            break
        car.tier += 1.0
        if not car.cosmetic_damage:
            _draw_failures(race, car)
    if car.tier > tier_before:
        row = report(race, car, Seen.DAMAGED)
        row.subject, row.detail = car.tier, car.failures
        # In a race with games, they decide what becomes of a wreck.
        if car.tier == Tier.TOTALED and not (car.cosmetic_damage or race.has_games):
            retire(race, car, Retirement.TOTALED)


@kernel
def _draw_failures(race: Race, car: Car) -> None:
    tier = tier_of(race, car, int(car.tier))
    moment = race.frame * 5.0 + car.tier
    if chance(race.seed, moment, car.index, Purpose.BRAKE_FAILURE) < tier.brake_failure_chance:
        car.failures = with_bit(car.failures, Failure.BRAKES.value)
    if chance(race.seed, moment, car.index, Purpose.GEARBOX_SEIZURE) < tier.gearbox_seizure_chance:
        car.failures = with_bit(car.failures, Failure.GEARBOX.value)
    if chance(race.seed, moment, car.index, Purpose.LOST_PART) < tier.lost_part_chance:
        car.failures = with_bit(car.failures, Failure.LOST_PART.value)


@kernel
def repair(car: Car) -> None:
    car.damage_points = car.tier = car.failures = 0.0
