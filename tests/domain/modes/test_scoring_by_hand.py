"""Each scoring model on scripted inputs, against a result worked out apart from the step."""

import math

import attrs
import pytest

from racereferee import Inputs
from racereferee.domain.observations import Feat
from racereferee.domain.race import events
from racereferee.domain.race.state import Car, Status
from racereferee.domain.rules import RULES
from racereferee.domain.scoring.classification import classify
from racereferee.domain.setup import games
from racereferee.domain.setup.mode import Scoring
from racereferee.domain.setup.ruleset import Ruleset, Start
from racereferee.domain.setup.track import Pickup, Ramp, TrackKind
from racereferee.replay.racefile.tampering import with_events
from racereferee.replay.verify.verifier import verify
from tests.support.games import Played, bounded, cruising, parked, pressing, straight, variant


def finish_order(folder):
    mode = variant("Circuit", start=Start.ABREAST)
    drivers = {"Late": cruising(30, after_s=2), "Prompt": cruising(30)}
    played = Played(folder, mode, track=straight(), drivers=drivers)
    assert [row.driver for row in played.rows] == ["Prompt", "Late"]
    assert played.rows[1].gap_ms == pytest.approx(2000, abs=10)
    return played


def dragging(reaction_frames, throttle_before=0.53):
    """0.53 of the way from idle to the redline is the street car's peak torque."""

    def drive(view):
        if view.frame < 180 + reaction_frames:
            return Inputs(throttle=throttle_before, clutch=True)
        return Inputs(throttle=1, shift_up=view.shift_light and view.frame % 2 == 0)

    return drive


def best_elapsed_time(folder):
    drivers = {
        "Early": dragging(-30),
        "Idling": dragging(12, throttle_before=0),
        "Slow": dragging(30),
        "Sharp": dragging(12),
    }
    played = Played(folder, "Drag.QuarterMile", drivers=drivers)
    seen = [
        (r.driver, r.position, r.details["reaction_ms"], r.details["launch"]) for r in played.rows
    ]
    assert seen[:3] == [
        ("Sharp", 1, 200, "perfect"),
        ("Slow", 2, 500, "perfect"),
        ("Idling", 3, 200, "bogged"),
    ]
    assert played.rows[1].gap_ms == pytest.approx(300, abs=25)
    assert (played.rows[3].position, played.rows[3].why) == (None, "red-light foul")
    return played


def drift_score(folder):
    views = []

    def drifter(view):
        views.append(view)
        turning = 5 < view.time_s < 7.5
        return Inputs(
            steer=1.0 * turning,
            throttle=1.0 * (0 <= view.time_s < 7.5),
            brake=0.3 * (view.time_s > 7.5),
        )

    floor = straight(700, 200, TrackKind.ARENA)
    played = Played(folder, variant("Drift", duration_s=14), track=floor, drivers=[drifter])
    sliding = [
        (
            math.degrees(math.atan2(abs(v.sideways_mps), v.speed_mps)),
            math.hypot(v.sideways_mps, v.speed_mps),
        )
        for v in views
    ]
    by_hand = sum(angle * speed / 60 for angle, speed in sliding if angle >= 12 and speed >= 8)
    assert by_hand > 500
    assert played.rows[0].score == pytest.approx(by_hand, rel=0.005)
    return played


def eliminator_survival(folder):
    mode = variant("Eliminator", {"elimination": games.Elimination(every_s=4)}, contact=False)
    drivers = {"Parked": parked, "Slow": cruising(5), "Quick": cruising(14)}
    played = Played(folder, mode, drivers=drivers)
    # The survivor is flagged in the frame after the last elimination.
    assert played.scores == [("Quick", 8016), ("Slow", 8000), ("Parked", 4000)]
    return played


def speed_trap_aggregate(folder):
    road = straight(speed_traps_m=(200.0, 300.0))
    drivers = {"Seventy-two": cruising(20), "Ninety": cruising(25)}
    played = Played(folder, "SpeedTrap", track=road, drivers=drivers)
    assert played.scores == [("Ninety", 90 + 90), ("Seventy-two", 72 + 72)]
    assert played.rows[0].why == "180 from 2 traps (90 each)"
    return played


