"""A short cut through the end of a frame, for all the cars to which nothing is happening.

Such a car is on the track and clear of the walls, has passed at most one station and no mark, and
has no business in the pits. This leaves it exactly as `step._follow_up` would.
"""

from racereferee.physics.core.car import Car, Status
from racereferee.physics.core.compiler import kernel
from racereferee.physics.core.lanes import pick
from racereferee.physics.core.maths import least, lerp, most
from racereferee.physics.core.race_control import count_stalled_frames
from racereferee.physics.core.road import (
    gap_along_m,
    past_station_m,
    right_of_station_m,
    share_between,
    sideways_reach_m,
)
from racereferee.physics.core.walls import NEAR_WALL_M, is_near_end
from racereferee.physics.core.world import (
    Race,
    Station,
    across_cars,
    mark_at,
    station_after,
    station_at,
)

_MARGIN_M = 0.001
"""More than rounding can move an edge."""


@across_cars
def cruise(race: Race, car: Car) -> None:
    """Sets `eventful` for any other car, and leaves it alone."""
    found, station, share, offset_m = _find_nearby(race, car)
    along_m = race.first_station_m + (station + share) * race.spacing_m
    distance_m = car.distance_m + gap_along_m(race, car.along_m, along_m)
    racing = car.status == Status.RACING
    into_lap_m = distance_m - car.lap_base_m
    at_mark = (into_lap_m >= mark_at(race, car.next_mark).at_m) | (into_lap_m < 0.0)
    cruising = (
        found
        & (distance_m >= car.distance_before_m)
        & _is_in_the_clear(car, station_at(race, car.station), offset_m)
        & (not is_near_end(race, station))
        & (not (at_mark & racing & (race.has_laps != 0.0)))
        & (not _has_something_pending(race, car))
    )
    car.eventful = pick(cruising, 0.0, 1.0)
    car.station = pick(cruising, station, car.station)
    car.along_m = pick(cruising, along_m, car.along_m)
    car.offset_m = pick(cruising, offset_m, car.offset_m)
    car.distance_m = pick(cruising, distance_m, car.distance_m)
    car.rejoin_frames = pick(cruising, most(car.rejoin_frames - 1.0, 0.0), car.rejoin_frames)
    car.pit_window_open = 0.0
    count_stalled_frames(car, cruising & racing & (car.index < race.entries))


@kernel
def _find_nearby(race: Race, car: Car) -> tuple[bool, float, float, float]:
    """Whether the car is just past its station or the next; and if so, `road.find_on_road`."""
    first = station_at(race, car.station)
    second = station_after(first)
    third = station_after(second)
    past_first_m = past_station_m(first, car.x_m, car.y_m)
    past_second_m = past_station_m(second, car.x_m, car.y_m)
    moved_on = past_second_m >= 0.0
    past_m = pick(moved_on, past_second_m, past_first_m)
    short_m = -pick(moved_on, past_station_m(third, car.x_m, car.y_m), past_second_m)
    station = car.station + pick(moved_on, 1.0, 0.0)
    share = share_between(past_m, short_m)
    by_second_m = right_of_station_m(second, car.x_m, car.y_m)
    offset_m = lerp(
        pick(moved_on, by_second_m, right_of_station_m(first, car.x_m, car.y_m)),
        pick(moved_on, right_of_station_m(third, car.x_m, car.y_m), by_second_m),
        share,
    )
    found = (past_first_m >= 0.0) & (short_m > 0.0) & (station < race.stations)
    return found, station, share, offset_m


@kernel
def _is_in_the_clear(car: Car, first: Station, offset_m: float) -> bool:
    """On the track and far from the walls, whichever of the two stations the car is past."""
    reach_m = most(sideways_reach_m(car, first), sideways_reach_m(car, station_after(first)))
    left_m = least(first.least_left_m, first.least_left_wall_m - reach_m - NEAR_WALL_M)
    right_m = least(first.least_right_m, first.least_right_wall_m - reach_m - NEAR_WALL_M)
    return (offset_m > _MARGIN_M - left_m) & (offset_m < right_m - _MARGIN_M)


@kernel
def _has_something_pending(race: Race, car: Car) -> bool:
    # None of these is ever below 0.
    off_line = car.off_pavement + car.edge_frames + car.beyond_limits + car.wrong_way_frames
    stalling = car.stalled_frames + 1.0 == race.stalled_after_frames
    return (off_line + car.pit_phase + car.pressed != 0.0) | stalling
