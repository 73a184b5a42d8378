"""Sizes an electric powertrain from its targets, and proves it on a straight of its own."""

from collections.abc import Iterator

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND, INPUT_BYTES, PEDAL_STEPS
from racereferee.domain.setup.envelope import KMH_PER_MPS, RPM_PER_RAD_PER_S, resistance_n
from racereferee.domain.setup.parts import Motor
from racereferee.domain.setup.race_setup import Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.setup.track import Point, Track, TrackKind
from racereferee.domain.setup.vehicle import Customisation, Tune, Vehicle
from racereferee.domain.validation import Fault, faults_in, within
from racereferee.physics.engine import start_engine
from racereferee.replay.progress import unreported

TOLERANCE = 0.05
_SPRINT_MPS, _CRUISE_MPS = 100 / KMH_PER_MPS, 100 / KMH_PER_MPS
_SPARE_POWER = 1.25
"""Over what holds top speed, so that the car gets there within a long straight."""
_FULL_POWER_FROM_MPS = 80 / KMH_PER_MPS
_MOST_FINAL_DRIVE, _TRIALS, _LONGEST_RUN_S = 20.0, 10, 120
_MOTOR_COST_PER_KW, _BATTERY_COST_PER_KWH, _GEARBOX_COST = 25, 120, 800
_MOTOR_KG_PER_KW, _BATTERY_KG_PER_KWH, _MOST_OF_THE_MASS = 0.4, 5.5, 0.6
_STRAIGHT = Track(
    id="straight", kind=TrackKind.STAGE, points=(Point(0, 0, 30, 30), Point(20_000, 0, 30, 30))
)


@attrs.frozen(kw_only=True)
class Targets:
    """What an electric vehicle must do."""

    chassis: str = "electric"
    """The vehicle that gives all but the powertrain: one of the pack's, or a shipped one."""
    top_speed_kmh: float = within(110, 500)
    zero_to_100_s: float = within(1, 30)
    range_km: float = within(1, 2000, 400.0)
    """At a steady 100 km/h."""
    max_rpm: float = within(1500, 30_000, 16_000.0)
    regeneration: float = within(0, 1, 0.25)
    efficiency: float = within(0.5, 1, 0.94)


@attrs.frozen(kw_only=True)
class Powertrain:
    """A vehicle that was made for some targets, and what it did when it was driven."""

    vehicle: Vehicle
    top_speed_kmh: float
    zero_to_100_s: float | None
    mass_kg: float
    estimated_cost_usd: int


def powertrain_for(name: str, targets: Targets, chassis: Vehicle) -> Powertrain:
    """Gear it to reach its rev limit at top speed, and search for the force that gives the time."""
    mass_kg, best = chassis.base.body.mass_kg, (np.inf, 0.0)
    force_n = mass_kg * _SPRINT_MPS / targets.zero_to_100_s
    for _ in range(_TRIALS):
        trial = _vehicle(name, targets, chassis, force_n)
        if faults_in(trial) or (time_s := _drive(trial, to_top_speed=False)[1]) is None:
            break
        best = min(best, (abs(time_s / targets.zero_to_100_s - 1), force_n))
        if best[0] < TOLERANCE / 10:
            break
        force_n *= time_s / targets.zero_to_100_s
    vehicle = _vehicle(name, targets, chassis, best[1] or force_n)
    top_mps, time_s = (0.0, None) if faults_in(vehicle) else _drive(vehicle, to_top_speed=True)
    motor = _motor(targets, vehicle, best[1] or force_n)
    cost = _MOTOR_COST_PER_KW * motor.power_kw + _BATTERY_COST_PER_KWH * motor.battery_kwh
    return Powertrain(
        vehicle=vehicle,
        top_speed_kmh=round(top_mps * KMH_PER_MPS, 1),
        zero_to_100_s=time_s and round(time_s, 2),
        mass_kg=round(_MOTOR_KG_PER_KW * motor.power_kw + _BATTERY_KG_PER_KWH * motor.battery_kwh),
        estimated_cost_usd=int(round(cost + _GEARBOX_COST, -2)),
    )


