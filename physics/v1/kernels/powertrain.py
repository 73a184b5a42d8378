"""Gearbox, clutch, and the engine or motor: from the throttle to force at the wheels."""

from racereferee.domain.inputs import Button
from racereferee.domain.observations import Failure
from racereferee.domain.setup.envelope import RPM_PER_RAD_PER_S
from racereferee.physics.v1.kernels.car import NEUTRAL, REVERSE, Car, PitPhase
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.controls import holding, just_pressed
from racereferee.physics.v1.kernels.lanes import pick, whole
from racereferee.physics.v1.kernels.maths import (
    FRAME_MS,
    FRAME_S,
    clamp,
    has_bit,
    least,
    lerp,
    most,
)
from racereferee.physics.v1.kernels.nitrous import burn_nitrous
from racereferee.physics.v1.kernels.passes import across_cars, for_eventful_cars, unless_calm
from racereferee.physics.v1.kernels.records import cell_at
from racereferee.physics.v1.kernels.world import Race, row_start

TORQUE_STEPS = 64
"""The torque curve is tabled at this many even steps from rest to the redline."""
_WALKING_MPS = 2.0
_REVERSE_LIMIT_MPS = 12.0
_DOWNSHIFT_SHARE = 0.88
_FREE_REV_RATE = 4.0 * FRAME_S
LONGEST_KICK_FRAMES = 18.0
_KWH_PER_J = 1.0 / 3_600_000.0
_FLAT_BATTERY_POWER = 0.1


@kernel
def gearing_per_m(race: Race, car: Car, gear: float) -> float:
    """Return the radians that the engine turns per metre. Reverse has first gear's ratio."""
    return cell_at(race, row_start(car.gearing_at, gear - 1.0, car.top_gear - 1.0, 1)).value


@kernel
def _torque_nm(race: Race, car: Car) -> float:
    step = whole(car.torque_steps)
    below = cell_at(race, whole(car.torque_at) + step)
    return lerp(below.value, cell_at(below, 1).value, car.torque_steps - step)


@kernel
def is_perfect_shift(car: Car, since_light_ms: float) -> bool:
    return 0.0 <= since_light_ms <= car.perfect_shift_ms


@kernel
def run_powertrain(race: Race) -> None:
    _find_gear(race)
    _watch_revs(race)
    _handle_gears_and_boosts(race)
    _rev_engine(race)
    _drive_wheels(race)
    if race.has_batteries:
        _draw_on_battery(race)


@unless_calm
def _find_gear(race: Race, car: Car) -> None:
    _engage_gear(race, car)
    car.kick_scale = car.nitrous_scale = 1.0
    busy = car.pressed + car.clutch_frames + car.nitrous_capacity_s > 0.0
    car.needs_attending = pick(busy | holding(car, Button.CLUTCH), 1.0, 0.0)


@kernel
def _engage_gear(race: Race, car: Car) -> None:
    car.gearing_per_m = gearing_per_m(race, car, car.gear)
    car.lower_gearing_per_m = gearing_per_m(race, car, car.gear - 1.0)
    car.engaged = pick((car.gear == NEUTRAL) | holding(car, Button.CLUTCH), 0.0, 1.0)


@across_cars
def _watch_revs(car: Car) -> None:
    car.shift_frames = most(car.shift_frames - 1.0, 0.0)
    light_on = car.forward_mps * RPM_PER_RAD_PER_S * car.gearing_per_m >= car.shift_rpm
    car.shift_light_frames = pick(light_on, car.shift_light_frames + 1.0, 0.0)
    car.eventful = car.needs_attending + abs(_automatic_shift(car, light_on))


@for_eventful_cars
def _handle_gears_and_boosts(race: Race, car: Car) -> None:
    _change_gear(race, car)
    car.kick_scale = _clutch_kick(car, holding(car, Button.CLUTCH))
    if car.nitrous_capacity_s:
        car.nitrous_scale = burn_nitrous(car)


@kernel
def _road_rpm(car: Car) -> float:
    return abs(car.forward_mps) * car.gearing_per_m * RPM_PER_RAD_PER_S


@across_cars
def _rev_engine(car: Car) -> None:
    # In the lowest gears the clutch slips, holding the engine up until the road catches it.
    floor_rpm = lerp(car.idle_rpm, car.launch_rpm, pick(car.gear <= 1.0, car.throttle, 0.0))
    free_rpm = lerp(car.rpm, lerp(car.idle_rpm, car.redline_rpm, car.throttle), _FREE_REV_RATE)
    car.rpm = pick(car.engaged != 0.0, clamp(_road_rpm(car), floor_rpm, car.redline_rpm), free_rpm)
    car.spool = lerp(car.spool, car.throttle, car.spool_rate)
    car.torque_steps = clamp(car.rpm * TORQUE_STEPS / car.redline_rpm, 0.0, TORQUE_STEPS + 0.5)


