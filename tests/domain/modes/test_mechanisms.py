"""The rules of the games that a default run does not reach."""

import attrs
import numpy as np
import pytest

from racereferee import Inputs
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.observations import Feat, Seen
from racereferee.domain.setup import games
from racereferee.domain.setup.race_setup import Entry, RaceSetup
from racereferee.domain.setup.ruleset import Start
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Gate, Hazard, Pickup, Ramp, Signal, TrackKind
from racereferee.physics.v1.kernels.game_fields import Item
from racereferee.physics.v1.simulation import Simulation
from tests.support.games import Played, cruising, parked, pressing, straight, variant


def test_running_a_red_signal_costs_the_win(tmp_path):
    def law_abiding(view, go=cruising(20)):  # noqa: B008
        stopping = view.game.red_signal_ahead_m is not None and view.game.red_signal_ahead_m < 40
        return Inputs(brake=1) if stopping else go(view)

    road = straight(300, signals=(Signal(at_m=100.0, green_s=3.0, red_s=5.0),))
    drivers = {"Runner": cruising(20), "Waiter": law_abiding}
    played = Played(tmp_path, variant("Sprint", start=Start.ABREAST), track=road, drivers=drivers)
    assert played.of_type("CarFinished")[0]["driver"] == "Runner"
    assert [(row.driver, row.penalty_ms) for row in played.rows] == [
        ("Waiter", 0),
        ("Runner", 5000),
    ]


def test_a_racer_held_still_by_the_police_is_busted(tmp_path):
    played = Played(tmp_path, "Pursuit.Evade", drivers=[parked], bots=1)
    assert played.retirements("busted") == ["parked"]
    assert [row.details["outcome"] for row in played.rows][-1] == "busted"


def test_cars_in_a_time_trial_pass_through_each_other(tmp_path):
    drivers = {"Slow": cruising(10), "Quick": cruising(30, after_s=3)}
    played = Played(tmp_path, "TimeTrial", track=straight(200), drivers=drivers)
    assert played.rows[0].driver == "Quick"
    assert not played.of_type("IncidentNoted")


def missing_the_second_gate(respawns):
    views, straight_on = [], cruising(20)

    def drive(view):
        views.append(view)
        respawned = any(one.along_m > 230 for one in views[:-1]) and respawns
        if not respawned and view.along_m > 120:
            return Inputs(
                steer=0.15 * (view.offset_m < 3)
                - 3 * view.heading_error_rad * (view.offset_m >= 3),
                throttle=0.1,
                recovery=respawns and view.along_m > 230,
            )
        return straight_on(view)

    return drive, views


CHECKPOINTS = straight(
    300, 14, gates=(Gate(at_m=100.0, half_width_m=2.0), Gate(at_m=200.0, half_width_m=2.0))
)


def test_respawn_goes_back_to_the_last_checkpoint_and_the_time_still_counts(tmp_path):
    driver, views = missing_the_second_gate(respawns=True)
    played = Played(tmp_path, "TrackmaniaTimeTrial", track=CHECKPOINTS, drivers=[driver])
    respawn_frame = played.of_type("CarRecovered")[0]["frame"]
    assert views[respawn_frame + 1].along_m == pytest.approx(100, abs=3)
    assert played.rows[0].position == 1


def test_a_run_that_misses_a_checkpoint_has_no_time(tmp_path):
    driver, _ = missing_the_second_gate(respawns=False)
    played = Played(tmp_path, "TrackmaniaTimeTrial", track=CHECKPOINTS, drivers=[driver])
    assert (played.rows[0].position, played.rows[0].laps) == (None, 0)


def test_touching_a_wall_loses_a_drift_chain(tmp_path):
    def into_the_wall(view):
        return Inputs(steer=1.0 * (view.time_s > 5), throttle=1.0 * (0 <= view.time_s < 6.5))

    floor = straight(700, 12, TrackKind.ARENA, run_off_m=0.0)
    mode = variant("Drift", duration_s=8, start=Start.ABREAST, cosmetic_damage=True)
    played = Played(tmp_path, mode, track=floor, drivers=[into_the_wall])
    lost = played.feats("chain_lost")[0]
    assert lost["points"] > 0
    assert lost["frame"] == played.of_type("IncidentNoted")[0]["frame"]


