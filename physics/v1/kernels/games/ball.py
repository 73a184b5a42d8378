"""The ball, and the goals in the two end walls of an arena. Blue attacks the far end."""

from racereferee.domain.observations import Feat
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.games.feats import feat
from racereferee.physics.v1.kernels.games.standing import RESTART_FRAMES
from racereferee.physics.v1.kernels.limits import return_to_start
from racereferee.physics.v1.kernels.maths import FRAME_S, TINY, clamp, least, length, most
from racereferee.physics.v1.kernels.road import find_on_road
from racereferee.physics.v1.kernels.walls import through_wall
from racereferee.physics.v1.kernels.world import Race, car_at, station_at

_BOUNCE = 0.7
_KEPT_PER_FRAME = 1.0 - 0.35 * FRAME_S
_FASTEST_MPS = 60.0


@subroutine
def centre_ball(race: Race) -> None:
    race.ball_station = int(race.stations) // 2
    before = station_at(race, int(race.ball_station))
    after = station_at(race, (int(race.stations) + 1) // 2)
    race.ball_x_m, race.ball_y_m = 0.5 * (before.x_m + after.x_m), 0.5 * (before.y_m + after.y_m)
    race.ball_velocity_x_mps = race.ball_velocity_y_mps = 0.0


@subroutine
def roll_ball(race: Race) -> None:
    speed_mps = most(length(race.ball_velocity_x_mps, race.ball_velocity_y_mps), TINY)
    kept = least(_KEPT_PER_FRAME, _FASTEST_MPS / speed_mps)
    race.ball_velocity_x_mps *= kept
    race.ball_velocity_y_mps *= kept
    race.ball_x_m += race.ball_velocity_x_mps * FRAME_S
    race.ball_y_m += race.ball_velocity_y_mps * FRAME_S
    for index in range(int(race.entries)):
        car = car_at(race, index)
        if car.status == Status.RACING and not car.ghost_frames:
            _kick(race, car)
    station, share, offset_m = find_on_road(
        race, int(race.ball_station), race.ball_x_m, race.ball_y_m
    )
    race.ball_station = station
    along_m = (station + share) * race.spacing_m
    at_end = not race.ball_radius_m < along_m < race.length_m - race.ball_radius_m
    if at_end and abs(offset_m) <= 0.5 * race.goal_width_m:
        _goal(race, along_m > 0.5 * race.length_m)
        return
    _bounce(race)
    _bounce(race)  # In a corner there are two walls.


@kernel
def _kick(race: Race, car: Car) -> None:
    east_m, north_m = race.ball_x_m - car.x_m, race.ball_y_m - car.y_m
    ahead_m = east_m * car.heading_x + north_m * car.heading_y
    left_m = north_m * car.heading_x - east_m * car.heading_y
    out_ahead_m = ahead_m - clamp(ahead_m, -car.half_length_m, car.half_length_m)
    out_left_m = left_m - clamp(left_m, -car.half_width_m, car.half_width_m)
    depth_m = race.ball_radius_m - length(out_ahead_m, out_left_m)
    if depth_m <= 0.0 or car.height_m - car.ride_height_m > 2.0 * race.ball_radius_m:
        return
    # Pushed from the car's centre, as by a rounded nose, so that a driver can aim a shot.
    away_m = length(east_m, north_m)
    normal_x, normal_y = (east_m / away_m, north_m / away_m) if away_m else (1.0, 0.0)
    race.ball_x_m += normal_x * depth_m
    race.ball_y_m += normal_y * depth_m
    race.ball_touched_by = car.index
    closing_mps = (car.velocity_x_mps - race.ball_velocity_x_mps) * normal_x
    closing_mps += (car.velocity_y_mps - race.ball_velocity_y_mps) * normal_y
    impulse_ns = (1.0 + _BOUNCE) * most(closing_mps, 0.0) / (car.per_mass + 1.0 / race.ball_mass_kg)
    race.ball_velocity_x_mps += normal_x * impulse_ns / race.ball_mass_kg
    race.ball_velocity_y_mps += normal_y * impulse_ns / race.ball_mass_kg
    car.velocity_x_mps -= normal_x * impulse_ns * car.per_mass
    car.velocity_y_mps -= normal_y * impulse_ns * car.per_mass


@subroutine
def _bounce(race: Race) -> None:
    """Bounce the ball off the nearest wall, fast enough that it never rests against one."""
    station = int(race.ball_station)
    depth_m, inward = through_wall(race, station, (race.ball_x_m, race.ball_y_m))
    depth_m += race.ball_radius_m
    if depth_m > 0.0:
        race.ball_x_m += inward[0] * depth_m
        race.ball_y_m += inward[1] * depth_m
        inward_mps = race.ball_velocity_x_mps * inward[0] + race.ball_velocity_y_mps * inward[1]
        change_mps = most(most(-_BOUNCE * inward_mps, 5.0) - inward_mps, 0.0)
        race.ball_velocity_x_mps += inward[0] * change_mps
        race.ball_velocity_y_mps += inward[1] * change_mps


@kernel
def _goal(race: Race, for_blue: bool) -> None:
    scorer = car_at(race, int(race.ball_touched_by))
    feat(race, scorer, Feat.GOAL if for_blue == (scorer.side == 0.0) else Feat.OWN_GOAL, 1.0)
    race.blue_goals += 1.0 if for_blue else 0.0
    race.orange_goals += 0.0 if for_blue else 1.0
    if most(race.blue_goals, race.orange_goals) >= race.winning_goals:
        race.red_flag = 1.0
    centre_ball(race)
    for index in range(int(race.entries)):
        car = car_at(race, index)
        return_to_start(race, car, car)
        car.hold_frames = RESTART_FRAMES
