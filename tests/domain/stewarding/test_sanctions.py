"""The classification's worked cases, reached through rulings, and what holds for any penalty."""

from hypothesis import given, settings
from hypothesis import strategies as st

from racereferee.domain.decisions.race import GiveOrder
from racereferee.domain.league.season_rules import SeasonRules, Session
from racereferee.domain.observations import OrderKind, Seen
from racereferee.domain.scoring.classification import standings
from racereferee.domain.setup.regulations import PRESETS, Regulations
from racereferee.domain.setup.shipped_modes import TIME_TRIAL
from racereferee.domain.stewarding.commands import Revoke
from tests.support.hearing import KIM, evenly, give, raced, result, under
from tests.support.paper_race import seen

F1 = under(PRESETS["f1"])


def points(paper):
    places = [place for (place,) in result(paper, "class_position")]
    groups = result(paper, "car_class", "class_position")
    table = SeasonRules().points
    return [
        table.pooled(Session.RACE, place, groups.count(group))
        for place, group in zip(places, groups, strict=True)
    ]


def test_under_f1_51_of_57_laps_are_classified_and_50_are_not():
    laps = {"A": [1000] * 57, "B": [1000] * 51, "C": [1000] * 50}
    assert result(raced(laps, F1, "BC"), "position") == [(1,), (2,), (None,)]
    assert result(raced(laps, retired="BC"), "position") == [(1,), (2,), (3,)]


def test_the_threshold_is_taken_after_disqualifications():
    paper = raced({"A": [1000] * 57, "B": [1020] * 56, "C": [1000] * 50}, F1, "C")
    paper.do(give(0, "dsq"))
    assert result(paper, "driver", "position", "status") == [
        ("B", 1, "finished"),
        ("C", 2, "retired"),
        ("A", None, "dsq"),
    ]


def test_five_seconds_turn_a_lead_of_three_into_a_gap_of_two():
    paper = raced({"A": evenly(10, 900), "B": evenly(10, 903)})
    paper.do(give(0, "time", 5000))
    assert result(paper, "driver", "total_ms", "gap_ms") == [
        ("B", 903_000, 0),
        ("A", 905_000, 2000),
    ]


def test_a_gap_of_four_seconds_plus_five_is_nine():
    paper = raced({"A": evenly(10, 900), "B": evenly(10, 904)})
    paper.do(give(1, "time", 5000))
    assert result(paper, "gap_ms") == [(0,), (9000,)]


def test_a_penalty_longer_than_a_lap_costs_one_only_if_the_rules_say_so():
    laps = {"A": evenly(10, 900), "B": evenly(10, 950), "C": evenly(9, 905)}
    plain, costly = raced(laps), raced(laps, under(Regulations(penalty_costs_laps=True)))
    for paper in (plain, costly):
        paper.do(give(0, "time", 100_000))
    assert (result(plain), result(costly)) == ("BAC", "BCA")


def test_lapped_cars_follow_the_lead_lap_and_have_places_of_their_own():
    laps = {"A": evenly(10, 900), "D": evenly(9, 902), "C": evenly(9, 901), "B": evenly(10, 905)}
    assert result(raced(laps), "position", "driver") == [(1, "A"), (2, "B"), (3, "C"), (4, "D")]


def test_an_unfinished_last_lap_does_not_count_and_nor_does_driving_after_the_flag():
    late = [
        seen(Seen.CAR_FINISHED, car=0),
        seen(Seen.LAP, car=0, lap=14, time_ms=13_500, amount=500),
    ]
    paper = raced({"A": [1000] * 13, "B": [1000] * 12}, retired="B", during=late)
    assert result(paper, "laps", "status", "best_lap_ms") == [
        (13, "finished", 1000),
        (12, "retired", 1000),
    ]


def test_on_equal_laps_a_retired_car_is_behind_by_default_and_ahead_under_f1():
    laps = {"X": evenly(9, 810), "Y": evenly(9, 905)}
    assert (result(raced(laps, retired="X")), result(raced(laps, F1, "X"))) == ("YX", "XY")


def test_a_car_with_no_laps_is_listed_last_even_behind_a_disqualified_one():
    paper = raced({"A": [], "B": [1000], "C": [1100]}, retired="A")
    paper.do(give(1, "dsq"), give(0, "time", 5000))
    assert result(paper, "driver", "total_ms") == [("C", 1100), ("B", 1000), ("A", None)]


def test_a_dead_heat_pools_its_points():
    paper = raced({"A": [1000], "B": [1000], "C": [1001]})
    assert (result(paper, "position"), points(paper)) == ([(1,), (1,), (3,)], [21.5, 21.5, 15])


def test_a_winner_dropped_two_places_scores_fifteen():
    paper = raced({"A": [1000], "B": [1001], "C": [1002]})
    paper.do(give(0, "places", 1), give(0, "places", 1))
    assert (result(paper), points(paper)) == ("BCA", [25, 18, 15])


def test_place_drops_apply_from_the_last_car_upward():
    paper = raced({"A": [1000], "B": [1001], "C": [1002]})
    paper.do(give(0, "places", 1), give(1, "places", 1))
    assert result(paper) == "CAB"


