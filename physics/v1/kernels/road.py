"""Finds where a point is on the road.

A car is followed from station to station and never searched for, so where a track passes over
itself a car stays on its own level.
"""

import math

from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import TINY, clamp, length, lerp, most
from racereferee.physics.v1.kernels.world import Race, Station, station_at

_MOST_STATIONS_PER_FRAME = 24


@kernel
def wrapped_station(race: Race, index: int) -> int:
    """Return a valid station index: wrapped round a circuit, or clamped on any other track."""
    count = int(race.stations)
    if 0 <= index < count:
        return index
    if race.closed:
        return index % count
    return 0 if index < 0 else count - 1


@kernel
def station_ahead(race: Race, car: Car, steps: int) -> int:
    return wrapped_station(race, int(car.station) + steps)


@kernel
def gap_along_m(race: Race, from_m: float, to_m: float) -> float:
    """Return how far one place on the lap is ahead of another, the short way round."""
    gap_m = to_m - from_m
    the_other_way_m = gap_m - pick(gap_m > 0.0, race.length_m, -race.length_m)
    return pick(abs(gap_m) > race.half_lap_m, the_other_way_m, gap_m)


@kernel
def past_station_m(station: Station, x_m: float, y_m: float) -> float:
    return (x_m - station.x_m) * station.tangent_x + (y_m - station.y_m) * station.tangent_y


@kernel
def right_of_station_m(station: Station, x_m: float, y_m: float) -> float:
    return (x_m - station.x_m) * station.tangent_y - (y_m - station.y_m) * station.tangent_x


@kernel
def share_between(past_m: float, short_m: float) -> float:
    """Return where a point lies between two stations, from 0 to 1."""
    return clamp(past_m / most(past_m + short_m, TINY), 0.0, 1.0)


@kernel
def find_on_road(race: Race, index: int, x_m: float, y_m: float) -> tuple[int, float, float]:
    """Search from `index` for a point's station, its share of the way to the next, and offset."""
    past_m = short_m = 0.0
    for _ in range(_MOST_STATIONS_PER_FRAME):
        past_m = past_station_m(station_at(race, index), x_m, y_m)
        short_m = -past_station_m(station_at(race, index + 1), x_m, y_m)
        if past_m >= 0.0 and short_m > 0.0:
            break
        neighbour = wrapped_station(race, index - 1 if past_m < 0.0 else index + 1)
        if neighbour == index:
            break
        index = neighbour
    share = share_between(past_m, short_m)
    offset_m = lerp(
        right_of_station_m(station_at(race, index), x_m, y_m),
        right_of_station_m(station_at(race, index + 1), x_m, y_m),
        share,
    )
    return index, share, offset_m


@subroutine
def locate(race: Race, car: Car) -> None:
    """Bring the car's place on the road up to date with its position."""
    index, share, car.offset_m = find_on_road(race, int(car.station), car.x_m, car.y_m)
    along_m = race.first_station_m + (index + share) * race.spacing_m
    car.distance_m += gap_along_m(race, car.along_m, along_m)
    car.station = index
    car.along_m = along_m


@kernel
def askew(car: Car, station: Station) -> float:
    """Return 0 for a car that lies along the road, rising to 1 for one that lies across it."""
    return abs(car.heading_x * station.tangent_y - car.heading_y * station.tangent_x)


@kernel
def sideways_reach_m(car: Car, station: Station) -> float:
    """Return how far the car's box reaches across the road from its centre."""
    along = car.heading_x * station.tangent_x + car.heading_y * station.tangent_y
    return car.half_length_m * askew(car, station) + car.half_width_m * abs(along)


@subroutine
def place(race: Race, car: Car, distance_m: float, across: float) -> None:
    """Put a car facing along the road, `across` of the way from its left edge to its right."""
    index = station_before(race, distance_m)
    start, end = station_at(race, index), station_at(race, index + 1)
    stations = (distance_m - race.first_station_m) / race.spacing_m
    share = stations - math.floor(stations)
    heading_x = lerp(start.tangent_x, end.tangent_x, share)
    heading_y = lerp(start.tangent_y, end.tangent_y, share)
    size = most(length(heading_x, heading_y), TINY)
    car.heading_x, car.heading_y = heading_x / size, heading_y / size
    offset_m = lerp(-start.left_m, start.right_m, across)
    car.x_m = lerp(start.x_m, end.x_m, share) + car.heading_y * offset_m
    car.y_m = lerp(start.y_m, end.y_m, share) - car.heading_x * offset_m
    car.station = index
    car.along_m = race.first_station_m + (index + share) * race.spacing_m
    car.distance_m = distance_m
    locate(race, car)


@kernel
def station_before(race: Race, distance_m: float) -> int:
    return wrapped_station(race, math.floor((distance_m - race.first_station_m) / race.spacing_m))
