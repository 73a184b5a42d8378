"""Rules version 2 closes the holes that version 1 must keep."""

import attrs
import pytest

from racereferee.domain.decisions.race import decide
from racereferee.domain.errors import RefusedError
from racereferee.domain.race.crews import CrewMember, Stint, crew_of, driver_at
from racereferee.domain.race.events import LapCompleted
from racereferee.domain.race.state import Car
from racereferee.domain.race.timesheet import Member, TimedCar, TimedLap
from racereferee.domain.scoring.classification import standings
from racereferee.domain.stewarding.commands import (
    FileAppeal,
    FileProtest,
    Finalize,
    MakeStatement,
    Rule,
    Void,
    Withdraw,
)
from tests.support.hearing import KIM, evenly, give, raced, result


def by(name, **more):
    return attrs.evolve(KIM, by=name, **more)


def hearing(*commands, classes=None):
    """Zoé shares car A, and Yan shares car B."""
    paper = raced({name: evenly(2, 100 + at) for at, name in enumerate("ABCD")}, classes=classes)
    a, b, *others = paper.race.cars
    shared = [
        attrs.evolve(car, timing=TimedCar(driver=car.driver, co_drivers=(name,)))
        for car, name in ((a, "Zoé Roux"), (b, "Yan"))
    ]
    paper.race = attrs.evolve(paper.race, cars=(*shared, *others))
    paper.do(*commands)
    return paper


def under_version_1(race):
    return attrs.evolve(race, registration=attrs.evolve(race.registration, rules_version=1))


PROTEST = FileProtest(by("A"), against=1, lap=1)
RULED = [PROTEST, give(1, "time", 5000, case="P1")]
APPEALED = [*RULED, FileAppeal(by("Yan"), "R1")]
HOLES = {
    "the protester's co-driver judges": ([PROTEST], Rule(by("Zoé Roux"), case="P1")),
    "a party drops an accent": ([PROTEST], Rule(by("zoe  roux"), case="P1")),
    "a party uses a second spelling": ([PROTEST], Rule(by("Yannick", names=("Yan",)), case="P1")),
    "the accused disqualifies the accuser": ([PROTEST], give(0, "dsq", stamp=by("Yan"))),
    "the accused cuts the race short": ([PROTEST], give(None, "result_at_lap", 1, by("B"))),
    "the accused voids the race": ([PROTEST], Void(by("B"))),
    "a steward hears their own appeal": (APPEALED, Rule(KIM, case="A1", uphold=True)),
    "an outsider appeals": (RULED, FileAppeal(by("C"), "R1")),
    "a party accepts a late protest": (
        [],
        FileProtest(by("A"), 1, lap=1, accepted_by="Zoé Roux", accepted_because="why not"),
    ),
}


@pytest.mark.parametrize(("before", "request_"), HOLES.values(), ids=HOLES)
def test_a_hole_is_closed_in_version_2_alone(before, request_):
    race = hearing(*before).race
    with pytest.raises(RefusedError, match=r"party|made R1"):
        decide(race, request_)
    assert decide(under_version_1(race), request_)


def test_a_party_can_steward_other_cars_and_anyone_once_the_case_is_closed():
    assert result(hearing(PROTEST, give(2, "dsq", stamp=by("B")))) == "ABDC"
    assert result(hearing(*RULED, give(0, "dsq", stamp=by("B")))) == "CDBA"


def test_nobody_on_the_panel_that_ruled_hears_a_later_appeal():
    panel = by("Kim and Lee", names=("Kim", "Lee"))
    second = [give(1, "time", 1000, by("Noor"), case="A1"), FileAppeal(by("A"), "R2")]
    paper = hearing(PROTEST, give(1, "time", 5000, panel, case="P1"), APPEALED[-1], *second)
    for steward in ("Lee", "Noor"):
        with pytest.raises(RefusedError, match=f"{steward} made R"):
            paper.do(Rule(by(steward), case="A2"))
    paper.do(Rule(by("Sam"), case="A2"))


