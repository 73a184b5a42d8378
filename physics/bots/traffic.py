"""Racing among other cars: following, overtaking, leaving room and letting leaders by."""

import math

from racereferee.physics.bots.speed_plan import BRAKING_SHARE, braking_mps2, planned_speed_mps
from racereferee.physics.bots.state import Bot, Line, line_point, planned_offset_m
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import FRAME_S, clamp, least, most, sign
from racereferee.physics.v1.kernels.records import Cell, cell_at
from racereferee.physics.v1.kernels.road import gap_along_m, sideways_reach_m
from racereferee.physics.v1.kernels.world import Race, car_at, station_at

_SIDE_MARGIN_M = 0.5
_LANE_CHANGE_MPS = 3.2
_PASS_FRAMES = 90.0
_YIELD_WITHIN_M = 35.0
_SCAN_FRAMES = 12.0
_SCAN_BEYOND_M = 15.0
_NO_LIMIT_M = 1000.0


@kernel
def set_horizon(bot: Bot, car: Car) -> None:
    bot.slowing_mps2 = BRAKING_SHARE * braking_mps2(car, car.grip, 0.5 * car.speed_mps)
    bot.horizon_m = 30.0 + car.speed_mps * car.speed_mps / (2.0 * most(bot.slowing_mps2, 1.0))


@subroutine
def read_traffic(race: Race, bot: Bot, car: Car) -> None:
    """Choose a lane, and set the limits of offset and speed that keep the car off the others."""
    bot.leftmost_m, bot.rightmost_m, bot.traffic_mps = -_NO_LIMIT_M, _NO_LIMIT_M, MAX_SPEED_MPS
    bot.commit_frames = most(bot.commit_frames - 1.0, 0.0)
    if not bot.commit_frames:
        bot.wanted_lane = 0.0
    if race.contact and car.status == Status.RACING and car.pit_phase < PitPhase.IN_LANE:
        _avoid_rivals(race, bot, car)
    if bot.pitting:
        bot.wanted_lane = race.pit_side
    if bot.lane != bot.wanted_lane:
        _change_lane(race, bot, car)


@kernel
def _avoid_rivals(race: Race, bot: Bot, car: Car) -> None:
    if race.frame >= bot.next_scan_frame:
        _scan_for_rivals(race, bot, car)
    squeeze = 0.0
    for number in range(int(bot.rivals)):
        other = car_at(race, int(_rival(bot, number).value))
        ahead_m = gap_along_m(race, car.along_m, other.along_m)
        if not -_YIELD_WITHIN_M < ahead_m < bot.horizon_m:
            continue
        if other.status > Status.RACING or other.pit_phase >= PitPhase.IN_LANE:
            continue
        if other.hold_frames or (other.ghost_frames and other.status == Status.WAITING):
            continue
        clear_m = abs(ahead_m) - car.half_length_m - other.half_length_m
        closing_mps = (car.speed_mps - _road_speed_mps(other)) * sign(ahead_m)
        apart_m = _reach_m(race, other) + car.half_width_m + _SIDE_MARGIN_M
        beside_m = other.offset_m - car.offset_m
        abreast = abs(beside_m) > apart_m - _SIDE_MARGIN_M - 0.3 or clear_m < -1.0
        if abreast and clear_m < 1.5 + 0.7 * most(closing_mps, 0.0):
            _leave_room(bot, other, beside_m, apart_m)
            if abs(beside_m) < 2.5 * apart_m:
                squeeze += -sign(beside_m) / (1.0 + abs(beside_m))
        if ahead_m > 0.0:
            _follow_or_pass(race, bot, car, other, clear_m, apart_m)
        elif _is_lapping(race, other, car) and not bot.commit_frames:
            _let_by(bot, car, beside_m)
    if squeeze:
        bot.wanted_lane, bot.commit_frames = sign(squeeze), 20.0


@subroutine
def _scan_for_rivals(race: Race, bot: Bot, car: Car) -> None:
    """List the few cars that may matter before the next scan."""
    rivals = 0
    for index in range(int(race.cars)):
        ahead_m = gap_along_m(race, car.along_m, car_at(race, index).along_m)
        near = -_YIELD_WITHIN_M - _SCAN_BEYOND_M < ahead_m < bot.horizon_m + _SCAN_BEYOND_M
        if near and index != car.index:
            _rival(bot, rivals).value = index
            rivals += 1
    bot.rivals, bot.next_scan_frame = rivals, race.frame + _SCAN_FRAMES