def canyon_lead_distance(folder):
    drivers = {"Parked": parked, "Away": cruising(20)}
    played = Played(folder, "Outrun", track=straight(), drivers=drivers)
    assert played.scores == [("Away", 120), ("Parked", -120)]
    return played


def tournament_points(folder):
    drivers = {"Third": cruising(12), "First": cruising(30), "Second": cruising(20)}
    mode = variant("RaceDayTournament", start=Start.ABREAST)
    played = Played(folder, mode, track=straight(100), drivers=drivers)
    assert played.scores == [("First", 3 * 25), ("Second", 3 * 18), ("Third", 3 * 15)]
    return played


def pursuit_escape(folder):
    mode = variant("CopsVsRacers", {"pursuit": games.Pursuit(heat_every_s=5.0)})
    drivers = {"Runner": cruising(30), "Far cop": parked, "Sitter": parked, "Cop": parked}
    played = Played(folder, mode, drivers=drivers)
    # Each racer is in sight for between 5 and 10 s, and so gains one level of heat.
    scores = dict(played.scores)
    assert (scores["Runner"], scores["Sitter"]) == (1000 + 100, 100)
    assert scores["Cop"] + scores["Far cop"] == 1000
    assert [row.details["team"] for row in played.rows] == ["Racers", "Racers", "Cops", "Cops"]
    return played


def combat_takedown(folder):
    guns = games.Combat(power_ups=(games.PowerUp.BOLT,), charges=3, hit_damage=40.0)
    mode = variant("DeathRace", {"combat": guns})
    road = straight(200, 2.0, pickups=(Pickup(from_m=5.0, to_m=10.0),))
    gunner = pressing(cruising(15), lambda view: view.game.charges > 0)
    drivers = {"Target": cruising(15), "Gunner": gunner}
    played = Played(folder, mode, track=road, vehicle="street", drivers=drivers)
    assert played.scores == [("Gunner", 3 * 10 + 100), ("Target", 0)]
    assert played.retirements("totaled") == ["Target"]
    return played


def goal_score(folder):
    def striker(view):
        ball = view.game.ball
        return Inputs(steer=bounded(3 * ball.right_m / max(ball.ahead_m, 1), -1), throttle=0.6)

    mode = variant("VehicleSoccer", {"ball": games.Ball(goal_width_m=200.0, winning_goals=2)})
    played = Played(folder, mode, drivers={"Striker": striker, "Keeper": parked})
    assert played.scores == [("Striker", 2), ("Keeper", 0)]
    assert played.rows[0].why == "Blue 2-0; 2 goals, 0 own goals"
    return played


def stunt_combo_score(folder):
    ramps = tuple(Ramp(from_m=at_m, to_m=at_m + 30, height_m=3.0) for at_m in (150.0, 300.0))
    played = Played(
        folder, "VehicleStunt", track=straight(450, ramps=ramps), drivers=[cruising(30)]
    )
    # Off a 1 in 10 ramp at 30 m/s it climbs at 3 m/s, and then has 3 m more to fall.
    air_s = (3 + math.sqrt(3 * 3 + 2 * 9.81 * 3)) / 9.81
    two_jumps, two_links = 2 * 100 * air_s, 2
    assert played.rows[0].score == pytest.approx(two_jumps * two_links, rel=0.08)
    assert played.rows[0].details["combos"] == 1
    return played


def crash_damage_score(folder):
    traffic = games.Traffic(cars=1, speed_kmh=5.0)
    mode = variant("CrashBreaker", {"traffic": traffic, "damage_scale": 10.0})
    played = Played(folder, mode, track=straight(400, 1.6), drivers=[cruising(30)])
    totaled_points, points_each = 100, 100
    assert played.rows[0].score == totaled_points * points_each
    return played


