"""Keeps cars inside the walls, which line both sides of a road and close the ends of a stage."""

from racereferee.domain.observations import LapMark, Seen
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.damage import impact_points, take_damage
from racereferee.physics.v1.kernels.impulses import (
    NOTICED_MPS,
    Vector,
    bounce_off_wall,
    shove,
    speed_along_mps,
)
from racereferee.physics.v1.kernels.maths import length, lerp, most, nearest, with_bit
from racereferee.physics.v1.kernels.reporting import report
from racereferee.physics.v1.kernels.road import (
    find_on_road,
    locate,
    past_station_m,
    sideways_reach_m,
)
from racereferee.physics.v1.kernels.world import Race, station_at

NEAR_WALL_M = 2.5
"""Allows for a wall that bends or closes in within a car's length."""
NEAR_END_STATIONS = 3
_PUSHES_PER_FRAME = 4


@subroutine
def keep_inside_walls(race: Race, car: Car) -> None:
    station = station_at(race, car.station)
    reach_m = sideways_reach_m(car, station) + NEAR_WALL_M
    near_side = not reach_m - station.left_wall_m < car.offset_m < station.right_wall_m - reach_m
    near_end = not NEAR_END_STATIONS <= car.station < race.stations - NEAR_END_STATIONS
    if near_side or (near_end and not race.closed):
        _push_off_walls(race, car)


@subroutine
def through_wall(race: Race, near_station: int, point: Vector) -> tuple[float, Vector]:
    """Return how far a point is past the nearest wall, and the direction back."""
    index, share, offset_m = find_on_road(race, near_station, point[0], point[1])
    start, end = station_at(race, index), station_at(race, index + 1)
    side = 1.0 if offset_m > 0.5 * (start.right_wall_m - start.left_wall_m) else -1.0
    start_m = start.right_wall_m if side > 0.0 else start.left_wall_m
    end_m = end.right_wall_m if side > 0.0 else end.left_wall_m
    # Measured across the road: inside a hairpin a piece of wall is too short to have a direction.
    beyond_m = side * offset_m - lerp(start_m, end_m, share)
    widening = (end_m - start_m) / race.spacing_m
    road_x = lerp(start.tangent_x, end.tangent_x, share)
    road_y = lerp(start.tangent_y, end.tangent_y, share)
    inward_x, inward_y = widening * road_x - side * road_y, widening * road_y + side * road_x
    scale = 1.0 / most(length(inward_x, inward_y), 0.5)
    depth_m, inward = beyond_m * scale, (inward_x * scale, inward_y * scale)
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
    """Return the depth, the place and the way out of the car's point that is deepest in a wall."""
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
    # The tip of wall inside a hairpin is thin enough to slip between the probes.
    depth_m, inward = through_wall(race, int(car.station), (car.x_m, car.y_m))
    if depth_m + 0.5 * car.half_width_m > deepest_m:
        return depth_m + 0.5 * car.half_width_m, (car.x_m, car.y_m), inward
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
        shove(car, inward, depth_m)
        car.lap_marks = with_bit(car.lap_marks, LapMark.WALL_HIT.value)
        car.knocked = race.has_games
        locate(race, car)
    else:
        # A car wedged across a road narrower than itself cannot be freed, but it stays inside.
        depth_m, inward = through_wall(race, int(car.station), (car.x_m, car.y_m))
        if depth_m > -car.half_width_m:
            shove(car, inward, depth_m + car.half_width_m)
            locate(race, car)
    if hardest_mps >= NOTICED_MPS and car.status <= Status.RACING:
        report(race, car, Seen.WALL_TOUCH).amount = nearest(hardest_mps * 1000.0)
    take_damage(race, car, impact_points(impulse_ns * car.per_mass))
