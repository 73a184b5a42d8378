"""Turns a driver's four bytes into the controls that the car acts on, assists included."""

import math

from racereferee.domain.inputs import PEDAL_STEPS, STEER_STEPS, Button
from racereferee.domain.setup.envelope import GRAVITY_MPS2
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick, whole
from racereferee.physics.v1.kernels.maths import TINY, clamp, has_bit, least, most, ramp
from racereferee.physics.v1.kernels.road import station_ahead
from racereferee.physics.v1.kernels.world import Race, station_at

_AUTO_BRAKE_STATIONS = 120


@kernel
def take_buttons(car: Car, buttons: int) -> None:
    car.pressed = buttons & ~int(car.held_buttons)
    car.held_buttons = buttons


@kernel
def read_buttons(car: Car) -> None:
    car.handbrake = pick(holding(car, Button.HANDBRAKE), 1.0, 0.0)
    car.pressed = pick(car.status != Status.RETIRED, car.pressed, 0.0)


@kernel
def read_axes(car: Car) -> None:
    """Unpack steer, throttle and brake. A retired car only brakes."""
    axes, driven = whole(car.held_axes), car.status != Status.RETIRED
    rightward = ((axes & 255) ^ 128) - 128
    car.steer = pick(driven, least(-rightward * (1.0 / STEER_STEPS), 1.0), 0.0)
    car.throttle = pick(driven, (axes >> 8 & 255) * (1.0 / PEDAL_STEPS), 0.0)
    car.brake = pick(driven, (axes >> 16) * (1.0 / PEDAL_STEPS), 1.0)


@kernel
def just_pressed(car: Car, button: Button) -> bool:
    return has_bit(car.pressed, button.value)


@kernel
def holding(car: Car, button: Button) -> bool:
    return has_bit(car.held_buttons, button.value)


@kernel
def corner_traction_scale(car: Car, forward_mps: float, sideways_mps: float) -> float:
    """Return the share of its throttle that a sliding car keeps."""
    fast = ramp(forward_mps, car.trim_from_forward_mps, car.trim_full_forward_mps)
    sliding = ramp(abs(sideways_mps), car.trim_from_sideways_mps, car.trim_full_sideways_mps)
    return 1.0 - (1.0 - car.trim_keeps) * fast * sliding


@kernel
def assist_driver(race: Race, car: Car) -> None:
    """Apply the assists that need to see the road. The others act where their forces do."""
    if car.steering_assist > 0.0:
        _steer_along_road(race, car)
    if car.auto_brake > 0.0:
        need = car.auto_brake * corner_overspeed(race, car)
        car.brake = most(car.brake, need)
        car.throttle *= 1.0 - need


@subroutine
def _steer_along_road(race: Race, car: Car) -> None:
    """Steer toward the road with the part of the wheel's range that the driver is not using."""
    along_road = car.heading_x * car.road_x + car.heading_y * car.road_y
    if along_road < 0.5 or car.forward_mps < 3.0:
        return
    ahead = station_at(race, station_ahead(race, car, int(car.speed_mps * 0.4 / race.spacing_m)))
    turn = car.heading_x * ahead.tangent_y - car.heading_y * ahead.tangent_x
    edge_m = ahead.right_m if car.offset_m > 0.0 else ahead.left_m
    nudge = clamp(4.0 * turn + 0.15 * car.offset_m / most(edge_m, 1.0), -0.8, 0.8)
    car.steer += car.steering_assist * nudge * (1.0 - abs(car.steer))


@subroutine
def corner_overspeed(race: Race, car: Car) -> float:
    """Return how hard the car must brake for the bends ahead, from 0 to 1."""
    grip_mps2 = car.surface_grip * GRAVITY_MPS2
    aero_per_m = car.surface_grip * car.downforce_kg_per_m * car.per_mass
    braking_mps2 = 0.85 * least(grip_mps2, car.brake_n * car.per_mass)
    permitted_squared = 250.0 * 250.0
    for step in range(0, _AUTO_BRAKE_STATIONS, 2):
        bend = abs(station_at(race, station_ahead(race, car, step)).curvature_per_m)
        corner_squared = grip_mps2 / most(bend - aero_per_m, TINY)
        room = 2.0 * braking_mps2 * step * race.spacing_m
        permitted_squared = least(permitted_squared, corner_squared + room)
    return clamp((car.forward_mps - math.sqrt(permitted_squared)) / 1.5, 0.0, 1.0)
