"""Every shipped mode, played by bots with no option given, is decided by its own mechanism."""

import attrs
import numpy as np
import pytest

from racereferee.cli.reports import print_results
from racereferee.domain.errors import RefusedError
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.race_setup import Difficulty, Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import MODES
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.physics.bots.field import Bots
from racereferee.physics.v1.simulation import Simulation
from tests.support.games import Played

TIMED = (Scoring.FINISH_ORDER, Scoring.BEST_ELAPSED_TIME)


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    played = {}

    def run(name):
        mode = MODES[name if name in MODES else f"Race.{name}"]
        if mode.id not in played:
            folder = tmp_path_factory.mktemp("mode")
            played[mode.id] = Played(folder, mode.id, online=mode.requires_online)
        return played[mode.id]

    return run


@pytest.mark.parametrize("mode_id", MODES)
def test_default_run_verifies_and_has_a_winner(mode_id, default_run):
    played = default_run(mode_id)
    assert played.referee.verify(played.race).verdict == "verified"
    assert played.rows[0].position == 1
    assert not played.retirements("out_of_time") + played.retirements("stalled")
    scores = [row.score for row in played.rows]
    assert scores == [None] * len(scores) if MODES[mode_id].scoring in TIMED else any(scores)


def setup_of(mode, seed):
    vehicle = VEHICLES[mode.default_vehicle]
    entries = tuple(
        Entry(name=str(car), number=car, vehicle=vehicle) for car in range(mode.default_drivers)
    )
    return RaceSetup(mode=mode, track=shipped_track(mode.default_track), entries=entries, seed=seed)


@pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
def test_mode_ends_within_ten_minutes_with_bots_idlers_or_random_inputs(mode):
    for seed, level in enumerate(Difficulty):
        simulation = Simulation(setup_of(mode, seed))
        Bots(simulation, [level] * mode.default_drivers).race(36_000)
        assert simulation.over, seed
    shape = (1200, mode.default_drivers, 4)
    mashing = np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8).repeat(30, axis=0)
    for inputs in (np.zeros_like(mashing), mashing):
        limited = attrs.evolve(mode, ruleset=attrs.evolve(mode.ruleset, time_limit_s=500))
        simulation = Simulation(setup_of(limited if inputs.any() else mode, 9))
        simulation.advance(inputs)
        assert simulation.over
        assert np.isfinite(simulation.memory).all()


def test_custom_room_refuses_an_offline_start(tmp_path):
    with pytest.raises(RefusedError, match="requires online racing services"):
        Played(tmp_path, "Race.CustomRoom")
    assert not (tmp_path / "referee.db").exists()


@pytest.mark.parametrize("name", ["Circuit", "CustomRoom", "Bike.Street", "PodRacer.AntiGrav"])
def test_first_to_finish_the_laps_wins(name, default_run):
    played = default_run(name)
    finishers = sorted(played.of_type("CarFinished"), key=lambda event: event["elapsed_ms"])
    assert [row.driver for row in played.rows] == [event["driver"] for event in finishers]
    assert played.rows[0].laps == 3


@pytest.mark.parametrize("name", ["TimeTrial", "TrackmaniaTimeTrial", "Rally.Stage"])
def test_best_lap_wins(name, default_run):
    played = default_run(name)
    assert played.rows[0].best_lap_ms == min(e["lap_ms"] for e in played.of_type("LapCompleted"))


def test_rally_cars_start_ten_seconds_apart_and_are_timed_from_their_own_start(default_run):
    played = default_run("Rally.Stage")
    for event in played.of_type("CarFinished"):
        started_frame = event["frame"] - event["elapsed_ms"] * 60 / 1000
        assert started_frame == pytest.approx(180 + 600 * event["car"], abs=1)
    assert played.rows[0].driver != played.of_type("CarFinished")[0]["driver"]


def test_drag_bots_launch_and_shift_on_the_light(default_run):
    for row in default_run("Drag.QuarterMile").rows:
        assert (row.details["launch"], row.details["perfect_shifts"] > 1) == ("perfect", True)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("Drift", ["drift_chain"]),
        ("VehicleStunt", ["stunt_combo"]),
        ("CrashBreaker", ["crash_damage"]),
        ("Outrun", ["lead"]),
        ("CanyonDuel", ["lead"]),
        ("Combat.Blur", ["hit", "takedown"]),
        ("DeathRace", ["hit", "takedown"]),
        ("Pursuit.Evade", ["heat", "escape"]),
    ],
)
def test_score_is_the_sum_of_the_modes_own_feats_and_sets_the_order(name, kinds, default_run):
    played = default_run(name)
    assert all(played.feats(kind) for kind in kinds)
    feats = [feat for kind in kinds for feat in played.feats(kind)]
    sums = [sum(f["points"] for f in feats if f["driver"] == row.driver) for row in played.rows]
    assert [row.score for row in played.rows] == sums == sorted(sums, reverse=True)


