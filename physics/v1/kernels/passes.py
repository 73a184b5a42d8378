"""Ways to apply a rule to every car, and the step's fast path for calm frames.

A frame is calm when the cars only drive: in it and in the frame before, no button changes and no
car needs special handling, such as a gear change, a contact, a pit stop or a game. Only
`car.MOVING_FIELDS` change then, so the step reuses `CarCache` and rounds only those fields. Code
that changes anything else calls `disturb`. The results are the same on either path.
"""

import inspect
from collections.abc import Callable

from racereferee.physics.v1.kernels.car import LANES, Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import any_lane, side_by_side
from racereferee.physics.v1.kernels.records import cell_at, locator
from racereferee.physics.v1.kernels.world import Race, car_at

Pass = Callable[[Race], None]
_car = locator(Car)
_EVENTFUL_AT = Car.FIELDS.index("eventful") * LANES


@kernel
def disturb(race: Race) -> None:
    """Leave the fast path. Call it on changing `CarCache`, or state outside `MOVING_FIELDS`."""
    race.disturbed_frame = race.frame


@kernel
def is_calm(race: Race) -> bool:
    """Return whether `disturb` was called neither in the last frame nor so far in this one."""
    return race.frame > race.disturbed_frame + 1.0


def across_cars(rule: Callable[..., None]) -> Pass:
    """Turn `rule(car)` or `rule(race, car)` into one pass over every car, a pack at a time.

    The rule writes nothing but its car. It is fast while it has no branch that guards a store or a
    lookup, so it chooses with `pick`, and joins conditions with `&` and `|`. A car that is
    alone, as every ghost is, runs without the empty lanes.
    """
    for_one_car = kernel(rule)

    def with_race(lane: int, race: Race, first: Car) -> None:
        for_one_car(race, _car(first, lane))

    def without_race(lane: int, _race: Race, first: Car) -> None:
        for_one_car(_car(first, lane))

    def sweep(race: Race) -> None:
        if race.cars == 1.0:
            in_lane(0, race, car_at(race, 0))
            return
        for first in range(0, int(race.cars), LANES):
            in_lanes(min(int(race.cars) - first, LANES), (race, car_at(race, first)))

    in_lane = with_race if "race" in inspect.signature(rule).parameters else without_race
    in_lanes = side_by_side(named_after(rule, in_lane))
    return kernel(named_after(rule, sweep))


def unless_calm(rule: Callable[..., None]) -> Pass:
    """Make a pass as `across_cars` does, but skip it in a calm frame."""
    sweep = across_cars(rule)

    def sweep_unless_calm(race: Race) -> None:
        if not is_calm(race):
            sweep(race)

    return kernel(named_after(rule, sweep_unless_calm))


def for_eventful_cars(rule: Callable[[Race, Car], None]) -> Pass:
    """Make a pass that applies `rule`, in grid order, to the cars marked as `eventful`."""
    for_one_car = subroutine(rule)

    def visit(race: Race) -> None:
        if is_any_eventful(race):
            for index in range(int(race.cars)):
                if car_at(race, index).eventful > 0.0:
                    disturb(race)
                    for_one_car(race, car_at(race, index))

    return kernel(named_after(rule, visit))


@kernel
def is_any_eventful(race: Race) -> bool:
    """Return whether any car is `eventful`. An empty lane may give a harmless True."""
    if race.cars == 1.0:
        return car_at(race, 0).eventful != 0.0
    marked = False
    for first in range(0, int(race.cars), LANES):
        marked |= any_lane(cell_at(car_at(race, first), _EVENTFUL_AT))
    return marked


def named_after(rule: Callable[..., None], part: Callable[..., None]) -> Callable[..., None]:
    """Name `part` after `rule`, so that a message from the compiler names the rule."""
    part.__name__ = part.__qualname__ = f"{rule.__name__}_{part.__name__}"
    return part
