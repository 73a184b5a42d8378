"""Penalties in the modes that a score decides."""

import pytest

from racereferee.catalogue.lookup import find_mode
from racereferee.domain.errors import RefusedError
from tests.support.hearing import give, raced, result

LAPS = {"A": [30_000, 31_000], "B": [32_000, 33_000]}


@pytest.mark.parametrize("mode", ["Drift", "SpeedTrap", "Outrun", "VehicleSoccer", "DeathRace"])
@pytest.mark.parametrize("penalty", [("time", 5000), ("drive_through",), ("stop_go",)])
def test_a_penalty_in_time_is_refused_where_it_would_cost_nothing(mode, penalty):
    with pytest.raises(RefusedError, match="use --score or --places"):
        raced(LAPS, find_mode(mode)).do(give(0, *penalty))


@pytest.mark.parametrize("mode", ["Drift", "Knockout", "VehicleSoccer", "Pursuit.Evade"])
def test_a_row_says_what_was_taken_off_its_score(mode):
    paper = raced(LAPS, find_mode(mode))
    paper.do(give(0, "score", 2))
    assert "less a penalty of 2" in dict(result(paper, "driver", "why"))["A"]


def test_a_score_penalty_does_not_rewrite_the_goals_of_the_match():
    paper = raced(LAPS, find_mode("VehicleSoccer"))
    paper.do(give(0, "score", 2))
    assert dict(result(paper, "driver", "why"))["A"].startswith("Blue 0-0")


def test_a_deleted_lap_is_not_the_best_lap_in_a_scored_mode():
    paper = raced(LAPS, find_mode("Drift"))
    paper.do(give(0, "deleted_lap", 1))
    assert dict(result(paper, "driver", "best_lap_ms"))["A"] == 31_000


def test_a_disqualified_winner_of_a_final_hands_its_points_down():
    paper = raced(LAPS, find_mode("RaceDayTournament"))
    paper.do(give(0, "dsq"))
    assert result(paper, "driver", "score") == [("B", 25), ("A", 0)]
