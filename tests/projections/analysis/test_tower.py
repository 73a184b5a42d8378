import numpy as np
import pytest

from racereferee.domain.decisions.race import race_from
from racereferee.projections.analysis.road_order import RoadOrder
from racereferee.projections.analysis.tower import Tower
from racereferee.replay.log.race_topics import race_events
from tests.support.leagues import STEWARD, table


def shown(lines, *fields):
    return [tuple(line[field] for field in fields) for line in lines]


@pytest.fixture
def road_order(short_log):
    """Four cars on a 1,000 m lap, each with a start in metres and a steady speed."""
    race = race_from(race_events(short_log.records[:5]))

    def order_of(*cars, pitting=()):
        progress_m = np.array([start_m + mps * np.arange(3600) / 60 for start_m, mps in cars]).T
        in_pits = np.zeros(progress_m.shape, bool)
        in_pits[:, list(pitting)] = True
        order = RoadOrder(race, progress_m, in_pits, 1000)
        return order, Tower(list(order.views([(0, race)])))

    return order_of


def test_a_gap_is_the_time_since_the_car_ahead_was_there(road_order):
    _, tower = road_order((0, 50), (-100, 50), (-125, 50), (-1500, 50))
    assert [(line.gap, line.interval) for line in tower.at(3000)] == [
        ("Leader", "Leader"),
        ("+2.0", "+2.0"),
        ("+2.5", "+0.5"),
        ("+1 lap", "+1 lap"),
    ]


def test_the_order_changes_in_the_very_frame_of_a_pass(road_order):
    order, tower = road_order((0, 50), (-101.1, 60), (-900, 50), (-950, 50))
    assert [tower.at(frame)[0].car for frame in (606, 607)] == [0, 1]
    assert order.overtakes() == [(607, 1, 0, 1)]


def test_passing_a_car_in_the_pits_is_no_overtake(road_order):
    order, _ = road_order((0, 50), (-101.1, 60), (-900, 50), (-950, 50), pitting=[0])
    assert order.overtakes() == []


def test_the_tower_agrees_with_the_timing_at_every_line(referee):
    laps = referee.laps("short")
    for lap, lines in zip(
        laps, referee.tower("short", [lap["frame"] for lap in laps]), strict=True
    ):
        line = lines[lap["position"] - 1]
        assert line["driver"] == lap["driver"]
        if lap["position"] > 1:
            assert float(line["gap"]) == pytest.approx(lap["gap_ms"] / 1000, abs=0.15)


def test_a_later_penalty_shows_only_in_the_result(referee):
    winner = referee.results("short").rows[0].driver
    referee.stewards("short").penalty(winner, {"time": 60_000}, **STEWARD)
    frames = referee.races()[0]["frames"]
    running, official = referee.tower("short", [frames - 2, frames - 1])
    assert shown([running[0], official[-1]], "driver", "penalty") == [
        (winner, ""),
        (winner, "+60s"),
    ]


def test_a_scored_mode_is_ordered_by_score(league):
    frames = league.run(race="drift", mode="Race.Drift", bots=5, laps=1).frames
    boards = league.tower("drift", range(0, frames, 100))
    scores = [[int(line["gap"].replace(",", "")) for line in lines] for lines in boards]
    assert all(one == sorted(one, reverse=True) for one in scores)
    assert len({tuple(line["car"] for line in lines) for lines in boards}) > 1


def test_an_imported_race_has_gaps_only_as_timed_at_the_line(league):
    laps = table("driver,lap,time", "A,1,60", "A,2,65", "A,3,60", "B,1,61.5", "B,2,60", "B,3,70")
    league.import_file(laps, "club")
    assert [
        shown(lines, "position", "driver", "gap")
        for lines in league.tower("club", [60, 6000, 7600])
    ] == [
        [(None, "A", ""), (None, "B", "")],
        [(1, "A", "Leader"), (2, "B", "+1.500")],
        [(1, "B", "Leader"), (2, "A", "+3.500")],
    ]