def test_anyone_in_the_race_can_appeal_a_result_taken_at_a_lap():
    paper = hearing(give(None, "result_at_lap", 1), FileAppeal(by("D"), "R1"))
    assert [case.id for case in paper.race.casebook.open_cases] == ["A1"]


def test_only_the_side_that_filed_a_case_withdraws_it_and_then_it_is_closed():
    paper = hearing(PROTEST)
    with pytest.raises(RefusedError, match="That is A, Zoé Roux, and not B"):
        paper.do(Withdraw(by("B"), "P1"))
    paper.do(Withdraw(by("Zoé Roux"), "P1"), Finalize(KIM))
    with pytest.raises(RefusedError, match="P1 was withdrawn"):
        paper.do(Rule(KIM, case="P1"))


def test_only_a_party_makes_a_statement():
    paper = hearing(PROTEST, MakeStatement(by("Yan"), "P1"))
    assert [one.id for one in paper.race.casebook.statements_on("P1")] == ["S1"]
    with pytest.raises(RefusedError, match="only a party"):
        paper.do(MakeStatement(by("C"), "P1"))


@pytest.mark.parametrize(
    "request_",
    [Withdraw(by("A"), "P1"), MakeStatement(by("B"), "P1"), give(2, "time_credit", 1000)],
)
def test_version_1_gains_nothing(request_):
    with pytest.raises(RefusedError, match="rules version 1"):
        decide(under_version_1(hearing(PROTEST).race), request_)


@pytest.mark.parametrize(
    ("car", "places", "old", "new"),
    [(0, 1, "BACD", "BCAD"), (0, 5, "BCDA", "BCAD"), (2, 1, "ABDC", "ABCD")],
)
def test_a_place_penalty_drops_a_car_within_its_class(car, places, old, new):
    classes = {"A": "Pro", "B": "Am", "C": "Pro", "D": "Am"}
    paper = hearing(give(car, "places", places), classes=classes)
    assert result(paper) == new
    assert "".join(row.driver for row in standings(under_version_1(paper.race))) == old


def test_a_time_credit_takes_time_off():
    paper = hearing(give(2, "time_credit", 1500))
    assert result(paper, "driver", "total_ms", "why")[1] == (
        *("C", 100_500),
        "2 laps in 1:40.500, with a credit of 1.500",
    )


def shared_car(seats, members=()):
    laps = tuple(TimedLap(60_000, 60_000 * n, member=at) for n, at in enumerate(seats, start=1))
    timing = TimedCar(driver="Ann", co_drivers=("Bob", "Cy"), laps=laps, members=members)
    done = (LapCompleted(0, 0, n, one.lap_ms, one.elapsed_ms) for n, one in enumerate(laps, 1))
    return Car("Ann", 1, laps=tuple(done), timing=timing)


def test_each_member_has_their_own_stints_and_drive_time():
    car = shared_car([0, 0, 1, 0])
    assert crew_of(car) == (
        CrewMember(driver="Ann", laps=3, drive_ms=180_000, stints=(Stint(1, 2), Stint(4, 4))),
        CrewMember(driver="Bob", laps=1, drive_ms=60_000, stints=(Stint(3, 3),)),
        CrewMember(driver="Cy", laps=0, drive_ms=0),
    )
    assert [driver_at(car, lap) for lap in (2, 3, 5)] == ["Ann", "Bob", "Ann"]


def test_no_share_is_invented_where_the_file_does_not_say_who_drove():
    assert {(one.laps, one.drive_ms) for one in crew_of(shared_car([None] * 2))} == {(None, None)}
    stated = shared_car([None] * 3, (Member(laps=2), Member(laps=1), Member(laps=0)))
    assert [one.laps for one in crew_of(stated)] == [2, 1, 0]
    assert driver_at(stated, 1) is None
