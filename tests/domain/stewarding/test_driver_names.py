import attrs
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.state import Car
from racereferee.domain.stewarding.names import car_named
from tests.support.paper_race import racing


def race_of(*cars):
    return attrs.evolve(racing().race, cars=tuple(Car(*car) for car in cars))


FIELD = race_of(("Ana", 7), ("Bo", 0), ("#3", 44), ("Cy", 3), ("Di", 9), ("Ed", 9), ("Flo", None))


@pytest.mark.parametrize(
    ("named", "car"), [("Ana", 0), (" ana", 0), ("#7", 0), (" #07 ", 0), ("#0", 1), ("#44", 2)]
)
def test_a_driver_is_found_by_name_or_by_car_number(named, car):
    assert car_named(FIELD, named) == car


def test_a_name_that_looks_like_a_number_wins_over_the_number():
    assert car_named(FIELD, "#3") == car_named(FIELD, " #3") == 2


@pytest.mark.parametrize(
    ("race", "named", "why"),
    [
        (FIELD, "#9", "#9 could be Di or Ed; give the driver's name"),
        (FIELD, "#8", "no car has the number 8; choose from #0, #3, #7, #9, #44"),
        (race_of(("Ana", None)), "#1", "this race has no car numbers"),
        (FIELD, "7", "no driver is named '7'"),
        (FIELD, "#" + "7" * 5000, "no driver is named"),
    ],
)
def test_a_number_that_names_no_single_car_is_refused(race, named, why):
    with pytest.raises(BadInputError, match=why):
        car_named(race, named)
