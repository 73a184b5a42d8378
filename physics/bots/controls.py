"""Turns the curvature and acceleration that a bot wants into wheel, pedals and gears."""

import math

from racereferee.domain.inputs import Button
from racereferee.physics.bots.state import Bot
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.controls import holding
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import (
    FRAME_S,
    TINY,
    clamp,
    least,
    lerp,
    most,
    ramp,
    with_bit,
)
from racereferee.physics.v1.kernels.steering import grip_limit_mps2, tightest_turn_rps, useful_lock
from racereferee.physics.v1.kernels.tyres import full_braking_n

_BRAKE_FROM_MPS2 = 1.2
_LIGHTEST_BRAKE = 0.02
_BRAKE_HOLD_FRAMES = 10.0
_BRAKE_RELEASE_MPS2 = 6.0


@kernel
def tap(bot: Bot, car: Car, button: Button) -> None:
    """Press a button, unless it is still held from the last frame."""
    if not holding(car, button):
        bot.buttons = with_bit(bot.buttons, button.value)


@kernel
def turn(bot: Bot, car: Car, curvature_per_m: float) -> None:
    """Steer for a path's curvature: a model of the car, corrected by the yaw rate that results."""
    bot.curvature_per_m = curvature_per_m
    speed_mps = most(car.forward_mps, 1.0)
    tightest_rps = most(tightest_turn_rps(car), 0.05)
    # Asking for more turn than the tyres have only starts a slide.
    reach = 1.25 - 0.6 * ramp(abs(car.slide), 0.0, 0.15)
    wanted_rps = clamp(curvature_per_m * speed_mps, -reach * tightest_rps, reach * tightest_rps)
    load = wanted_rps * speed_mps / most(grip_limit_mps2(car), 1.0)
    angle = car.wheelbase_m * wanted_rps / speed_mps + 0.2 * car.peak_slip * load
    by_tyres = angle / most(useful_lock(car), 0.01)
    by_formula = wanted_rps / tightest_rps * 0.1 * car.damping / car.response
    by_formula /= 1.0 + car.eagerness * most(1.0 - abs(by_formula), 0.0)
    error = (wanted_rps - car.yaw_rate_rps) / most(tightest_rps, 0.3)
    bot.steering_trim = clamp(bot.steering_trim * 0.98 + 2.0 * error * FRAME_S, -0.3, 0.3)
    steer = lerp(by_formula, by_tyres, car.realism) + 0.9 * error + bot.steering_trim
    bot.steer = clamp(steer + 2.0 * car.slide, -1.0, 1.0)


@kernel
def pedal(bot: Bot, car: Car, wanted_mps2: float) -> None:
    """Set the pedals for an acceleration. Once on, the brake stays on until it is not needed."""
    drag_n = car.drag_kg_per_m * car.speed_mps * car.speed_mps
    force_n = car.mass_kg * wanted_mps2 + drag_n
    threshold_mps2 = pick(bot.braking > 0.0, 0.3, -_BRAKE_FROM_MPS2)
    # The brake stays on through a short gap, such as one between two reasons to brake.
    hold_frames = pick(wanted_mps2 < _BRAKE_RELEASE_MPS2, most(bot.braking - 1.0, 0.0), 0.0)
    bot.braking = pick(force_n < threshold_mps2 * car.mass_kg, _BRAKE_HOLD_FRAMES, hold_frames)
    cornering = abs(car.yaw_rate_rps) * car.speed_mps / most(grip_limit_mps2(car), 1.0)
    spare = math.sqrt(most(1.0 - cornering * cornering, 0.1))
    bot.brake = pick(bot.braking > 0.0, _brake(car, -force_n, spare), 0.0)
    bot.throttle = pick(bot.braking > 0.0, 0.0, _throttle(bot, car, force_n, spare))


@kernel
def _brake(car: Car, force_n: float, spare: float) -> float:
    usable_n = (car.front_grip_n + car.rear_grip_n) * lerp(0.8 * spare, 1.2, car.abs)
    return clamp(least(force_n, usable_n) / most(full_braking_n(car), TINY), _LIGHTEST_BRAKE, 1.0)


@kernel
def _throttle(bot: Bot, car: Car, force_n: float, spare: float) -> float:
    usable_n = _traction_n(car) * lerp(0.9 * spare, 4.0, ramp(car.traction_control, 0.8, 1.0))
    throttle = least(force_n, usable_n) / most(car.available_n, 0.5 * car.mass_kg)
    lift = ramp(abs(car.slide), 0.1 * car.slide_limit, 0.5 * car.slide_limit)
    # Power takes load off the front, so with no lock to spare it would run wide.
    lift = most(lift, 0.7 * ramp(abs(bot.steer), 0.75, 1.0))
    return clamp(throttle, 0.0, bot.power) * (1.0 - lift * ramp(car.speed_mps, 4.0, 8.0))


@kernel
def _traction_n(car: Car) -> float:
    shared = (car.locked_drive != 0.0) | ((car.front_drive > 0.0) & (car.front_drive < 1.0))
    one_axle_n = pick(car.front_drive != 0.0, car.front_grip_n, car.rear_grip_n)
    wheels_n = pick(shared, 0.8 * (car.front_grip_n + car.rear_grip_n), one_axle_n)
    return pick(car.hovers != 0.0, 100.0 * car.mass_kg, wheels_n)


@kernel
def change_gear(bot: Bot, car: Car) -> None:
    labouring = car.gear > 1.0 and car.rpm < 0.55 * car.shift_rpm
    if car.gear < 1.0 or (not car.automatic and car.shift_light_frames and car.gear < car.top_gear):
        tap(bot, car, Button.SHIFT_UP)
    elif labouring and not (car.automatic or car.shift_frames):
        tap(bot, car, Button.SHIFT_DOWN)
