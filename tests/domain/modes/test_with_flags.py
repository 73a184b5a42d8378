"""Modes with a track, a number of laps or a driver of the user's choosing."""

import pytest

from racereferee.catalogue.lookup import find_mode, find_track
from racereferee.domain.modes.scenery import with_scenery
from racereferee.domain.validation import require_valid
from tests.support.games import Played, parked, variant

NEEDS = {
    "SpeedTrap": "speed_traps_m",
    "DeathRace": "pickups",
    "PowerPlay": "hazards",
    "VehicleStunt": "ramps",
}


@pytest.mark.parametrize(("mode", "feature"), NEEDS.items())
def test_a_real_circuit_gets_what_the_mode_needs_and_nothing_else(mode, feature, shared_data):
    track, notes = with_scenery(find_track(shared_data / "tracks" / "Monza.csv"), find_mode(mode))
    require_valid(track, "the track")
    assert [name for name in NEEDS.values() if getattr(track, name)] == [feature]
    assert (len(getattr(track, feature)), len(notes)) == (4, 1)


@pytest.mark.parametrize("name", [*NEEDS, "Drag.QuarterMile"])
def test_a_track_that_has_its_own_is_left_alone(name):
    track = find_track((mode := find_mode(name)).default_track)
    assert with_scenery(track, mode) == (track, [])


def test_speed_traps_score_on_a_track_that_came_with_none(cli):
    flags = ("--mode", "SpeedTrap", "--track", "four-gates", "--laps", 1, "--bots", 1)
    assert "has no speed traps" in cli("run", *flags, "-o", "traps.race").err
    assert cli("results", "race-1", "--json").json["rows"][0]["details"]["traps"] == 4
    assert cli("verify", "traps.race").status == 0


def test_a_drag_race_on_a_circuit_is_a_quarter_mile_of_its_straight(shared_data):
    monza = find_track(shared_data / "tracks" / "Monza.csv")
    strip, _ = with_scenery(monza, find_mode("Drag.QuarterMile"))
    start, *_, end = strip.points
    assert not strip.closed
    assert strip.length_m == pytest.approx(402.336, abs=0.01)
    assert abs(complex(end.x_m - start.x_m, end.y_m - start.y_m)) > 402


@pytest.mark.parametrize("mode", ["Drag.QuarterMile", "Pursuit.Evade", "VehicleSoccer"])
def test_laps_that_a_mode_cannot_use_get_a_warning_and_change_nothing(mode, cli):
    asked = cli("run", "--mode", mode, "--bots", 2, "--laps", 2, "--json").json
    usual = cli("run", "--mode", mode, "--bots", 2, "--json").json
    assert "laps was not used" in asked["warnings"][0]
    assert (usual["final_hash"], usual["warnings"]) == (asked["final_hash"], [])


def test_a_lone_driver_gets_the_opponent_that_a_duel_needs(tmp_path):
    played = Played(tmp_path, variant("Outrun", time_limit_s=20), drivers={"Me": parked})
    assert [row.driver for row in played.rows] == ["Bot 1", "Me"]
