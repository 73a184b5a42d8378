"""The list of pairs of cars that are near enough for a slipstream or a contact.

The list includes a margin, so it is rebuilt only when a car has moved by half of that margin.
"""

from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick, whole
from racereferee.physics.v1.kernels.passes import across_cars, is_any_eventful
from racereferee.physics.v1.kernels.records import Record, locator
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.slipstream import WAKE_REACH_M
from racereferee.physics.v1.kernels.world import Race, car_at, car_start

UNLISTED = -1.0
_MOVE_M = 10.0
_REACH_M = WAKE_REACH_M + 2.0 * _MOVE_M + 1.0


class Pair(Record):
    """Two cars, each given by its distance in cells from the start of the race's memory."""

    first_at: float
    second_at: float


_pair, _car = locator(Pair), locator(Car)
_PAIR_CELLS = len(Pair.FIELDS)


@kernel
def count_pairs(race: Race) -> int:
    """Bring the list up to date, and return its length. It is in grid order."""
    _note_moves(race)
    if race.pairs == UNLISTED or is_any_eventful(race):
        _list_pairs(race)
    return int(race.pairs)


@kernel
def pair_at(race: Race, index: int) -> tuple[Car, Car]:
    pair = _pair(race, int(race.pairs_at) + index * _PAIR_CELLS)
    return _car(race, whole(pair.first_at)), _car(race, whole(pair.second_at))


@across_cars
def _note_moves(car: Car) -> None:
    car.eventful = pick(abs(car.along_m - car.listed_at_m) > _MOVE_M, 1.0, 0.0)


@subroutine
def _list_pairs(race: Race) -> None:
    pairs = 0
    for first in range(int(race.cars)):
        one = car_at(race, first)
        one.listed_at_m = one.along_m
        for second in range(first + 1, int(race.cars)):
            if abs(gap_along_m(race, one.along_m, car_at(race, second).along_m)) < _REACH_M:
                pair = _pair(race, int(race.pairs_at) + pairs * _PAIR_CELLS)
                pair.first_at, pair.second_at = car_start(first), car_start(second)
                pairs += 1
    race.pairs = pairs
