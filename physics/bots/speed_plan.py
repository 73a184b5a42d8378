"""How fast a bot may go: corner speeds from its line, and the braking envelope before each."""

import math

from racereferee.domain.setup.envelope import GRAVITY_MPS2
from racereferee.physics.bots.state import (
    Bot,
    BotTable,
    GateAdvice,
    Line,
    across_bots,
    bot_at,
    gate_advice,
    line_point,
    side_line,
)
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import TINY, least, lerp, most
from racereferee.physics.v1.kernels.records import Cell, cell_at
from racereferee.physics.v1.kernels.road import gap_along_m, wrapped_station
from racereferee.physics.v1.kernels.surface import aquaplaning_grip_scale
from racereferee.physics.v1.kernels.tyres import full_braking_n, tyre_condition
from racereferee.physics.v1.kernels.world import PatchKind, Race, Station, patch_at, station_at

BRAKING_SHARE = 0.76
STOP_SHORT_M = 5.5
_REPLAN_CHANGE = 0.01
_LONGEST_BRAKING_M = 900.0


@kernel
def permitted_speed_mps(corner_mps: float, braking_mps2: float, distance_m: float) -> float:
    """Return the highest speed that can brake for a corner ahead, or 0 for invalid figures."""
    sound = (corner_mps >= 0.0) & (braking_mps2 > 0.0)
    sound &= corner_mps + braking_mps2 + abs(distance_m) < math.inf
    room_m = most(distance_m - STOP_SHORT_M, 0.0)
    squared = corner_mps * corner_mps + 2.0 * BRAKING_SHARE * braking_mps2 * room_m
    return pick(sound, pick(distance_m < 0.0, MAX_SPEED_MPS, math.sqrt(abs(squared))), 0.0)


@kernel
def _pressing_mps2(car: Car, speed_mps: float) -> float:
    downforce_kg_per_m = car.downforce_kg_per_m * car.downforce_scale
    return GRAVITY_MPS2 + downforce_kg_per_m * car.per_mass * speed_mps * speed_mps


@kernel
def braking_mps2(car: Car, grip: float, speed_mps: float) -> float:
    """Return the deceleration that the car can reach, at a speed and on a surface."""
    by_tyres = grip * _pressing_mps2(car, speed_mps)
    by_air = car.drag_kg_per_m * car.per_mass * speed_mps * speed_mps
    return least(by_tyres, full_braking_n(car) * car.per_mass) + by_air


@kernel
def _corner_mps(car: Car, grip: float, bend_per_m: float) -> float:
    aero_per_m = grip * car.downforce_kg_per_m * car.downforce_scale * car.per_mass
    by_grip = grip * GRAVITY_MPS2 / most(bend_per_m - aero_per_m, TINY)
    by_lean = 0.95 * car.max_lean * GRAVITY_MPS2 / most(bend_per_m, TINY)
    return least(math.sqrt(least(by_grip, by_lean)), MAX_SPEED_MPS)


@kernel
def _grip_at(race: Race, car: Car, station: Station, speed_mps: float) -> float:
    grip = lerp(car.paved_grip, car.dirt_grip, station.dirt) * tyre_condition(car)
    for index in range(int(station.first_patch), int(station.first_patch + station.patch_count)):
        patch = patch_at(race, index)
        if patch.kind == PatchKind.PUDDLE and not car.hovers:
            grip *= aquaplaning_grip_scale(patch.size, speed_mps)
    return grip


@kernel
def _plan(race: Race, bot: Bot, line: int) -> Cell:
    """Return a line's plan: the car's condition when it was made, then a speed per station."""
    return cell_at(bot, int(bot.plans_at) + line * (int(race.stations) + 1))


@kernel
def condition_of(car: Car) -> float:
    """Return one number that changes whenever the car's grip, brakes or downforce do."""
    brakes = full_braking_n(car) / most(car.brake_n, TINY)
    return car.paved_grip * tyre_condition(car) * (3.0 + brakes) * (1.0 + car.downforce_scale)