def test_a_result_at_a_lap_counts_only_laps_begun_before_the_leader_ended_it():
    laps = {"A": [90, 90, 90, 200], "B": [95] * 4, "C": [140] * 3, "D": [80, 100, 100], "E": [99]}
    paper = raced(laps, retired="DE")
    paper.do(give(None, "result_at_lap", 3))
    assert result(paper, "driver", "laps", "total_ms", "status") == [
        ("A", 3, 270, "finished"),
        ("D", 3, 280, "finished"),
        ("B", 3, 285, "finished"),
        ("C", 2, 280, "finished"),
        ("E", 1, 99, "retired"),
    ]


def test_a_red_flag_takes_the_result_two_laps_back():
    laps = {"A": [90, 90, 90, 120], "B": [95] * 4}
    paper = raced(laps, during=[GiveOrder(60, OrderKind.RED_FLAG)])
    assert result(paper, "driver", "laps") == [("A", 3), ("B", 3)]
    paper.do(Revoke(KIM, "R1"))
    assert result(paper, "driver", "laps") == [("B", 4), ("A", 4)]


def test_an_unserved_drive_through_is_20_seconds_and_a_stop_go_30():
    orders = [GiveOrder(60, OrderKind.DRIVE_THROUGH, car) for car in (0, 1)]
    orders += [GiveOrder(60, OrderKind.STOP_GO, 2)]
    served = seen(Seen.PENALTY_SERVED, car=0, detail=OrderKind.DRIVE_THROUGH)
    paper = raced({name: [1000] for name in "ABC"}, during=[*orders, served])
    assert result(paper, "penalty_ms") == [(0,), (20_000,), (30_000,)]


def test_each_class_has_its_places_points_and_fastest_lap():
    laps = {"A": [100, 100], "B": [120, 90], "C": [110, 110], "Shared car": [130, 105]}
    paper = raced(laps, classes={"A": "GT3", "B": "GT3", "C": "GT4", "Shared car": "GT4"})
    assert result(paper, "class_position", "fastest_lap") == [(1, False), (2, True)] * 2
    assert points(paper) == [25, 18, 25, 18]


def test_of_equal_fastest_laps_the_first_counts_until_it_is_deleted():
    laps = {"A": [60_000, 50_000], "B": [50_000, 70_000]}
    race, trial = raced(laps), raced(laps, TIME_TRIAL)
    assert (result(race, "fastest_lap"), result(trial)) == ([(False,), (True,)], "BA")
    for paper in (race, trial):
        paper.do(give(1, "deleted_lap", 1))
    assert (result(race, "fastest_lap", "laps"), result(trial)) == ([(True, 2), (False, 2)], "AB")


# Few distinct lap times, so that dead heats are common.
LAPS = st.lists(st.sampled_from([1000, 2000, 3000]), min_size=1, max_size=4)
REGULATIONS = st.builds(
    Regulations,
    classified_from_percent=st.sampled_from([0, 90]),
    finishers_first=st.booleans(),
    penalty_costs_laps=st.booleans(),
)
FIELDS = st.tuples(
    st.tuples(*[LAPS] * 5).map(lambda laps: dict(zip("ABCDE", laps, strict=True))),
    REGULATIONS.map(under),
    st.text("ABCDE"),
)
KINDS = st.one_of(
    st.tuples(st.just("time"), st.sampled_from([1, 1000, 2000, 5000])),
    st.tuples(st.sampled_from(["places", "laps"]), st.integers(1, 4)),
    st.tuples(st.sampled_from(["dsq", "warning", "drive_through", "stop_go"]), st.just(0)),
    st.just(("deleted_lap", 1)),
)
PENALTIES = st.builds(lambda car, kind: give(car, *kind), st.integers(0, 4), KINDS)
RULINGS = PENALTIES | st.just(give(None, "result_at_lap", 1))


@given(FIELDS, st.lists(RULINGS, max_size=4), RULINGS)
def test_a_penalty_and_its_revocation_restore_the_classification(field, earlier, ruling):
    paper = raced(*field)
    paper.do(*earlier)
    before = standings(paper.race)
    (made,) = paper.do(ruling)
    paper.do(Revoke(KIM, made.id))
    assert standings(paper.race) == before


@given(FIELDS, st.lists(RULINGS, min_size=2, max_size=6), st.data())
def test_the_order_of_penalties_does_not_matter(field, rulings, data):
    one, other = raced(*field), raced(*field)
    one.do(*rulings)
    other.do(*data.draw(st.permutations(rulings)))
    assert standings(one.race) == standings(other.race)


@settings(max_examples=200)
@given(FIELDS, st.lists(PENALTIES, max_size=5), KINDS)
def test_with_no_other_place_drops_a_penalty_never_improves_a_place(field, earlier, kind):
    paper = raced(*field)
    paper.do(*(r for r in earlier if r.sanctions[0].kind != "places" or r.sanctions[0].car == 0))
    before = dict(result(paper, "driver", "position"))["A"]
    paper.do(give(0, *kind))
    assert (dict(result(paper, "driver", "position"))["A"] or 99) >= (before or 99)
