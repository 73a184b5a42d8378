"""The ways in which a rule is applied to the cars, and the calm in which some need not be.

In most frames nothing happens but driving. Such a frame changes only `car.MOVING_FIELDS`, so what
follows from the other fields stays as it was, and so does their part of the hash's input.
"""

import inspect
from collections.abc import Callable

from racereferee.physics.v1.kernels.car import LANES, Car
from racereferee.physics.v1.kernels.compiler import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import side_by_side
from racereferee.physics.v1.kernels.records import locator
from racereferee.physics.v1.kernels.world import Race, car_at

Pass = Callable[[Race], None]
_car = locator(Car)


@kernel
def disturb(race: Race) -> None:
    """Whatever changes a car outside `MOVING_FIELDS`, or overrides its `CarUsual`, must say so."""
    race.disturbed_frame = race.frame


@kernel
def is_calm(race: Race) -> bool:
    """Whether the race has been left undisturbed in the last frame, and so far in this one."""
    return race.frame > race.disturbed_frame + 1.0


def across_cars(rule: Callable[..., None]) -> Pass:
    """Turn `rule(car)` or `rule(race, car)` into one pass over every car, a pack at a time.

    The rule writes nothing but its car. It is fast while it has no branch that guards a store or a
    lookup, so it chooses with `pick`, and joins conditions with `&` and `|`.
    """
    for_one_car = kernel(rule)

    def with_race(lane: int, race: Race, first: Car) -> None:
        for_one_car(race, _car(first, lane))

    def without_race(lane: int, _race: Race, first: Car) -> None:
        for_one_car(_car(first, lane))

    def sweep(race: Race) -> None:
        for first in range(0, int(race.cars), LANES):
            in_lanes(min(int(race.cars) - first, LANES), (race, car_at(race, first)))

    in_lane = with_race if "race" in inspect.signature(rule).parameters else without_race
    in_lanes = side_by_side(named_after(rule, in_lane))
    return kernel(named_after(rule, sweep))


def unless_calm(rule: Callable[..., None]) -> Pass:
    """As `across_cars`, for a rule that would change nothing in a calm frame."""
    sweep = across_cars(rule)

    def sweep_unless_calm(race: Race) -> None:
        if not is_calm(race):
            sweep(race)

    return kernel(named_after(rule, sweep_unless_calm))


def for_eventful_cars(rule: Callable[[Race, Car], None]) -> Pass:
    """Apply `rule`, in grid order, to the few cars that the pass before marked as `eventful`."""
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
    """A lane that holds no car may raise a false alarm."""
    marks = 0.0
    for first in range(0, int(race.cars), LANES):
        for lane in range(LANES):
            marks += _car(car_at(race, first), lane).eventful
    return marks != 0.0


def named_after(rule: Callable[..., None], part: Callable[..., None]) -> Callable[..., None]:
    """Distinct names keep the symbols of cached machine code apart."""
    part.__name__ = part.__qualname__ = f"{rule.__name__}_{part.__name__}"
    return part