@across_cars
def _drive_wheels(race: Race, car: Car) -> None:
    crank_n = pick(car.engaged != 0.0, _torque_nm(race, car) * car.gearing_per_m, 0.0)
    boost = (1.0 + car.turbo_boost * car.spool) * car.kick_scale * car.nitrous_scale
    cut = (car.shift_frames > 0.0) | (_road_rpm(car) > car.redline_rpm) | _is_governed(race, car)
    scale = pick(cut, 0.0, boost * car.efficiency * car.power_scale * car.drive_scale)
    car.available_n = crank_n * scale
    car.drive_n = car.available_n * pick(car.gear == REVERSE, -car.throttle, car.throttle)
    car.overrun_n = crank_n * car.overrun * (1.0 - car.throttle)


@kernel
def _automatic_shift(car: Car, light_on: bool) -> float:
    lower_rpm = car.forward_mps * RPM_PER_RAD_PER_S * car.lower_gearing_per_m
    labouring = (car.gear > 1.0) & (lower_rpm < _DOWNSHIFT_SHARE * car.shift_rpm)
    gears = pick(light_on & (car.gear < car.top_gear), 1.0, pick(labouring, -1.0, 0.0))
    return pick((car.automatic != 0.0) & (car.gear >= 1.0) & (car.shift_frames == 0.0), gears, 0.0)


@kernel
def _change_gear(race: Race, car: Car) -> None:
    light_on = car.shift_light_frames > 0.0
    _shift_by_hand(car)
    _engage_gear(race, car)
    gears = _automatic_shift(car, light_on)
    if gears:
        _shift(car, gears, car.shift_time_frames)
        _engage_gear(race, car)


@kernel
def _shift_by_hand(car: Car) -> None:
    """Apply the shift buttons. In an automatic they only choose first, neutral or reverse."""
    if just_pressed(car, Button.SHIFT_UP):
        if car.gear < (1.0 if car.automatic else car.top_gear):
            perfect = is_perfect_shift(car, (car.shift_light_frames - 1.0) * FRAME_MS)
            _shift(car, 1.0, 0.0 if perfect else car.shift_time_frames)
    elif just_pressed(car, Button.SHIFT_DOWN) and car.gear > REVERSE:
        needs_standstill = car.automatic != 0.0 or car.gear == NEUTRAL
        if car.forward_mps < _WALKING_MPS or not needs_standstill:
            _shift(car, -1.0, car.shift_time_frames)


@kernel
def _shift(car: Car, gears: float, lost_frames: float) -> None:
    if not has_bit(car.failures, Failure.GEARBOX.value):
        car.gear += gears
        car.shift_frames = lost_frames
        car.shift_light_frames = 0.0


@kernel
def _clutch_kick(car: Car, declutched: bool) -> float:
    """Return a clutch kick's scale of the drive. It lasts no longer than the clutch was held."""
    if declutched:
        revving = car.throttle > 0.5
        car.clutch_frames = least(car.clutch_frames + 1.0, LONGEST_KICK_FRAMES) if revving else 0.0
    elif car.clutch_frames > 0.0:
        car.clutch_frames -= 1.0
        return car.clutch_kick
    return 1.0


@kernel
def _is_governed(race: Race, car: Car) -> bool:
    limit_mps = pick(car.pit_phase >= PitPhase.IN_LANE, race.pit_limit_mps, car.governor_mps)
    reversing = car.gear == REVERSE
    onward_mps = pick(reversing, -car.forward_mps, car.forward_mps)
    return onward_mps > pick(reversing, _REVERSE_LIMIT_MPS, limit_mps)


@across_cars
def _draw_on_battery(car: Car) -> None:
    """Drain or recharge the battery. A car with none has a capacity of 0."""
    flat = (car.battery_capacity_kwh != 0.0) & (car.battery_kwh <= 0.0)
    car.drive_n *= pick(flat, _FLAT_BATTERY_POWER, 1.0)
    car.available_n *= pick(flat, _FLAT_BATTERY_POWER, 1.0)
    efficiency = least(car.efficiency, 1.0)
    net_n = abs(car.drive_n) / efficiency - car.overrun_n * efficiency
    used_kwh = net_n * abs(car.forward_mps) * FRAME_S * _KWH_PER_J
    car.battery_kwh = clamp(car.battery_kwh - used_kwh, 0.0, car.battery_capacity_kwh)