def test_landing_sideways_loses_a_combo(tmp_path):
    def twisting(view, level=cruising(30)):  # noqa: B008
        return Inputs(steer=0.25) if view.game.airborne else level(view)

    road = straight(300, 40, ramps=(Ramp(from_m=150.0, to_m=180.0, height_m=3.0),))
    played = Played(tmp_path, "VehicleStunt", track=road, drivers=[twisting])
    assert (played.rows[0].score, played.rows[0].details["lost"]) == (0, 1)


def armed_with(power_up, tmp_path, drivers, **combat):
    mode = variant(
        "Combat.Blur",
        {"combat": games.Combat(power_ups=(power_up,), **combat)},
        start=Start.ABREAST,
    )
    road = straight(400, 6, pickups=(Pickup(from_m=150.0, to_m=155.0),))
    return Played(tmp_path, mode, track=road, drivers=drivers)


def eager(speed_mps):
    return pressing(cruising(speed_mps), lambda view: view.game.power_up is not None)


def test_a_shockwave_hits_the_car_alongside(tmp_path):
    played = armed_with(games.PowerUp.SHOCKWAVE, tmp_path, {"A": cruising(20), "B": eager(20)})
    assert played.scores == [("B", 10), ("A", 0)]


def test_a_boost_gets_there_first(tmp_path):
    played = armed_with(games.PowerUp.BOOST, tmp_path, {"A": cruising(90), "B": eager(90)})
    assert played.rows[0].driver == "B"
    assert played.rows[0].total_ms < played.rows[1].total_ms - 50


@pytest.mark.parametrize(
    ("defence", "hits", "totaled"), [("shield", 0, 0), ("repair", 1, 0), (None, 1, 1)]
)
def test_a_shield_stops_a_hit_and_a_repair_undoes_one(defence, hits, totaled):

    entries = tuple(Entry(name=name, number=1, vehicle=VEHICLES["street"]) for name in "AB")
    road = straight(200, 2, pickups=(Pickup(from_m=100.0, to_m=105.0),))
    simulation = Simulation(RaceSetup(mode=variant("Combat.Blur"), track=road, entries=entries))
    simulation.advance(np.zeros((200, 2, 4), np.uint8))
    victim, gunner = simulation.cars
    victim.fill(damage_points=70, item=Item[defence.upper()] if defence else 0, charges=1)
    gunner.fill(item=Item.BOLT, charges=1)
    action = np.frombuffer(Inputs(action=True).packed() * 2, np.uint8).reshape(1, 2, 4)
    feats = [o.detail for o in simulation.advance(action).observations if o.kind is Seen.FEAT]
    assert (feats.count(Feat.HIT), feats.count(Feat.WRECKED)) == (hits, totaled)


def test_a_power_play_earned_in_the_slipstream_takes_the_lead(tmp_path):
    mode = variant("PowerPlay", {"power_plays": games.PowerPlays(charge_s=3.0)})
    road = straight(330, 2, hazards=(Hazard(from_m=250.0, to_m=270.0),))
    follower = pressing(cruising(25), lambda view: view.along_m > 225)
    played = Played(
        tmp_path, mode, track=road, drivers={"Leader": cruising(25), "Follower": follower}
    )
    assert [(row.driver, row.details["wrecks"]) for row in played.rows] == [
        ("Follower", 0),
        ("Leader", 1),
    ]


@pytest.mark.parametrize(
    ("mode", "track", "needs"),
    [
        ("VehicleSoccer", "four-gates", "an arena"),
        ("Circuit", "pitch", "a road"),
        ("Knockout", "canyon", "a circuit"),
        ("SpeedTrap", straight(100.0), "speed traps"),
        ("DeathRace", straight(100.0), "pickups"),
        ("PowerPlay", straight(100.0), "hazards"),
        ("VehicleStunt", straight(100.0), "ramps"),
    ],
)
def test_a_track_without_what_the_mode_needs_is_refused(mode, track, needs, tmp_path):
    with pytest.raises(BadInputError, match=f"needs .*{needs}"):
        Played(tmp_path, mode, track=track)


def test_a_ninth_player_is_refused_at_soccer(tmp_path):
    with pytest.raises(RefusedError, match="at most 8 drivers"):
        Played(tmp_path, "VehicleSoccer", bots=9)


def test_a_scoring_model_without_its_mechanism_is_refused(tmp_path):
    with pytest.raises(BadInputError, match="DriftScore needs a"):
        Played(tmp_path, attrs.evolve(variant("Drift", {"drifting": None})))