def test_speed_traps_are_added_up(default_run):
    played = default_run("SpeedTrap")
    winner = played.rows[0]
    speeds = [
        e["speed_mmps"] for e in played.of_type("SpeedTrapPassed") if e["driver"] == winner.driver
    ]
    assert len(speeds) == 8
    assert winner.score == sum(round(speed * 0.0036) for speed in speeds)
    assert winner.score == max(row.score for row in played.rows)


@pytest.mark.parametrize("name", ["Eliminator", "Knockout"])
def test_cars_are_classified_in_the_reverse_of_the_order_they_went_out(name, default_run):
    played = default_run(name)
    assert [row.driver for row in played.rows[1:]] == played.retirements("eliminated")[::-1]


def test_knockout_takes_one_car_on_each_lap(default_run):
    assert [event["lap"] for event in default_run("Knockout").of_type("CarRetired")] == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_each_duellist_leads_one_run(default_run):
    assert [feat["driver"] for feat in default_run("CanyonDuel").feats("lead")] == [
        "Bot 1",
        "Bot 2",
    ]


def test_the_side_with_more_pursuit_points_is_classified_first(default_run):
    rows = default_run("CopsVsRacers").rows
    assert len({row.details["team"] for row in rows[:3]}) == 1
    assert sum(row.score for row in rows[:3]) > sum(row.score for row in rows[3:])


def test_blur_wrecks_come_back_and_death_race_wrecks_do_not(default_run):
    blur, death_race = default_run("Combat.Blur"), default_run("DeathRace")
    assert blur.feats("rejoined")
    assert not blur.retirements("totaled")
    assert len(death_race.retirements("totaled")) == len(death_race.feats("wrecked")) > 0


def test_power_plays_wreck_rivals_and_never_the_one_who_set_them_off(default_run):
    played = default_run("PowerPlay")
    triggers = {feat["driver"] for feat in played.feats("power_play")}
    assert played.feats("takedown")
    for takedown in played.feats("takedown"):
        assert takedown["driver"] in triggers
        assert takedown["driver"] != takedown["other_driver"]


def test_a_fight_with_no_outside_game_times_out_and_the_car_retires(default_run):
    played = default_run("Crossover.GetOutAndFight")
    fighter = played.feats("fight_begun")[0]
    retired = next(e for e in played.of_type("CarRetired") if e["driver"] == fighter["driver"])
    assert (retired["reason"], retired["frame"] - fighter["frame"]) == ("fight_timed_out", 20 * 60)
    assert played.rows[-1].status == "retired"


def test_goals_decide_soccer(default_run):
    played = default_run("VehicleSoccer")
    winner, loser = played.rows[0], played.rows[-1]
    assert winner.score > loser.score
    assert winner.score + loser.score == len(played.feats("goal") + played.feats("own_goal"))


def test_tournament_has_a_log_for_each_race_and_ranks_by_their_points(default_run):
    played = default_run("RaceDayTournament")
    heats = [f"{played.race}-heat-{heat}" for heat in (1, 2)]
    assert {race["id"] for race in played.referee.races()} == {played.race, *heats}
    table = (25, 18, 15, 12, 10, 8, 6, 4)
    for row in played.rows:
        places = [
            next(r.position for r in played.referee.results(heat).rows if r.driver == row.driver)
            for heat in heats
        ]
        assert row.score == sum(table[place - 1] for place in (*places, row.details["final"]))
    assert played.scores == sorted(played.scores, key=lambda pair: -pair[1])


@pytest.mark.parametrize(("name", "shown"), [("Circuit", True), ("VehicleSoccer", False)])
def test_the_results_have_a_laps_column_only_where_there_are_laps(name, shown, default_run, capsys):
    played = default_run(name)
    print_results(played.referee.results(played.race))
    assert ("Laps" in capsys.readouterr().out) is shown
