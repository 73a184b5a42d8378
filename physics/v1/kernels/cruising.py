"""The fast path that updates a car's place on the road, when nothing is happening to it.

Such a car is on the track and clear of the walls, has passed at most one station and no mark, and
is not making a pit stop. The result is exactly what `step._follow_up` would give.
"""

from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import lerp
from racereferee.physics.v1.kernels.passes import across_cars, unless_calm
from racereferee.physics.v1.kernels.race_control import count_stalled_frames
from racereferee.physics.v1.kernels.road import (
    askew,
    gap_along_m,
    past_station_m,
    right_of_station_m,
    share_between,
)
from racereferee.physics.v1.kernels.world import Race, mark_at, station_after, station_at

_FAR_M = 1e15


@kernel
def cruise(race: Race) -> None:
    """Update each car that can take the fast path, and mark every other as `eventful`."""
    _set_cruise_range(race)
    _update_place(race)


@unless_calm
def _set_cruise_range(race: Race, car: Car) -> None:
    timed = (car.status == Status.RACING) & (race.has_laps != 0.0)
    # None of these is ever below 0.
    off_line = car.off_pavement + car.edge_frames + car.beyond_limits + car.wrong_way_frames
    pending = off_line + car.rejoin_frames + car.pit_phase + car.pressed != 0.0
    car.cruise_from_m = pick(pending, _FAR_M, pick(timed, 0.0, -_FAR_M))
    car.cruise_to_m = pick(timed, mark_at(race, car.next_mark).at_m, _FAR_M)
    car.pit_window_open = 0.0


@across_cars
def _update_place(race: Race, car: Car) -> None:
    found, station, share, offset_m = _find_nearby(race, car)
    along_m = race.first_station_m + (station + share) * race.spacing_m
    distance_m = car.distance_m + gap_along_m(race, car.along_m, along_m)
    into_lap_m = distance_m - car.lap_base_m
    cruising = (
        found
        & (distance_m >= car.distance_before_m)
        & (into_lap_m >= car.cruise_from_m)
        & (into_lap_m < car.cruise_to_m)
        & (car.stalled_frames + 1.0 != race.stalled_after_frames)
    )
    car.eventful = pick(cruising, 0.0, 1.0)
    car.station = pick(cruising, station, car.station)
    car.along_m = pick(cruising, along_m, car.along_m)
    car.offset_m = pick(cruising, offset_m, car.offset_m)
    car.distance_m = pick(cruising, distance_m, car.distance_m)
    count_stalled_frames(car, cruising & (car.status == Status.RACING) & (car.index < race.entries))


@kernel
def _find_nearby(race: Race, car: Car) -> tuple[bool, float, float, float]:
    """Return whether the car is clear and moved at most one station, then `find_on_road`."""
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
    swing_m = car.half_length_m * pick(moved_on, askew(car, second), askew(car, first))
    clear = (swing_m - offset_m < first.clear_left_m) & (swing_m + offset_m < first.clear_right_m)
    return found & clear, station, share, offset_m
