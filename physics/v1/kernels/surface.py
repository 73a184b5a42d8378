"""What is under a car: weather, dirt, puddles, ramps, speed bands and pickups."""

import math

from racereferee.domain.setup.envelope import GRAVITY_MPS2
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import clamp, lerp, most, ramp
from racereferee.physics.v1.kernels.nitrous import Refill, refill_nitrous
from racereferee.physics.v1.kernels.world import (
    Conditions,
    Falling,
    Patch,
    PatchKind,
    Race,
    conditions_at,
    patch_at,
    station_at,
    tyre_set_of,
)

_BUMP_HEIGHT_M = 0.03
_BUMP_SPACING_M = 9.0


@kernel
def paved_grip(dry_grip: float, wet_grip: float, weather: Conditions) -> float:
    """Return the grip on pavement. Rain takes 15 to 25%, snow 30 to 40% and ice 40 to 50%."""
    if weather.falling == Falling.RAIN:
        wetness = most(weather.wetness, lerp(0.6, 1.0, weather.intensity))
        return clamp(lerp(dry_grip, wet_grip, wetness), 0.75 * dry_grip, 0.85 * dry_grip)
    if weather.falling == Falling.SNOW:
        return dry_grip * lerp(0.7, 0.6, weather.intensity)
    if weather.falling == Falling.ICE:
        return dry_grip * lerp(0.6, 0.5, weather.intensity)
    return lerp(dry_grip, wet_grip, weather.wetness)


@subroutine
def match_tyres_to_weather(race: Race, car: Car) -> None:
    tyres = tyre_set_of(race, car)
    car.paved_grip = paved_grip(
        tyres.dry_grip, tyres.wet_grip, conditions_at(race, int(race.weather))
    )


@kernel
def aquaplaning_grip_scale(depth_mm: float, speed_mps: float) -> float:
    """Return the share of grip left in a puddle. Deeper water lifts a tyre at a lower speed."""
    onset_mps = 50.0 / math.sqrt(1.0 + depth_mm)
    return 1.0 - 0.8 * ramp(speed_mps, onset_mps, onset_mps + 15.0)


@kernel
def reset_surface(race: Race, car: Car) -> None:
    """Set the car's surface to plain road, with no dirt or patch."""
    car.surface_grip = car.paved_grip
    car.drive_scale = pick(car.off_pavement != 0.0, race.off_drive_scale, 1.0)
    car.lateral_scale = pick(car.off_pavement != 0.0, race.off_lateral_scale, 1.0)
    car.ground_m = car.ground_climb_mps = car.push_mps2 = car.pull_mps2 = car.camera_lead_m = 0.0


@kernel
def read_road_direction(race: Race, car: Car) -> None:
    station = station_at(race, car.station)
    car.road_x, car.road_y = station.tangent_x, station.tangent_y


@kernel
def has_features(race: Race, car: Car) -> bool:
    return station_at(race, car.station).features + car.magnet_mps2 != 0.0


@kernel
def is_on(patch: Patch, car: Car) -> bool:
    beside_m = abs(car.offset_m - patch.offset_m)
    return patch.from_m <= car.along_m < patch.to_m and beside_m <= patch.half_width_m


@subroutine
def apply_features(race: Race, car: Car) -> None:
    station = station_at(race, car.station)
    car.surface_grip = lerp(car.paved_grip, car.dirt_grip, station.dirt)
    road_speed_mps = car.velocity_x_mps * car.road_x + car.velocity_y_mps * car.road_y
    edge_m = station.right_m if car.offset_m > 0.0 else station.left_m
    car.pull_mps2 = car.magnet_mps2 * clamp(car.offset_m / most(edge_m, 1.0), -1.0, 1.0)
    if not car.hovers:
        _apply_bumps(car, station.dirt, road_speed_mps)
    for index in range(int(station.first_patch), int(station.first_patch + station.patch_count)):
        patch = patch_at(race, index)
        if is_on(patch, car):
            _apply_patch(car, patch, road_speed_mps)


@kernel
def _apply_bumps(car: Car, dirt: float, road_speed_mps: float) -> None:
    """Set the ground's height on dirt, which is a triangle wave along the road."""
    waves = car.along_m / _BUMP_SPACING_M
    from_trough = 2.0 * (waves - math.floor(waves)) - 1.0
    height_m = _BUMP_HEIGHT_M * dirt
    car.ground_m = height_m * abs(from_trough)
    slope = (-2.0 if from_trough < 0.0 else 2.0) * height_m / _BUMP_SPACING_M
    car.ground_climb_mps = slope * road_speed_mps


@kernel
def _apply_patch(car: Car, patch: Patch, road_speed_mps: float) -> None:
    if patch.kind == PatchKind.PUDDLE and not car.hovers:
        car.surface_grip *= aquaplaning_grip_scale(patch.size, car.speed_mps)
    elif patch.kind == PatchKind.RAMP:
        slope = patch.size / (patch.to_m - patch.from_m)
        car.ground_m = slope * (car.along_m - patch.from_m)
        car.ground_climb_mps = slope * road_speed_mps
        car.push_mps2 -= slope * GRAVITY_MPS2
    elif patch.kind == PatchKind.SPEED_BAND:
        car.push_mps2 += patch.size
        car.camera_lead_m = patch.camera_lead_m
    elif patch.kind == PatchKind.PICKUP:
        refill_nitrous(car, Refill.PICKUP)
