"""Warnings about a vehicle or tune: settings that are valid, but are probably mistakes."""

import math
from collections.abc import Iterator
from itertools import pairwise

from racereferee.domain.setup.envelope import envelope
from racereferee.domain.setup.handling import Profile
from racereferee.domain.setup.parts import Aspiration, Drivetrain, Engine
from racereferee.domain.setup.vehicle import (
    STAT_BUDGET,
    Base,
    Compound,
    Customisation,
    Tune,
    Vehicle,
)
from racereferee.domain.validation import Fault, under

_MIN_TOP_SPEED_KMH = 100.0
_MAX_TURNING_RADIUS_M = 12.0
_MIN_FRONT_BALANCE = 0.5
_MAX_GEAR_STEP = 2.0
_RPM_TOLERANCE = 0.15
_DRIVETRAINS_OF = {
    Profile.BIKE: (Drivetrain.BIKE_CHAIN,),
    Profile.ANTI_GRAV: (Drivetrain.HOVER, Drivetrain.HOVER_MAGNET),
    Profile.POD_RACER: (Drivetrain.HOVER_MAGNET,),
}


def vehicle_warnings(vehicle: Vehicle) -> Iterator[Fault]:
    base, tune = vehicle.base, vehicle.tune
    if base.engine:
        yield from under("base.engine", _engine_warnings(base.engine))
    yield from under("base", _chassis_warnings(base))
    yield from under("tune", tune_warnings(tune))
    yield from under("customisation", _build_warnings(vehicle.customisation))
    if (top_kmh := envelope(vehicle).top_speed_kmh) < _MIN_TOP_SPEED_KMH:
        yield Fault("base", f"the top speed is {top_kmh:.0f} km/h; look at power, gears and drag")
    if base.brakes.balance + tune.brake_balance_shift < _MIN_FRONT_BALANCE:
        yield Fault("base.brakes.balance", "leans to the rear as tuned, so braking spins the car")


def tune_warnings(tune: Tune) -> Iterator[Fault]:
    if tune.compound is Compound.WET:
        yield Fault("compound", "wet tyres are slow unless it rains")
    if tune.automatic is False:
        yield Fault("automatic", "is off, so a driver who never shifts stays in first gear")


def _engine_warnings(engine: Engine) -> Iterator[Fault]:
    curve = engine.torque_curve
    if curve[0].rpm > engine.idle_rpm or curve[-1].rpm < engine.redline_rpm:
        yield Fault("torque_curve", "does not reach from idle_rpm to redline_rpm")
    most_nm = max(point.torque_nm for point in curve)
    peaks_rpm = [point.rpm for point in curve if point.torque_nm == most_nm]
    lowest, highest = peaks_rpm[0] * (1 - _RPM_TOLERANCE), peaks_rpm[-1] * (1 + _RPM_TOLERANCE)
    if not lowest <= engine.peak_torque_rpm <= highest:
        yield Fault("peak_torque_rpm", f"is far from the curve's peak, at {peaks_rpm[0]:g} rpm")
    if engine.aspiration is not Aspiration.NATURAL and not engine.boost:
        yield Fault("boost", "is 0, so the turbo or supercharger adds nothing")


def _chassis_warnings(base: Base) -> Iterator[Fault]:
    ratios, body = base.transmission.gear_ratios, base.body
    for gear, (lower, higher) in enumerate(pairwise(ratios), start=1):
        if lower / higher > _MAX_GEAR_STEP:
            yield Fault("transmission.gear_ratios", f"leaving gear {gear} more than halves the rpm")
    suited = _DRIVETRAINS_OF.get(base.profile, ())
    if suited and base.transmission.drivetrain not in suited:
        yield Fault("transmission.drivetrain", f"{base.profile} is meant for {' or '.join(suited)}")
    radius_m = body.wheelbase_m / math.tan(math.radians(body.steering_lock_deg))
    if radius_m > _MAX_TURNING_RADIUS_M:
        yield Fault("body.steering_lock_deg", f"turns in {radius_m:.0f} m, too wide for a hairpin")
    if base.tyres.dirt_grip > base.tyres.dry_grip:
        yield Fault("tyres.dirt_grip", "is more than dry_grip, so leaving the road pays")
    if base.nitrous and base.nitrous.burst_s > base.nitrous.capacity_s:
        yield Fault("nitrous.burst_s", "is longer than the bottle lasts")


def _build_warnings(build: Customisation) -> Iterator[Fault]:
    if (spare := STAT_BUDGET - sum(build.stats)) > 0:
        yield Fault("power", f"the four stats leave {spare} of the budget of {STAT_BUDGET} unspent")
