"""Tyres and brakes: forces from slip inside a friction circle, and the heat and wear they cause."""

import math

from racereferee.domain.setup.envelope import GRAVITY_MPS2
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.maths import (
    FRAME_S,
    TINY,
    clamp,
    least,
    length,
    lerp,
    most,
    ramp,
    sign,
)
from racereferee.physics.v1.kernels.passes import across_cars
from racereferee.physics.v1.kernels.world import Race

AMBIENT_C = 30.0
_TYRE_WARMING_RATE = FRAME_S / 20.0
_BRAKE_J_PER_KG_C = 10.0
_FADE_SPAN_C = 250.0
# However hard it is cornering, an assisted axle keeps this share of its grip for the pedals.
_FRONT_RESERVE = 0.6
_REAR_RESERVE = 0.3


@kernel
def tyre_condition(car: Car) -> float:
    """Return the share of grip left by the tyres' temperature and wear."""
    off_best = (car.tyre_heat_c - car.best_heat_c) * (1.0 / 60.0)
    cliff = most(car.tyre_wear_percent - 70.0, 0.0)
    worn = 0.0008 * car.tyre_wear_percent + 0.008 * cliff
    return (1.0 - 0.10 * least(off_best * off_best, 1.0)) * (1.0 - worn)


@kernel
def full_braking_n(car: Car) -> float:
    """Return the braking force at full pedal, after fade and damage."""
    fade = clamp((car.brake_heat_c - car.fade_from_c) * (1.0 / _FADE_SPAN_C), 0.0, 1.0)
    return car.brake_n * car.brake_scale * (1.0 - car.fade_loss * fade)


@kernel
def cornering_share(car: Car, slip_peaks: float) -> float:
    """Return the share of its grip that a tyre gives, at a slip measured in peak slip angles."""
    rising = least(slip_peaks, 1.0)
    building = car.stiffness * rising / (1.0 + (car.stiffness - 1.0) * rising)
    return building * (1.0 - 0.5 * car.slide_loss * clamp((slip_peaks - 1.0) * 0.25, 0.0, 1.0))


@kernel
def _cornering_n(
    car: Car, grip_n: float, axle_kg: float, rolling_mps: float, leftward_mps: float
) -> float:
    slip_peaks = abs(leftward_mps) / (most(abs(rolling_mps), 1.0) * car.peak_slip)
    force_n = grip_n * car.lateral_scale * cornering_share(car, slip_peaks)
    # A tyre can stop its sideways slip within a frame, but never reverse it.
    return -sign(leftward_mps) * least(force_n, axle_kg * abs(leftward_mps) / FRAME_S)


@kernel
def _pedal_demand_n(drive_n: float, brake_n: float, stopping_n: float) -> float:
    """Return drive less brakes. Brakes can stop and hold a car, but not push it back."""
    return drive_n - clamp(stopping_n + drive_n, -brake_n, brake_n)


@kernel
def _within_friction_circle(
    car: Car, grip_n: float, demand_n: float, cornering_n: float, assist: float, reserve: float
) -> tuple[float, float, float]:
    """Return an axle's forward force, its sideways force, and how much it spins or locks."""
    spare_n = most(
        math.sqrt(most(grip_n * grip_n - cornering_n * cornering_n, 0.0)), reserve * grip_n
    )
    asked_n = abs(demand_n) - assist * most(abs(demand_n) - spare_n, 0.0)
    skid = clamp(4.0 * (asked_n / most(grip_n, TINY) - 1.0), 0.0, 1.0)
    limit_n = grip_n * (1.0 - car.slide_loss * skid)
    scale = least(limit_n / most(length(asked_n, cornering_n), TINY), 1.0)
    return sign(demand_n) * asked_n * scale, cornering_n * scale, skid


@kernel
def find_tyre_forces(race: Race) -> None:
    _load_axles(race)
    if race.has_bikes:
        _lean(race)