GAMES = {
    Scoring.FINISH_ORDER: finish_order,
    Scoring.BEST_ELAPSED_TIME: best_elapsed_time,
    Scoring.DRIFT_SCORE: drift_score,
    Scoring.ELIMINATOR_SURVIVAL: eliminator_survival,
    Scoring.SPEED_TRAP_AGGREGATE: speed_trap_aggregate,
    Scoring.CANYON_LEAD_DISTANCE: canyon_lead_distance,
    Scoring.TOURNAMENT_POINTS: tournament_points,
    Scoring.PURSUIT_ESCAPE: pursuit_escape,
    Scoring.COMBAT_TAKEDOWN: combat_takedown,
    Scoring.GOAL_SCORE: goal_score,
    Scoring.STUNT_COMBO_SCORE: stunt_combo_score,
    Scoring.CRASH_DAMAGE_SCORE: crash_damage_score,
}


def inflated(event, scoring):
    """The event with what it adds to a score under this model changed."""
    match scoring, event:
        case Scoring.FINISH_ORDER | Scoring.BEST_ELAPSED_TIME, events.LapCompleted():
            return attrs.evolve(event, lap_ms=event.lap_ms - 1, elapsed_ms=event.elapsed_ms - 1)
        case Scoring.ELIMINATOR_SURVIVAL, events.CarRetired():
            return attrs.evolve(event, frame=event.frame + 1)
        case Scoring.SPEED_TRAP_AGGREGATE, events.SpeedTrapPassed():
            return attrs.evolve(event, speed_mmps=event.speed_mmps + 1000)
        case Scoring.TOURNAMENT_POINTS, events.HeatCounted():
            return attrs.evolve(event, places=event.places[::-1])
        case Scoring.GOAL_SCORE, events.FeatDone():
            return attrs.evolve(event, feat=Feat.OWN_GOAL)
        case _, events.FeatDone() if scoring is not Scoring.BEST_ELAPSED_TIME:
            return attrs.evolve(event, points=event.points + 1)
    return event


@pytest.mark.parametrize("scoring", Scoring)
def test_score_is_as_worked_out_and_cannot_be_forged(scoring, tmp_path):
    played = GAMES[scoring](tmp_path)
    assert played.of_type("RaceRegistered")[0]["mode"]["scoring"] == scoring
    assert verify(lambda: played.log).verdict == "verified"
    forged = with_events(played.log, lambda recorded: [inflated(e, scoring) for e in recorded])
    assert verify(lambda: forged).verdict == "mismatch"


def finished(driver, **fields):
    return Car(driver, 1, status=Status.FINISHED, **fields)


def test_in_a_circuit_184000_ms_beats_186000_ms():
    cars = [
        finished(name, laps=(events.LapCompleted(0, 0, 1, time_ms, time_ms),))
        for name, time_ms in (("Slower", 186_000), ("Quicker", 184_000))
    ]
    rows = classify(cars, Scoring.FINISH_ORDER, Ruleset(), RULES[1])
    assert [(row.driver, row.position) for row in rows] == [("Quicker", 1), ("Slower", 2)]


def chains(*points):
    return tuple((Feat.DRIFT_CHAIN, one) for one in points)


def test_in_a_drift_120000_beats_101000():
    cars = [finished("Less", feats=chains(101_000)), finished("More", feats=chains(70_000, 50_000))]
    rows = classify(cars, Scoring.DRIFT_SCORE, Ruleset(), RULES[1])
    assert [(row.driver, row.score) for row in rows] == [("More", 120_000), ("Less", 101_000)]
    assert rows[0].why == "120,000 from 2 chains (70,000 + 50,000)"


def test_equal_drift_scores_go_to_the_best_chain_and_then_share_the_place():
    cars = [finished(n, feats=chains(*p)) for n, p in (("A", (5, 5)), ("B", (9, 1)), ("C", (5, 5)))]
    rows = classify(cars, Scoring.DRIFT_SCORE, Ruleset(), RULES[1])
    assert [(row.driver, row.position) for row in rows] == [("B", 1), ("A", 2), ("C", 2)]
