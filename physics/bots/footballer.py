"""A bot that plays with the ball: it gets behind it, and drives through it toward the goal."""

from racereferee.domain.inputs import FRAMES_PER_SECOND, Button
from racereferee.physics.bots.controls import change_gear, pedal, tap, turn
from racereferee.physics.bots.state import Bot
from racereferee.physics.v1.kernels.car import REVERSE, Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import TINY, clamp, least, length, lerp, most, ramp, sign
from racereferee.physics.v1.kernels.world import Race, car_at, station_at

_STUCK_FRAMES = 0.7 * FRAMES_PER_SECOND
_BACKING_FRAMES = 1.6 * FRAMES_PER_SECOND


@subroutine
def play_ball(race: Race, bot: Bot, car: Car) -> None:
    aim_x_m, aim_y_m, top_mps = _aim(race, bot, car)
    east_m, north_m = aim_x_m - car.x_m, aim_y_m - car.y_m
    distance_m = most(length(east_m, north_m), 0.5)
    ahead = (east_m * car.heading_x + north_m * car.heading_y) / distance_m
    leftward = (north_m * car.heading_x - east_m * car.heading_y) / distance_m
    pushing = top_mps > 1.0 and not car.held and car.speed_mps < 1.0
    bot.stuck_frames = bot.stuck_frames + 1.0 if pushing else 0.0
    if bot.stuck_frames > _STUCK_FRAMES and not bot.backing_frames:
        bot.backing_frames, bot.stuck_frames = _BACKING_FRAMES, 0.0
    if bot.backing_frames:
        _back_out(bot, car, sign(leftward))
        return
    change_gear(bot, car)
    turn(
        bot, car, 2.5 * leftward / least(distance_m, 15.0) if ahead > 0.0 else sign(leftward) * 0.3
    )
    wanted_mps = lerp(least(7.0, top_mps), top_mps, ramp(ahead, 0.6, 0.98))
    pedal(bot, car, 4.0 * (wanted_mps - car.forward_mps))
    if car.gear < 1.0:
        bot.throttle, bot.brake = 0.0, 1.0


@kernel
def _back_out(bot: Bot, car: Car, side: float) -> None:
    bot.backing_frames -= 1.0
    bot.stuck_frames = 0.0
    bot.steer, bot.throttle, bot.brake = -side, 1.0 if car.gear == REVERSE else 0.0, 0.0
    if car.gear != REVERSE:
        tap(bot, car, Button.SHIFT_DOWN)


@kernel
def _aim(race: Race, bot: Bot, car: Car) -> tuple[float, float, float]:
    """Return where to drive, and how fast. A team's nearest car attacks; the rest stay back."""
    goal = station_at(race, 0 if car.side else int(race.stations))
    range_m = length(race.ball_x_m - car.x_m, race.ball_y_m - car.y_m)
    lead_s = least(range_m / most(car.speed_mps, 12.0), 1.2)
    ball_x_m = race.ball_x_m + race.ball_velocity_x_mps * lead_s
    ball_y_m = race.ball_y_m + race.ball_velocity_y_mps * lead_s
    to_goal_m = most(length(goal.x_m - ball_x_m, goal.y_m - ball_y_m), TINY)
    shot_x, shot_y = (goal.x_m - ball_x_m) / to_goal_m, (goal.y_m - ball_y_m) / to_goal_m
    behind_m = (ball_x_m - car.x_m) * shot_x + (ball_y_m - car.y_m) * shot_y
    left_m = (car.y_m - ball_y_m) * shot_x - (car.x_m - ball_x_m) * shot_y

    nearer_mates = 0.0
    for index in range(int(race.entries)):
        mate = car_at(race, index)
        if mate.side == car.side and mate.status == Status.RACING:
            nearer_mates += length(race.ball_x_m - mate.x_m, race.ball_y_m - mate.y_m) < range_m
    touch_m = race.ball_radius_m + 0.6 * car.half_length_m
    back_m = touch_m + clamp(0.9 * abs(left_m) - 0.5, 0.0, 12.0) + 22.0 * nearer_mates
    # From the wrong side, go round the ball instead of through it.
    wide_m = sign(left_m) * 6.0 if behind_m < touch_m and abs(left_m) > 1.5 else 0.0
    back_m = 10.0 + back_m if behind_m < 0.0 else back_m
    aim_x_m = ball_x_m - shot_x * back_m - shot_y * wide_m
    aim_y_m = ball_y_m - shot_y * back_m + shot_x * wide_m
    top_mps = 24.0 * bot.pace
    if nearer_mates:
        top_mps = least(top_mps, 0.7 * length(aim_x_m - car.x_m, aim_y_m - car.y_m))
    return aim_x_m, aim_y_m, top_mps