@across_cars
def _load_axles(car: Car) -> None:
    """Work out both axles' forces, in the car's frame."""
    cos = 1.0 / length(1.0, car.wheel_angle)
    sin = car.wheel_angle * cos
    nose_leftward_mps = car.leftward_mps + car.front_arm_m * car.yaw_rate_rps
    tail_leftward_mps = car.leftward_mps - car.rear_arm_m * car.yaw_rate_rps
    front_rolling_mps = car.forward_mps * cos + nose_leftward_mps * sin
    front_leftward_mps = nose_leftward_mps * cos - car.forward_mps * sin
    front_kg = car.mass_kg * car.front_weight
    rear_kg = car.mass_kg - front_kg

    front_grip_share = car.front_grip_n * _per_grip_n(car)
    drive_n = car.drive_n * (1.0 - car.hovers)
    front_drive = lerp(car.front_drive, front_grip_share, most(car.locked_drive, car.hovers))
    front_drive_n = drive_n * front_drive
    brake_n = car.brake * full_braking_n(car)
    front_brake_n = brake_n * lerp(front_grip_share, car.brake_balance, car.realism)
    rear_brake_n = brake_n - front_brake_n + 2.0 * car.handbrake * car.rear_grip_n
    # Off the throttle the engine or motor brakes the driven wheels.
    front_brake_n += car.overrun_n * front_drive
    rear_brake_n += car.overrun_n * (1.0 - front_drive)
    assist = lerp(car.traction_control, car.abs, 1.0 if brake_n > abs(drive_n) else 0.0)

    front_n, front_side_n, front_skid = _within_friction_circle(
        car,
        car.front_grip_n,
        _pedal_demand_n(front_drive_n, front_brake_n, front_kg * front_rolling_mps / FRAME_S),
        _cornering_n(car, car.front_grip_n, front_kg, front_rolling_mps, front_leftward_mps),
        assist,
        _FRONT_RESERVE,
    )
    rear_n, rear_side_n, rear_skid = _within_friction_circle(
        car,
        car.rear_grip_n,
        _pedal_demand_n(drive_n - front_drive_n, rear_brake_n, rear_kg * car.forward_mps / FRAME_S),
        _cornering_n(car, car.rear_grip_n, rear_kg, car.forward_mps, tail_leftward_mps),
        assist * (1.0 - car.handbrake),
        _REAR_RESERVE,
    )

    nose_n = front_side_n * cos + front_n * sin
    car.tyre_forward_n = front_n * cos - front_side_n * sin + rear_n
    car.tyre_leftward_n = nose_n + rear_side_n
    car.tyre_moment_nm = nose_n * car.front_arm_m - rear_side_n * car.rear_arm_m
    car.braking_n = least(brake_n, abs(front_n + rear_n - drive_n))
    _measure_tyre_use(car)
    skid = most(most(front_skid, rear_skid), least(3.0 * abs(car.slide), 1.0))
    car.tyre_skid = skid * car.grounded


@across_cars
def _lean(car: Car) -> None:
    """Limit a bike's cornering force to what its lean allows. A car never reaches the limit."""
    wanted_lean = car.tyre_leftward_n * car.per_mass * (1.0 / GRAVITY_MPS2)
    allowed = clamp(car.lean * sign(wanted_lean) + car.lean_slack, 0.0, car.max_lean)
    car.lean = lerp(car.lean, clamp(wanted_lean, -car.max_lean, car.max_lean), car.lean_rate)
    scale = least(allowed / most(abs(wanted_lean), TINY), 1.0)
    car.tyre_leftward_n *= scale
    car.tyre_moment_nm *= scale
    _measure_tyre_use(car)


@kernel
def _per_grip_n(car: Car) -> float:
    return 1.0 / most(car.front_grip_n + car.rear_grip_n, TINY)


@kernel
def _measure_tyre_use(car: Car) -> None:
    car.tyre_use = length(car.tyre_forward_n, car.tyre_leftward_n) * _per_grip_n(car)


@across_cars
def heat_and_wear(car: Car) -> None:
    work = car.tyre_use * car.tyre_use
    rolling = ramp(car.speed_mps, 0.0, 16.0)
    settles_at_c = AMBIENT_C + car.heating * rolling * (130.0 * work + 90.0 * car.tyre_skid)
    car.tyre_heat_c = lerp(car.tyre_heat_c, settles_at_c, _TYRE_WARMING_RATE)
    scrub_m = car.speed_mps * FRAME_S * (0.4 + 1.4 * work + 3.0 * car.tyre_skid)
    car.tyre_wear_percent = least(car.tyre_wear_percent + scrub_m * car.wear_percent_per_m, 100.0)

    heating_c_per_s = car.braking_n * car.speed_mps * car.per_mass * (1.0 / _BRAKE_J_PER_KG_C)
    cooling_c_per_s = (car.brake_heat_c - AMBIENT_C) * (0.008 + 0.0005 * car.speed_mps)
    car.brake_heat_c += (heating_c_per_s - cooling_c_per_s) * FRAME_S
