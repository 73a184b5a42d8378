import attrs
import numpy as np
import pytest

from racereferee.domain.decisions.race import race_from
from racereferee.domain.race.events import LapCompleted
from racereferee.domain.race.recorded import Source
from racereferee.domain.race.state import Car
from racereferee.domain.setup.regulations import Regulations
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.physics.engine import Body
from racereferee.physics.road import road_for
from racereferee.projections.analysis.lap_order import views_by_best_lap
from racereferee.projections.analysis.recorded_order import RecordedOrder
from racereferee.projections.analysis.tower import Tower
from racereferee.races.recordings import opening
from racereferee.replay.frames.frames import Frames
from tests.support.circling import ACCURACIES

TIME_S = np.arange(0, 60, 0.25)
NEVER = np.zeros(len(TIME_S))


def race_of(*cars):
    first = opening(Source(kind="test", accuracy=ACCURACIES["line"]), None, Regulations())
    return attrs.evolve(race_from([first]), cars=cars)


def order_of(*progress_m, hidden=None, in_pits=None):
    """`hidden` and `in_pits` are the second car's."""
    cars = [Car(str(index), None) for index in range(len(progress_m))]
    flags = {
        name: np.column_stack([NEVER, NEVER if own is None else own, *[NEVER] * (len(cars) - 2)])
        for name, own in {"hidden": hidden, "in_pits": in_pits}.items()
    }
    road, table = road_for(shipped_track("four-gates")), np.column_stack(progress_m)
    frames = Frames.at_rate(4, road, [Body()] * len(cars), progress_m=table, **flags)
    return RecordedOrder(race_of(*cars), frames, error_m=2)


def test_a_gap_is_finer_than_the_samples():
    tower = Tower(list(order_of(50 * TIME_S, 50 * TIME_S - 55).views([])))
    assert [line.gap for line in tower.at(1800)] == ["Leader", "+1.1"]


def test_no_figure_rests_on_a_car_that_has_no_data():
    hidden = (TIME_S >= 20) & (TIME_S < 30)
    held_m = np.where(hidden, 900, 50 * TIME_S - 100)
    tower = Tower(list(order_of(50 * TIME_S, held_m, 50 * TIME_S - 250, hidden=hidden).views([])))
    assert [line[:5] for line in tower.at(28 * 60)[1:]] == [
        (1, None, "", "", "no data"),
        (2, 3, "+5.0", "", ""),
    ]
    # The third car is now where the second was not seen.
    assert [line.interval for line in tower.at(31 * 60)] == ["Leader", "+2.0", ""]
    assert tower.at(35 * 60)[2].interval == "+3.0"


def test_jitter_makes_no_overtake_and_hides_none():
    jitter_m = np.random.default_rng(1).normal(0, 2, len(TIME_S))
    assert order_of(50 * TIME_S, 50 * TIME_S - 1 + jitter_m).overtakes() == []
    [(frame, *rest)] = order_of(50 * TIME_S, 52 * TIME_S - 60 + jitter_m).overtakes()
    assert (frame / 60, rest) == (pytest.approx(30, abs=2), [1, 0, 1])


@pytest.mark.parametrize("flag", ["hidden", "in_pits"])
def test_a_place_that_changes_unseen_or_in_the_pits_is_no_overtake(flag):
    order = order_of(52 * TIME_S - 60, 50 * TIME_S, **{flag: abs(TIME_S - 30) <= 3})
    assert order.overtakes() == []
    assert order.pit_entries() == [(27 * 60, 1)] * (flag == "in_pits")


def test_a_recorded_qualifying_is_ordered_by_the_best_laps_so_far():
    def car(index, *laps):
        done = (LapCompleted(at, index, n, ms, 0) for n, (at, ms) in enumerate(laps, start=1))
        return Car(str(index), None, laps=tuple(done))

    race = race_of(car(0, (100, 61_000), (300, 60_000)), car(1, (200, 60_500), (400, 62_000)))
    tower = Tower(list(views_by_best_lap(race)))
    assert [[line[:3] for line in tower.at(frame)] for frame in (150, 250, 450)] == [
        [(0, 1, "1:01.000"), (1, None, "")],
        [(1, 1, "1:00.500"), (0, 2, "+0.500")],
        [(0, 1, "1:00.000"), (1, 2, "+0.500")],
    ]


def test_a_car_that_starts_from_the_pit_lane_is_last():
    away_m = 50 * np.maximum(TIME_S - 5, 0)
    late_m = 200 + 40 * np.maximum(TIME_S - 12, 0)
    order = order_of(away_m, late_m, away_m - 8, in_pits=TIME_S < 14)
    assert (order.order == [0, 2, 1]).all()
