"""The catalogue as data, its page in the docs, and users' own modes."""

import re
from pathlib import Path

import attrs
import pytest

from racereferee import Referee
from racereferee.domain.modes.hud import panels_of
from racereferee.domain.scoring.models import Anchor
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.shipped_modes import CIRCUIT, MODES, signature
from scripts.golden.pins import FOLDER, pinned_hashes
from scripts.mode_table import PAGE, with_fresh_table
from tests.support.docs import files


def test_there_are_25_modes_that_use_all_12_scoring_models():
    assert len(MODES) == 25
    assert len({mode.scoring for mode in MODES.values()}) == len(Scoring) == 12


def test_signature_is_pinned_and_follows_any_setting():
    assert signature() == "eaa43821"
    retuned = attrs.evolve(CIRCUIT, ruleset=attrs.evolve(CIRCUIT.ruleset, dial=77))
    assert signature([retuned]) != signature([CIRCUIT])


@pytest.mark.parametrize(
    ("name", "dial"),
    {
        "Circuit": 78,
        "Outrun": 25,
        "CustomRoom": 25,
        "Pursuit.Evade": 20,
        "CopsVsRacers": 78,
        "Combat.Blur": 20,
        "DeathRace": 20,
        "CanyonDuel": 45,
    }.items(),
)
def test_dial(name, dial):
    assert MODES[f"Race.{name}"].ruleset.dial == dial


@pytest.mark.parametrize(
    ("name", "extra"),
    {
        "Circuit": [],
        "Drift": ["DriftMeter"],
        "VehicleSoccer": ["GoalScoreboard"],
        "VehicleStunt": ["StuntMeter"],
        "CrashBreaker": ["CrashDamage"],
        "TimeTrial": ["SectorSplits"],
        "SpeedTrap": ["SectorSplits"],
        "CopsVsRacers": ["PursuitHeat"],
        "Combat.Blur": ["PowerUpInventory", "VehicleDamage"],
        "PowerPlay": ["PowerPlayPrompt"],
    }.items(),
)
def test_panels(name, extra):
    panels = panels_of(MODES[f"Race.{name}"])
    assert [p.name for p in panels] == ["Timer", "PositionTower", "ObjectiveTracker", *extra]
    assert (panels[0].anchor, panels[0].priority) == (Anchor.TOP_CENTRE, 120)


def test_only_death_race_says_killed():
    assert [mode.id for mode in MODES.values() if "kill" in mode.summary] == ["Race.DeathRace"]


def test_the_docs_table_is_the_catalogue():
    page = PAGE.read_text("utf-8")
    assert with_fresh_table(page) == page


def test_results_show_the_modes_own_columns_and_explain_the_score(cli):
    cli("run", "--mode", "race.drift", "--id", "slide", "--laps", 1, "--bots", 1)
    table = cli("results", "slide").out
    assert "Best chain" in table
    assert re.search(r"from \d+ chains? \(", table)


def test_the_documented_users_mode_runs_and_verifies_without_its_file(cli, tmp_path):
    Path("wet.toml").write_text(files("guides/authoring.md")["wet-bikes.toml"])
    assert cli("run", "--mode", "wet.toml", "--id", "wet", "-o", "wet.race").status == 0
    rows = cli("results", "wet", "--json").json["rows"]
    assert [row["status"] for row in rows] == ["finished"] + ["retired"] * 3
    for file in tmp_path.iterdir():
        if file.name != "wet.race":
            file.unlink()
    assert cli("verify", "wet.race", "--json").json["verdict"] == "verified"


def test_a_tournament_verifies_from_its_file_alone_and_refuses_a_taken_heat_id(cli):
    arguments = ["run", "--mode", "RaceDayTournament", "--bots", 2, "--laps", 1]
    assert cli(*arguments, "--id", "cup", "-o", "cup.race").status == 0
    assert cli("verify", "cup.race", "--store", "absent.db").status == 0
    cli("run", "--id", "next-heat-2", "--bots", 1, "--laps", 1)
    refused = cli(*arguments, "--id", "next")
    assert (refused.status, "next-heat-2" in refused.err) == (2, True)
    assert len(cli("races", "--json").json) == 4


def test_golden_races_cover_every_scoring_model_and_each_scores(tmp_path):
    referee, covered = Referee(tmp_path / "golden.db"), set()
    for name in pinned_hashes():
        referee.import_file(FOLDER / name, race := name.removesuffix(".race"))
        scoring = referee.events(race)[0]["mode"]["scoring"]
        winner = referee.results(race).rows[0]
        if winner.score or (winner.score is None and winner.position):
            covered.add(scoring)
    assert covered == set(Scoring)
