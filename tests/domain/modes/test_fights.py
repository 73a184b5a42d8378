"""The hand-over to an outside fight, and a tournament's recount."""

from pathlib import Path

import pytest

from tests.support.games import Played, variant

CROSSOVER = "Crossover.GetOutAndFight"


def test_a_fight_won_rejoins_and_a_fight_lost_retires(tmp_path):
    asked = []

    def outside_game(driver):
        asked.append(driver)
        return None if asked.count(driver) < 3 else driver == asked[0]

    played = Played(tmp_path, variant(CROSSOVER, {"damage_scale": 100.0}), fights=outside_game)
    assert played.feats("rejoined")[0]["driver"] == asked[0]
    assert asked[0] not in played.retirements("fight_lost") != []
    assert not played.retirements("fight_timed_out")
    assert played.referee.verify(played.race).verdict == "verified"


@pytest.mark.parametrize("answer", ["1 / 0", "'yes'"])
def test_an_outside_game_that_fails_gives_a_warning_and_the_fight_times_out(answer, cli):
    Path("brawl.py").write_text(f"def outcome(driver):\n    return {answer}\n")
    ran = cli("run", "--mode", CROSSOVER, "--fights", "brawl.py:outcome", "--laps", 2)
    assert (ran.status, ran.err.count("the outside fight")) == (0, 1)
    assert "fight timed out" in ran.out


def test_recount_brings_a_ruling_on_a_heat_into_the_points(cli):
    cli("run", "--mode", "RaceDayTournament", "--bots", 2, "--laps", 1, "--id", "cup")
    winner = cli("results", "cup-heat-1", "--json").json["rows"][0]["driver"]

    def points():
        rows = cli("results", "cup", "--json").json["rows"]
        return next(row["score"] for row in rows if row["driver"] == winner)

    before = points()
    cli("penalty", "cup-heat-1", winner, "--disqualify", "--by", "Ada", "--reason", "underweight")
    version = cli("recount", "cup", "--json").json["version"]
    assert points() == before - 25
    assert cli("recount", "cup", "--json").json["version"] == version
    assert cli("verify", "cup").status == 0


def test_a_tournament_is_final_only_with_its_heats_settled_and_an_appeal_still_reaches_it(cli):
    cli("run", "--mode", "RaceDayTournament", "--bots", 2, "--laps", 1, "--id", "cup")
    kim = ("--by", "Kim", "--reason", "because")

    def points():
        return [row["score"] for row in cli("results", "cup", "--json").json["rows"]]

    at_first = points()
    cli("protest", "cup-heat-1", "--against", "Bot 1", "--lap", 1, "--by", "Bot 2", "--reason", "x")
    assert "P1 in cup-heat-1" in cli("finalize", "cup", *kim).err
    cli("rule", "cup-heat-1", "P1", "--disqualify", *kim)
    assert "referee recount cup" in cli("finalize", "cup", *kim).err
    cli("recount", "cup")
    assert cli("finalize", "cup", *kim).status == 0
    cli("appeal", "cup-heat-1", "R1", "--by", "Bot 1", "--reason", "x")
    cli("rule", "cup-heat-1", "A1", "--lift", "--by", "Noor", "--reason", "because")
    assert "--review" in cli("recount", "cup").err
    assert points() != at_first
    assert "--by and --reason" in cli("recount", "cup", "--review").err
    cli("recount", "cup", "--review", *kim)
    last = cli("history", "cup", "--json").json[-1]
    assert (last["what"], last["by"], last["reason"]) == ("heat 1 counted", "Kim", "because")
    assert points() == at_first
    assert cli("verify", "cup").status == 0