@subroutine
def _replan(race: Race, bot: Bot, car: Car, line: int) -> None:
    """Plan a line's speeds, working backward so that braking starts in time for each corner."""
    plan = _plan(race, bot, line)
    plan.value = bot.condition
    stations = int(race.stations)
    overlap = int(_LONGEST_BRAKING_M / race.spacing_m) if race.closed else 0
    speed_mps = MAX_SPEED_MPS if race.closed else 0.0
    for step in range(stations - 1 + overlap, -1, -1):
        index = wrapped_station(race, step)
        point = line_point(race, bot, line, index)
        grip = _grip_at(race, car, station_at(race, index), least(speed_mps, 70.0))
        bend_per_m = abs(point.curvature_per_m)
        turning = speed_mps * speed_mps * bend_per_m / (grip * _pressing_mps2(car, speed_mps))
        spare = math.sqrt(most(1.0 - turning * turning, 0.05))
        slowing_mps2 = BRAKING_SHARE * braking_mps2(car, grip * spare, speed_mps)
        speed_mps = math.sqrt(speed_mps * speed_mps + 2.0 * slowing_mps2 * point.step_m)
        speed_mps = least(speed_mps, _corner_mps(car, grip * bot.pace, bend_per_m))
        for number in range(int(bot.gates)):
            # Plan for gates here too: in a bend the tyres brake less than `_slow_for_gate` assumes.
            gate = gate_advice(bot, number)
            past_m = race.first_station_m + index * race.spacing_m - gate.at_m
            if -STOP_SHORT_M < past_m < STOP_SHORT_M and abs(point.offset_m) <= gate.corridor_m:
                speed_mps = least(speed_mps, gate.corner_speed_mps)
        from_line_m = gap_along_m(race, 0.0, index * race.spacing_m)
        if line == Line.PIT.value and race.pit_from_m - 12.0 < from_line_m < race.pit_to_m:
            speed_mps = least(speed_mps, race.pit_limit_mps - 0.5)
        cell_at(plan, 1 + index).value = speed_mps


@kernel
def _line_speed_mps(race: Race, bot: Bot, car: Car, line: int, ahead_m: float) -> float:
    plan = _plan(race, bot, line)
    if abs(plan.value - bot.condition) > _REPLAN_CHANGE * plan.value:
        _replan(race, bot, car, line)
    place = (car.along_m + ahead_m - race.first_station_m) / race.spacing_m
    near = cell_at(plan, 1 + wrapped_station(race, int(place))).value
    far = cell_at(plan, 1 + wrapped_station(race, int(place) + 1)).value
    return lerp(near, far, place - int(place))


@kernel
def planned_speed_mps(race: Race, bot: Bot, car: Car, ahead_m: float) -> float:
    """Return the planned speed `ahead_m` further on, for the bot's present blend of lines."""
    racing_mps = _line_speed_mps(race, bot, car, Line.RACING.value, ahead_m)
    if bot.lane == 0.0:
        return racing_mps
    side_mps = _line_speed_mps(race, bot, car, side_line(race, bot), ahead_m)
    share = least(2.0 * abs(bot.lane), 1.0) if side_mps < racing_mps else abs(bot.lane)
    return lerp(racing_mps, side_mps, share)


@kernel
def slow_for_gates(race: Race, bot_table: BotTable) -> None:
    """Lower each bot's `gate_mps`, so that it brakes in time for any gate that has a speed."""
    first = bot_at(bot_table, 0)
    for index in range(int(first.gates)):
        _slow_for_gate(race, bot_table, gate_advice(first, index))


@across_bots
def _slow_for_gate(race: Race, bot: Bot, car: Car, gate: GateAdvice) -> None:
    ahead_m = gap_along_m(race, car.along_m, gate.at_m)
    braking = braking_mps2(car, bot.grip, gate.corner_speed_mps)
    envelope_mps = permitted_speed_mps(gate.corner_speed_mps, braking, ahead_m)
    near = (ahead_m <= gate.approach_m) | (envelope_mps < car.speed_mps + 5.0)
    applies = near & (ahead_m >= 0.0) & (abs(car.offset_m) <= gate.corridor_m)
    bot.gate_mps = least(bot.gate_mps, pick(applies, envelope_mps, MAX_SPEED_MPS))
