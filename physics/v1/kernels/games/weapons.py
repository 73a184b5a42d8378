"""What the action button sets off: a power-up from a pickup, or a hazard from a power play."""

from racereferee.domain.inputs import Button
from racereferee.domain.observations import Feat
from racereferee.physics.v1.kernels.car import Car, PitPhase
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.controls import just_pressed
from racereferee.physics.v1.kernels.damage import repair, take_damage
from racereferee.physics.v1.kernels.game_fields import Item
from racereferee.physics.v1.kernels.games.feats import apart_m, blame, feat, feat_against, in_play
from racereferee.physics.v1.kernels.maths import Purpose, chance, least, most
from racereferee.physics.v1.kernels.records import cell_at
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.surface import is_on
from racereferee.physics.v1.kernels.world import (
    PatchKind,
    Race,
    car_at,
    patch_at,
    row_start,
    station_at,
)

NOTHING_FOUND = -1
_HIT_KEEPS_SPEED = 0.75
_BOLT_SPREAD = 0.12
_BOLT_HALF_WIDTH_M = 1.5


@kernel
def _pressed_action(car: Car) -> bool:
    return just_pressed(car, Button.ACTION) and car.pit_phase < PitPhase.IN_LANE


@subroutine
def handle_power_ups(race: Race, car: Car) -> None:
    car.reload_frames = most(car.reload_frames - 1.0, 0.0)
    if car.reload_frames:
        return
    if not car.item:
        _pick_up(race, car)
    elif _pressed_action(car):
        _use_item(race, car)
        car.reload_frames = race.reload_time_frames
        car.charges -= 1.0
        car.item = car.item if car.charges > 0.0 else 0.0


@kernel
def _pick_up(race: Race, car: Car) -> None:
    station = station_at(race, int(car.station))
    for index in range(int(station.first_patch), int(station.first_patch + station.patch_count)):
        patch = patch_at(race, index)
        if patch.kind == PatchKind.PICKUP and is_on(patch, car) and not car.item:
            draw = int(race.power_ups * chance(race.seed, race.frame, car.index, Purpose.POWER_UP))
            car.item = cell_at(
                race, row_start(race.power_ups_at, draw, int(race.power_ups) - 1, 1)
            ).value
            car.charges = race.item_charges if car.item == Item.BOLT else 1.0
            feat(race, car, Feat.PICKUP, 0.0)


@kernel
def _use_item(race: Race, car: Car) -> None:
    if car.item == Item.SHIELD:
        car.shield_frames = race.shield_time_frames
    elif car.item == Item.BOOST:
        car.boost_frames = race.boost_time_frames
    elif car.item == Item.REPAIR:
        repair(car)
    elif car.item == Item.SHOCKWAVE:
        for index in range(int(race.entries)):
            other = car_at(race, index)
            if is_target(car, other) and apart_m(race, car, other) <= race.shockwave_range_m:
                _hit(race, car, other)
    else:
        target = bolt_target(race, car)
        if target != NOTHING_FOUND:
            _hit(race, car, car_at(race, target))


@kernel
def is_target(car: Car, other: Car) -> bool:
    return other.index != car.index and in_play(other) and not other.ghost_frames


@subroutine
def bolt_target(race: Race, car: Car) -> int:
    """Return the index of the nearest car in the narrow cone ahead, or `NOTHING_FOUND`."""
    target, nearest_m = NOTHING_FOUND, race.bolt_range_m
    for index in range(int(race.entries)):
        other = car_at(race, index)
        east_m, north_m = other.x_m - car.x_m, other.y_m - car.y_m
        ahead_m = east_m * car.heading_x + north_m * car.heading_y
        aside_m = abs(east_m * car.heading_y - north_m * car.heading_x)
        in_cone = ahead_m > 0.0 and aside_m <= _BOLT_HALF_WIDTH_M + _BOLT_SPREAD * ahead_m
        if in_cone and is_target(car, other) and apart_m(race, car, other) < nearest_m:
            target, nearest_m = index, apart_m(race, car, other)
    return target


@subroutine
def _hit(race: Race, car: Car, victim: Car) -> None:
    if victim.shield_frames:
        return
    feat_against(race, car, Feat.HIT, race.hit_points, victim)
    blame(victim, car.index)
    victim.velocity_x_mps *= _HIT_KEEPS_SPEED
    victim.velocity_y_mps *= _HIT_KEEPS_SPEED
    take_damage(race, victim, race.hit_damage)


@subroutine
def handle_power_play(race: Race, car: Car) -> None:
    if car.speed_mps > 10.0:
        earned = 1.0 if car.slide else car.wake
        car.power = least(car.power + earned * race.power_per_frame, 1.0)
    if car.power >= 1.0 and _pressed_action(car) and not race.hazard_frames:
        hazard = next_hazard(race, car)
        if hazard != NOTHING_FOUND:
            car.power = 0.0
            race.hazard, race.hazard_by = hazard, car.index
            race.hazard_frames = race.hazard_time_frames
            feat(race, car, Feat.POWER_PLAY, 0.0)


@subroutine
def next_hazard(race: Race, car: Car) -> int:
    found, nearest_m = NOTHING_FOUND, race.hazard_reach_m
    for index in range(int(race.patches)):
        patch = patch_at(race, index)
        ahead_m = gap_along_m(race, car.along_m, patch.from_m)
        if patch.kind == PatchKind.HAZARD and 0.0 < ahead_m < nearest_m:
            found, nearest_m = index, ahead_m
    return found


@subroutine
def run_hazard(race: Race) -> None:
    """Damage each car on the live hazard once, except the car that set it off."""
    race.hazard_frames -= 1.0
    patch, culprit = patch_at(race, int(race.hazard)), car_at(race, int(race.hazard_by))
    for index in range(int(race.entries)):
        car = car_at(race, index)
        if is_target(culprit, car) and is_on(patch, car) and not car.shield_frames:
            car.shield_frames = race.hazard_frames
            blame(car, culprit.index)
            take_damage(race, car, race.hazard_damage)
