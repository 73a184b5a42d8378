"""Gearbox, clutch, and the engine or motor: from the throttle to force at the wheels."""

from racereferee.domain.envelope import RPM_PER_RAD_PER_S
from racereferee.domain.inputs import Button
from racereferee.domain.observations import Failure
from racereferee.physics.core.car import NEUTRAL, REVERSE, Car, PitPhase
from racereferee.physics.core.compiler import kernel, subroutine
from racereferee.physics.core.controls import holding, just_pressed
from racereferee.physics.core.maths import FRAME_MS, FRAME_S, clamp, has_bit, least, lerp, most
from racereferee.physics.core.nitrous import burn_nitrous
from racereferee.physics.core.records import cell_at
from racereferee.physics.core.world import Race, row_start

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
    """Radians that the engine turns per metre. Reverse shares first gear's ratio."""
    return cell_at(race, row_start(car.gearing_at, int(gear) - 1, int(car.top_gear) - 1, 1)).value


@kernel
def torque_nm(race: Race, car: Car, rpm: float) -> float:
    place = rpm * TORQUE_STEPS / car.redline_rpm
    below = row_start(car.torque_at, int(place), TORQUE_STEPS, 1)
    return lerp(cell_at(race, below).value, cell_at(race, below + 1).value, place - int(place))


@kernel
def is_perfect_shift(car: Car, since_light_ms: float) -> bool:
    return 0.0 <= since_light_ms <= car.perfect_shift_ms


@kernel
def run_powertrain(race: Race, car: Car) -> None:
    _work_gearbox(race, car)
    gearing = gearing_per_m(race, car, car.gear)
    road_rpm = abs(car.forward_mps) * gearing * RPM_PER_RAD_PER_S
    declutched = holding(car, Button.CLUTCH)
    engaged = car.gear != NEUTRAL and not declutched
    if engaged:
        # In the lowest gears the clutch slips, holding the engine up until the road catches it.
        floor_rpm = lerp(car.idle_rpm, car.launch_rpm, car.throttle if car.gear <= 1.0 else 0.0)
        car.rpm = clamp(road_rpm, floor_rpm, car.redline_rpm)
    else:
        car.rpm += (lerp(car.idle_rpm, car.redline_rpm, car.throttle) - car.rpm) * _FREE_REV_RATE
    car.spool += (car.throttle - car.spool) * car.spool_rate

    crank_n = torque_nm(race, car, car.rpm) * gearing if engaged else 0.0
    boost = (1.0 + car.turbo_boost * car.spool) * _clutch_kick(car, declutched)
    if car.nitrous_capacity_s:
        boost *= burn_nitrous(car)
    cut = car.shift_frames > 0.0 or road_rpm > car.redline_rpm or _is_governed(race, car)
    scale = 0.0 if cut else boost * car.efficiency * car.power_scale * car.drive_scale
    car.available_n = crank_n * scale
    car.drive_n = car.available_n * (-car.throttle if car.gear == REVERSE else car.throttle)
    car.overrun_n = crank_n * car.overrun * (1.0 - car.throttle)
    if car.battery_capacity_kwh:
        _draw_on_battery(car)


@kernel
def _work_gearbox(race: Race, car: Car) -> None:
    car.shift_frames = most(car.shift_frames - 1.0, 0.0)
    rpm_per_gearing = car.forward_mps * RPM_PER_RAD_PER_S
    light_on = rpm_per_gearing * gearing_per_m(race, car, car.gear) >= car.shift_rpm
    car.shift_light_frames = car.shift_light_frames + 1.0 if light_on else 0.0
    if car.pressed:
        _shift_by_hand(car)
    if car.automatic and car.gear >= 1.0 and car.shift_frames == 0.0:
        lower_rpm = rpm_per_gearing * gearing_per_m(race, car, car.gear - 1.0)
        if light_on and car.gear < car.top_gear:
            _shift(car, 1.0, car.shift_time_frames)
        elif car.gear > 1.0 and lower_rpm < _DOWNSHIFT_SHARE * car.shift_rpm:
            _shift(car, -1.0, car.shift_time_frames)


@subroutine
def _shift_by_hand(car: Car) -> None:
    """An automatic takes the buttons only to move between first gear, neutral and reverse."""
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
    """A kick lasts no longer than the clutch was held, so kicking again and again gains nothing."""
    if declutched:
        revving = car.throttle > 0.5
        car.clutch_frames = least(car.clutch_frames + 1.0, LONGEST_KICK_FRAMES) if revving else 0.0
    elif car.clutch_frames > 0.0:
        car.clutch_frames -= 1.0
        return car.clutch_kick
    return 1.0


@kernel
def _is_governed(race: Race, car: Car) -> bool:
    if car.gear == REVERSE:
        return car.forward_mps < -_REVERSE_LIMIT_MPS
    in_pit_lane = car.pit_phase >= PitPhase.IN_LANE
    return car.forward_mps > (race.pit_limit_mps if in_pit_lane else car.governor_mps)


@kernel
def _draw_on_battery(car: Car) -> None:
    if car.battery_kwh <= 0.0:
        car.drive_n *= _FLAT_BATTERY_POWER
        car.available_n *= _FLAT_BATTERY_POWER
    efficiency = least(car.efficiency, 1.0)
    net_n = abs(car.drive_n) / efficiency - car.overrun_n * efficiency
    used_kwh = net_n * abs(car.forward_mps) * FRAME_S * _KWH_PER_J
    car.battery_kwh = clamp(car.battery_kwh - used_kwh, 0.0, car.battery_capacity_kwh)
