import pytest

from racereferee.domain.observations import Seen
from tests.support.paper_race import racing, seen

TOUCHES = [Seen.TOUCH, Seen.WALL_TOUCH, Seen.BUMP_DRAFT, Seen.UNSAFE_REJOIN]


def incidents_from(*observations):
    paper = racing()
    paper.do(*observations)
    return paper.race.incidents


def touch(frame, car=0, other=1, kind=Seen.TOUCH, amount=1000):
    return seen(kind, frame, car, subject=other, amount=amount)


@pytest.mark.parametrize("kind", TOUCHES)
@pytest.mark.parametrize("frames", [(0, 60), (0, 29, 89), (0, 60, 120, 180), range(600)])
def test_touches_up_to_a_second_apart_are_one_incident(kind, frames):
    assert len(incidents_from(*(touch(frame, kind=kind) for frame in frames))) == 1


@pytest.mark.parametrize("kind", TOUCHES)
def test_touches_a_second_and_a_half_apart_are_two_incidents(kind):
    assert len(incidents_from(touch(0, kind=kind), touch(90, kind=kind))) == 2


def test_a_contact_is_one_incident_for_both_cars():
    (contact,) = incidents_from(touch(0, 0, 1), touch(0, 1, 0), touch(5, 1, 0))
    assert contact.cars == (0, 1)


def test_pushing_and_being_pushed_are_different_incidents():
    pushes = touch(0, 0, 1, Seen.BUMP_DRAFT), touch(5, 1, 0, Seen.BUMP_DRAFT)
    assert [one.cars for one in incidents_from(*pushes)] == [(0, 1), (1, 0)]


def test_another_pair_or_another_kind_is_another_incident():
    found = incidents_from(touch(0), touch(1, 0, 2), touch(2, kind=Seen.WALL_TOUCH), touch(3))
    assert [one.cars for one in found] == [(0, 1), (0, 2), (0,)]


def test_an_incident_keeps_its_hardest_touch():
    (contact,) = incidents_from(touch(0), touch(1, amount=10_000), touch(40))
    assert (contact.noted.frame, contact.last_frame) == (0, 40)
    assert contact.detail == "closing at 36 km/h"


def test_a_long_scrape_does_not_flood_the_log():
    assert len(racing().do(*(touch(frame, kind=Seen.WALL_TOUCH) for frame in range(600)))) == 20


def test_each_excursion_counts():
    assert len(incidents_from(*(seen(Seen.TRACK_LIMITS, frame, 0) for frame in (0, 10)))) == 2
