"""Cops and racers. Heat rises near a cop; a racer escapes out of sight, or is busted if stopped."""

import math

from racereferee.domain.observations import Feat, Retirement
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.game_fields import Role
from racereferee.physics.v1.kernels.games.feats import MOST_POINTS, apart_m, feat, feat_against
from racereferee.physics.v1.kernels.maths import least
from racereferee.physics.v1.kernels.race_control import finish, retire
from racereferee.physics.v1.kernels.reporting import clock_ms
from racereferee.physics.v1.kernels.world import Race, car_at

MOST_HEAT = 5.0
_HEAD_START_FRAMES = 300.0
"""Nobody is busted on the grid."""


@kernel
def heat_level(race: Race, car: Car) -> float:
    return least(float(math.floor(car.heat_frames / race.heat_every_frames)), MOST_HEAT)


@subroutine
def nearest_in_role(race: Race, car: Car, role: Role) -> tuple[int, float]:
    """Return the index and distance of the nearest running car in a role, or its own index."""
    found, nearest_m = int(car.index), MOST_POINTS
    for index in range(int(race.cars)):
        other = car_at(race, index)
        if other.role == role and other.status == Status.RACING and index != car.index:
            distance_m = apart_m(race, car, other)
            if distance_m < nearest_m:
                found, nearest_m = index, distance_m
    return found, nearest_m


@subroutine
def pursue(race: Race) -> None:
    at_large = 0
    for index in range(int(race.entries)):
        car = car_at(race, index)
        if car.role == Role.RACER and car.status == Status.RACING:
            _chase(race, car)
        at_large += car.role == Role.RACER and car.status <= Status.RACING
    if not at_large:
        race.red_flag = 1.0


@kernel
def _chase(race: Race, car: Car) -> None:
    cop, distance_m = nearest_in_role(race, car, Role.COP)
    in_sight = distance_m <= race.sight_m
    car.clear_frames = 0.0 if in_sight else car.clear_frames + 1.0
    if in_sight:
        level = heat_level(race, car)
        car.heat_frames += 1.0
        if heat_level(race, car) > level:
            feat(race, car, Feat.HEAT, race.points_per_heat)
    pinned = distance_m <= race.bust_within_m and car.speed_mps < race.bust_below_mps
    begun = race.frame >= car.release_frame + _HEAD_START_FRAMES
    car.pinned_frames = car.pinned_frames + 1.0 if pinned and begun else 0.0
    if car.pinned_frames >= race.bust_frames:
        feat_against(race, car_at(race, cop), Feat.BUST, race.bust_points, car)
        retire(race, car, Retirement.BUSTED)
    elif car.clear_frames >= race.escape_frames and car.heat_frames:
        feat(race, car, Feat.ESCAPE, race.escape_points)
        finish(race, car, clock_ms(race, car, 1.0))
