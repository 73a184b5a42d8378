"""Walls line both sides of every road, and close both ends of one that is not a loop."""

from racereferee.domain.observations import LapMark, Seen
from racereferee.physics.core.car import Car, Status
from racereferee.physics.core.compiler import kernel, subroutine
from racereferee.physics.core.damage import impact_points, take_damage
from racereferee.physics.core.impulses import NOTICED_MPS, Vector, bounce_off_wall, speed_along_mps
from racereferee.physics.core.maths import TINY, length, most, nearest, with_bit
from racereferee.physics.core.reporting import report
from racereferee.physics.core.road import find_on_road, locate, past_station_m, sideways_reach_m
from racereferee.physics.core.world import Race, station_at

_NEAR_WALL_M = 2.5
"""Allows for a wall that bends or closes in within a car's length."""
_PUSHES_PER_FRAME = 4


@kernel
def keep_inside_walls(race: Race, car: Car) -> None:
    station = station_at(race, int(car.station))
    reach_m = sideways_reach_m(car, station) + _NEAR_WALL_M
    near_side = not reach_m - station.left_wall_m < car.offset_m < station.right_wall_m - reach_m
    near_end = not race.closed and not 3.0 <= car.station < race.stations - 3.0
    if near_side or near_end:
        _push_off_walls(race, car)


@subroutine
def through_wall(race: Race, near_station: int, point: Vector) -> tuple[float, Vector]:
    """How far a point is past the nearest wall, and the direction back."""
    index, _, offset_m = find_on_road(race, near_station, point[0], point[1])
    start, end = station_at(race, index), station_at(race, index + 1)
    on_right = offset_m > 0.5 * (start.right_wall_m - start.left_wall_m)
    start_m = start.right_wall_m if on_right else -start.left_wall_m
    end_m = end.right_wall_m if on_right else -end.left_wall_m
    wall_x_m = start.x_m + start.tangent_y * start_m
    wall_y_m = start.y_m - start.tangent_x * start_m
    run_x_m = end.x_m + end.tangent_y * end_m - wall_x_m
    run_y_m = end.y_m - end.tangent_x * end_m - wall_y_m
    scale = (1.0 if on_right else -1.0) / most(length(run_x_m, run_y_m), TINY)
    inward = (-run_y_m * scale, run_x_m * scale)
    depth_m = (wall_x_m - point[0]) * inward[0] + (wall_y_m - point[1]) * inward[1]
    if not race.closed:
        before_start_m = -past_station_m(start, point[0], point[1])
        if index == 0 and before_start_m > depth_m:
            return before_start_m, (start.tangent_x, start.tangent_y)
        beyond_end_m = past_station_m(end, point[0], point[1])
        if index == race.stations - 1.0 and beyond_end_m > depth_m:
            return beyond_end_m, (-end.tangent_x, -end.tangent_y)
    return depth_m, inward


@kernel
def deepest_in_wall(race: Race, car: Car) -> tuple[float, Vector, Vector]:
    """Of the car's corners and the middles of its flanks: the depth, point and way out."""
    deepest_m, deepest_point, way_out = 0.0, (0.0, 0.0), (0.0, 0.0)
    for probe in range(6):
        ahead_m = car.half_length_m * ((probe >> 1) - 1)
        left_m = car.half_width_m if probe & 1 else -car.half_width_m
        point = (
            car.x_m + ahead_m * car.heading_x - left_m * car.heading_y,
            car.y_m + ahead_m * car.heading_y + left_m * car.heading_x,
        )
        depth_m, inward = through_wall(race, int(car.station), point)
        if depth_m > deepest_m:
            deepest_m, deepest_point, way_out = depth_m, point, inward
    return deepest_m, deepest_point, way_out


@subroutine
def _push_off_walls(race: Race, car: Car) -> None:
    hardest_mps = impulse_ns = 0.0
    for _ in range(_PUSHES_PER_FRAME):
        depth_m, point, inward = deepest_in_wall(race, car)
        if depth_m <= 0.0:
            break
        closing_mps = -speed_along_mps(car, point, inward)
        if closing_mps > 0.0:
            impulse_ns += bounce_off_wall(car, point, inward, closing_mps)
            hardest_mps = most(hardest_mps, closing_mps)
        car.x_m += inward[0] * depth_m
        car.y_m += inward[1] * depth_m
        car.lap_marks = with_bit(car.lap_marks, LapMark.WALL_HIT.value)
        car.knocked = race.has_games
        locate(race, car)
    if hardest_mps >= NOTICED_MPS and car.status <= Status.RACING:
        report(race, car, Seen.WALL_TOUCH).amount = nearest(hardest_mps * 1000.0)
    take_damage(race, car, impact_points(impulse_ns * car.per_mass))