def misses(targets: Targets, made: Powertrain) -> Iterator[Fault]:
    """Yield each way in which a powertrain cannot be built, or misses a target."""
    yield from (faults := faults_in(made.vehicle))
    for name in () if faults else ("top_speed_kmh", "zero_to_100_s"):
        wanted, found = getattr(targets, name), getattr(made, name)
        if found is None or abs(found / wanted - 1) > TOLERANCE:
            yield Fault(name, f"is {wanted:g}, and the nearest on this chassis is {found}")


def overweight(made: Powertrain) -> Iterator[Fault]:
    if made.mass_kg > _MOST_OF_THE_MASS * (whole_kg := made.vehicle.base.body.mass_kg):
        problem = f"the motor and battery weigh {made.mass_kg:g} kg, in a car of {whole_kg:g} kg"
        yield Fault("range_km", problem)


def _reduction(targets: Targets, chassis: Vehicle) -> float:
    wheel_rpm = (
        targets.top_speed_kmh / KMH_PER_MPS / chassis.base.tyres.radius_m * RPM_PER_RAD_PER_S
    )
    return targets.max_rpm / wheel_rpm


def _motor(targets: Targets, chassis: Vehicle, force_n: float) -> Motor:
    base, top_mps, efficiency = (
        chassis.base,
        targets.top_speed_kmh / KMH_PER_MPS,
        targets.efficiency,
    )
    power_w = max(
        _SPARE_POWER * resistance_n(base, top_mps) * top_mps, force_n * _FULL_POWER_FROM_MPS
    )
    # Below its base speed a motor is held by its torque, and that too must beat the drag.
    top_n = _SPARE_POWER * resistance_n(base, top_mps)
    torque_nm = max(force_n, top_n) * base.tyres.radius_m / _reduction(targets, chassis)
    battery_kwh = resistance_n(base, _CRUISE_MPS) * targets.range_km / 3600
    return Motor(
        torque_nm=round(torque_nm / efficiency, 1),
        power_kw=round(power_w / 1000 / efficiency, 1),
        max_rpm=targets.max_rpm,
        regeneration=targets.regeneration,
        battery_kwh=round(battery_kwh / efficiency, 1),
    )


def _vehicle(name: str, targets: Targets, chassis: Vehicle, force_n: float) -> Vehicle:
    reduction, base = _reduction(targets, chassis), chassis.base
    final_drive = round(min(reduction, _MOST_FINAL_DRIVE), 3)
    gearbox = attrs.evolve(
        base.transmission,
        gear_ratios=(round(reduction / final_drive, 3),),
        final_drive=final_drive,
        efficiency=targets.efficiency,
        automatic=True,
    )
    motor = _motor(targets, chassis, force_n)
    base = attrs.evolve(base, engine=None, motor=motor, transmission=gearbox, nitrous=None)
    plain = attrs.evolve(chassis, tune=Tune(), customisation=Customisation())
    return attrs.evolve(plain, id=name, name=name, base=base)


def _drive(vehicle: Vehicle, *, to_top_speed: bool) -> tuple[float, float | None]:
    """Hold the throttle down from a standing start. Return the top speed, and the time to 100."""
    entry = Entry(name="Tester", number=1, vehicle=vehicle)
    engine = start_engine(RaceSetup(mode=CIRCUIT, track=_STRAIGHT, entries=(entry,)), unreported)
    engine.advance(np.zeros((round(engine.bodies[0].release_frame), 1, INPUT_BYTES), np.uint8))
    flat_out = np.zeros((FRAMES_PER_SECOND, 1, INPUT_BYTES), np.uint8)
    flat_out[..., 1] = PEDAL_STEPS
    speeds_mps: list[float] = []
    while len(speeds_mps) < _LONGEST_RUN_S * FRAMES_PER_SECOND and not engine.over:
        block = engine.step_through(flat_out, None, range(len(flat_out)), ("speed_mps",))
        gained_mps = block.samples["speed_mps"].max() - max(speeds_mps, default=0)
        speeds_mps += block.samples["speed_mps"][:, 0].tolist()
        if gained_mps < 0.01 or (speeds_mps[-1] >= _SPRINT_MPS and not to_top_speed):
            break
    reached = (at + 1 for at, speed in enumerate(speeds_mps) if speed >= _SPRINT_MPS)
    frames = next(reached, None)
    return max(speeds_mps), frames and frames / FRAMES_PER_SECOND
