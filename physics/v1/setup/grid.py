"""Where each car starts, and where its pit box is."""

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.ruleset import Start
from racereferee.physics.v1.kernels.road import place, station_before
from racereferee.physics.v1.kernels.world import Race, car_at, station_at

_CLEARANCE_M = 3.0
_BOX_SPACING_M = 8.0


def line_up(race: Race, start: Start) -> None:
    cars = [car_at(race, index) for index in range(int(race.entries))]
    slot_length_m = 2 * max(car.half_length_m for car in cars) + _CLEARANCE_M
    slot_width_m = 2 * max(car.half_width_m for car in cars) + _CLEARANCE_M / 2
    # An arena has no road before its line, so its grid stands a third of the way in.
    front_m = race.length_m / 3 if race.arena else 0.0
    line = station_at(race, station_before(race, front_m))
    abreast = max(int((line.left_m + line.right_m) / slot_width_m), 1)
    for index, car in enumerate(cars):
        if start is Start.SAME_SPOT:
            behind_m, across = 0.0, 0.5
        elif start is Start.ABREAST:
            row, column = divmod(index, abreast)
            behind_m, across = row * slot_length_m, (column + 0.5) / min(abreast, len(cars))
        elif abreast > 1:
            behind_m, across = (index + 1) * slot_length_m * 0.9, 0.72 if index % 2 else 0.28
        else:
            behind_m, across = (index + 1) * slot_length_m, 0.5
        room_m = 0.8 * race.length_m if race.closed else front_m - race.first_station_m
        if behind_m + slot_length_m / 2 > room_m:
            raise BadInputError(f"this track's grid has room for {index} cars, not {len(cars)}")
        place(race, car, front_m - behind_m, across)
        car.home_distance_m, car.home_across = front_m - behind_m, across
        car.grid_distance_m = car.furthest_m = car.distance_m
        car.pit_box_m = _pit_box_m(race, index)


def _pit_box_m(race: Race, index: int) -> float:
    """Return where a car's box is. Boxes fill the middle of the lane, and are shared if too few."""
    lane_m = race.pit_to_m - race.pit_from_m
    boxes = max(int(0.6 * lane_m / _BOX_SPACING_M), 1)
    return race.pit_from_m + 0.25 * lane_m + index % boxes * _BOX_SPACING_M
