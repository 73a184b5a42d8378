import pytest

from racereferee.domain.decisions.race import MoveTo
from racereferee.domain.observations import Seen
from racereferee.domain.race.events import LapCompleted
from racereferee.domain.race.lifecycle import Phase
from racereferee.domain.race.state import Car, Status
from racereferee.domain.rules import RULES
from racereferee.domain.scoring.classification import classify, standings
from racereferee.domain.scoring.models import MODELS
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.times import clock
from tests.support.paper_race import NOON, counting_down, racing, seen


def car(driver, laps_ms, status=Status.FINISHED, invalid=(), **fields):
    laps, elapsed_ms = [], 0
    for lap, lap_ms in enumerate(laps_ms, start=1):
        elapsed_ms += lap_ms
        frame = elapsed_ms * 60 // 1000
        laps.append(LapCompleted(frame, 0, lap, lap_ms, elapsed_ms, excursion=lap in invalid))
    return Car(driver, 1, status=status, laps=tuple(laps), **fields)


def race(*cars, **regulations):
    return classify(
        cars, Scoring.FINISH_ORDER, Ruleset(regulations=Regulations(**regulations)), RULES[1]
    )


def trial(*cars):
    return classify(cars, Scoring.BEST_ELAPSED_TIME, Ruleset(), RULES[1])


def places(rows):
    return [(row.position, row.driver) for row in rows]


def test_every_scoring_id_has_its_model():
    assert set(MODELS) == set(Scoring)


def test_in_a_circuit_184_seconds_beats_186():
    rows = race(car("B", [93_000] * 2), car("A", [92_000] * 2))
    assert [(r.driver, r.total_ms, r.gap_ms) for r in rows] == [
        ("A", 184_000, 0),
        ("B", 186_000, 2000),
    ]
    assert rows[0].why == "2 laps in 3:04.000"


def test_a_lapped_car_is_behind_and_has_no_gap_in_time():
    rows = race(car("A", [90_000] * 10), car("C", [100_000] * 9), car("B", [90_500] * 10))
    assert [(row.driver, row.gap_ms) for row in rows] == [("A", 0), ("B", 5000), ("C", None)]


def test_a_time_penalty_counts_in_the_total():
    rows = race(car("A", [900_000], penalty_ms=5000), car("B", [903_000]))
    assert [(row.driver, row.gap_ms) for row in rows] == [("B", 0), ("A", 2000)]


def test_on_equal_laps_a_finisher_beats_a_retired_car_unless_the_rules_say_not():
    cars = car("X", [90_000] * 9, Status.RETIRED), car("Y", [100_000] * 9)
    assert places(race(*cars)) == [(1, "Y"), (2, "X")]
    assert places(race(*cars, finishers_first=False)) == [(1, "X"), (2, "Y")]


def test_retired_car_on_ninety_percent_is_classified():
    rows = race(
        car("A", [1000] * 57),
        car("B", [1000] * 51, Status.RETIRED),
        car("C", [1200] * 50),
        classified_from_percent=90,
    )
    assert [(r.position, r.status) for r in rows] == [(1, "finished"), (2, "retired"), (None, "nc")]


def test_a_car_with_no_laps_is_last_with_no_time():
    last = race(car("A", [], Status.RETIRED), car("B", [1000]))[-1]
    assert (last.driver, last.position, last.total_ms, last.best_lap_ms) == ("A", None, None, None)


def test_a_dead_heat_shares_the_place_and_the_next_car_is_third():
    rows = race(car("A", [1000]), car("B", [1000]), car("C", [1001]))
    assert places(rows) == [(1, "A"), (1, "B"), (3, "C")]


def test_each_class_has_its_own_places():
    rows = race(*(car(name, [ms], car_class=name[0]) for ms, name in enumerate(["a1", "b1", "b2"])))
    assert [row.class_position for row in rows] == [1, 1, 2]


def test_a_time_trial_goes_by_the_best_valid_lap():
    rows = trial(car("A", [40_000, 52_000], invalid=[1]), car("B", [70_000, 51_000]))
    assert [(r.driver, r.best_lap_ms, r.gap_ms) for r in rows] == [
        ("B", 51_000, 0),
        ("A", 52_000, 1000),
    ]


def test_of_equal_best_laps_the_one_set_first_wins():
    rows = trial(car("A", [60_000, 50_000]), car("B", [50_000, 70_000]))
    assert places(rows) == [(1, "B"), (2, "A")]


def test_a_time_trial_with_no_valid_lap_is_not_classified():
    (row,) = trial(car("A", [50_000], invalid=[1]))
    assert (row.position, row.status, row.why) == (None, "nc", "no valid lap")


def test_an_aborted_race_has_no_places():
    started, waiting = racing("A"), counting_down("A")
    started.do(seen(Seen.LAP, car=0), MoveTo(Phase.ABORTED, NOON))
    waiting.do(MoveTo(Phase.ABORTED, NOON))
    rows = standings(started.race) + standings(waiting.race)
    assert [(row.position, row.status) for row in rows] == [(None, "nc"), (None, "dns")]


@pytest.mark.parametrize(
    ("time_ms", "shown"),
    [(9050, "9.050"), (83_456, "1:23.456"), (3_723_456, "1:02:03.456"), (-500, "-0.500")],
)
def test_times_read_as_on_a_timing_screen(time_ms, shown):
    assert clock(time_ms) == shown