@kernel
def _rival(bot: Bot, number: int) -> Cell:
    return cell_at(bot, int(bot.rivals_at) + number)


@kernel
def _is_lapping(race: Race, other: Car, car: Car) -> bool:
    racing_for_laps = race.has_laps != 0.0 and other.index < race.entries
    return racing_for_laps and other.distance_m > car.distance_m + 0.5 * race.length_m


@kernel
def _road_speed_mps(car: Car) -> float:
    return car.velocity_x_mps * car.road_x + car.velocity_y_mps * car.road_y


@kernel
def _reach_m(race: Race, car: Car) -> float:
    if abs(car.slide) < 0.1 and car.speed_mps > 8.0:
        return car.half_width_m
    return sideways_reach_m(car, station_at(race, int(car.station)))


@kernel
def _leave_room(bot: Bot, other: Car, beside_m: float, apart_m: float) -> None:
    if beside_m > 0.0:
        bot.rightmost_m = least(bot.rightmost_m, other.offset_m - apart_m)
    else:
        bot.leftmost_m = most(bot.leftmost_m, other.offset_m + apart_m)


@kernel
def _follow_or_pass(
    race: Race, bot: Bot, car: Car, other: Car, clear_m: float, apart_m: float
) -> None:
    their_mps = most(_road_speed_mps(other), 0.0)
    drift_m = car.offset_m - planned_offset_m(race, bot, int(car.station))
    meeting_m = planned_offset_m(race, bot, int(other.station)) + drift_m
    in_line_now = abs(other.offset_m - car.offset_m) < apart_m - 0.3 and clear_m < 15.0
    in_line_later = abs(other.offset_m - meeting_m) < apart_m - 0.3 and clear_m > 1.0
    if in_line_now or in_line_later:
        room_m = clear_m - 1.0 - 0.07 * car.speed_mps
        spare_m2ps2 = 1.4 * bot.slowing_mps2 * room_m
        following_mps = math.sqrt(most(their_mps * their_mps + spare_m2ps2, 0.0))
        # Close behind, match speed gently: the car ahead may brake at any moment.
        following_mps = least(following_mps, their_mps + 0.9 * room_m + 1.0)
        creeping_mps = 2.5 if their_mps < 1.0 and clear_m > 1.0 else 0.0
        bot.traffic_mps = least(bot.traffic_mps, most(following_mps, creeping_mps))
    closing_mps = car.speed_mps - their_mps
    caught = clear_m < 4.0 + 0.1 * car.speed_mps + 2.0 * closing_mps
    if caught and not bot.commit_frames and abs(other.offset_m - meeting_m) < 2.0 * apart_m:
        much_slower = their_mps < 0.7 * planned_speed_mps(race, bot, car, clear_m)
        straight = abs(car.yaw_rate_rps) * car.speed_mps < 4.0
        if (straight and closing_mps > 0.3) or (much_slower and (straight or their_mps < 8.0)):
            bot.wanted_lane, bot.commit_frames = _passing_side(race, bot, car, other), _PASS_FRAMES


@kernel
def _passing_side(race: Race, bot: Bot, car: Car, other: Car) -> float:
    """Return the side of the road that the other car is not on: -1 for left, 1 for right."""
    left_m = line_point(race, bot, Line.LEFT.value, int(other.station)).offset_m
    right_m = line_point(race, bot, Line.RIGHT.value, int(other.station)).offset_m
    their_side_m = other.offset_m - 0.5 * (left_m + right_m)
    return -sign(their_side_m + 0.3 * (other.offset_m - car.offset_m))


@kernel
def _let_by(bot: Bot, car: Car, beside_m: float) -> None:
    side = sign(bot.lane) if bot.lane else -sign(beside_m)
    bot.wanted_lane = side
    bot.traffic_mps = least(bot.traffic_mps, most(car.speed_mps - 0.2, 15.0))


@kernel
def _change_lane(race: Race, bot: Bot, car: Car) -> None:
    station = int(car.station)
    heading_for = bot.lane if bot.lane else bot.wanted_lane
    side = Line.RIGHT.value if heading_for > 0.0 else Line.LEFT.value
    racing_m = line_point(race, bot, Line.RACING.value, station).offset_m
    span_m = abs(line_point(race, bot, side, station).offset_m - racing_m)
    most_change = _LANE_CHANGE_MPS * FRAME_S / most(span_m, 2.0)
    bot.lane += clamp(bot.wanted_lane - bot.lane, -most_change, most_change)
