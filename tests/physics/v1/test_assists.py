"""Each assist, through the real step, against the same scene with none."""

import attrs
import pytest

from racereferee.domain.inputs import Inputs
from racereferee.domain.observations import Seen
from racereferee.domain.setup.handling import NO_ASSISTS, RANKED_ASSIST_CAPS, Assists
from racereferee.domain.setup.ruleset import Ranking, Sky, Weather
from racereferee.physics.v1.kernels.car import NEUTRAL, REVERSE
from racereferee.physics.v1.kernels.controls import corner_traction_scale
from tests.support.scenes import (
    FLAT_OUT,
    FOUR_GATES,
    Scene,
    only,
    ring,
    slip_deg,
    speed,
    stopping_distance_m,
)

RAIN = Weather(sky=Sky.RAIN, intensity=1.0)
ASSISTS = list(attrs.fields_dict(Assists))
ALL_ON = Assists(**dict.fromkeys(ASSISTS, 1.0))


def without_and_with(assist, **scene):
    return [Scene(dial=100, assists=only(**{assist: on}), **scene) for on in (0.0, 1.0)]


def test_abs_stops_shorter_on_a_wet_road():
    locked_m, assisted_m = map(stopping_distance_m, without_and_with("abs", weather=RAIN))
    assert assisted_m < 0.9 * locked_m


def test_traction_control_launches_faster_on_snow():
    scenes = without_and_with("traction_control", weather=Weather(sky=Sky.SNOW))
    spinning, assisted = (speed(scene.drive(2, FLAT_OUT).car) for scene in scenes)
    assert assisted > 1.1 * spinning


@pytest.mark.parametrize("assist", ["stability_control", "anti_spin", "auto_counter_steer"])
def test_a_stabilising_assist_lessens_a_slide(assist):
    loose, assisted = (
        max(scene.put(500, 30, sideways_mps=-8, yaw_rate_rps=2.0).trace(1.5, slip_deg))
        for scene in without_and_with(assist)
    )
    assert assisted < 0.85 * loose


def test_steering_assist_follows_a_bend_with_hands_off():
    alone, assisted = (
        scene.put(100, 25).drive(4, Inputs(throttle=0.2))
        for scene in without_and_with("steering_assist", track=ring(150))
    )
    assert alone.seen(Seen.TRACK_LIMITS)
    assert not assisted.seen(Seen.TRACK_LIMITS)


def test_auto_brake_slows_for_a_corner_and_not_on_a_straight():
    alone, assisted = without_and_with("auto_brake", track=FOUR_GATES)
    for scene in (alone, assisted):
        scene.put(20, 30).drive(0.5, FLAT_OUT)
    assert speed(assisted.car) == speed(alone.car)
    for scene in (alone, assisted):
        scene.until(lambda car=scene.car: car.along_m > 172, FLAT_OUT)
    assert speed(assisted.car) < 25 < 45 < speed(alone.car)


def test_brake_assist_stops_shorter_on_a_timid_pedal():
    alone_m, assisted_m = (
        stopping_distance_m(scene, inputs=Inputs(brake=0.3))
        for scene in without_and_with("brake_assist")
    )
    assert assisted_m < 0.8 * alone_m


@pytest.mark.parametrize(
    ("assist", "advice"),
    [("racing_line", "racing_line_offset_m"), ("cornering_suggestion", "suggested_brake")],
)
def test_advice_is_shown_and_never_touches_the_state(assist, advice):
    off, on = without_and_with(assist, track=FOUR_GATES)
    for scene in (off, on):
        scene.put(130, 45).step(1, FLAT_OUT)
    assert getattr(off.view(0), advice) is None
    assert getattr(on.view(0), advice) > 0.9  # Hard on the brakes, from the outside of the bend.
    assert off.drive(1, FLAT_OUT).frame_hash == on.drive(1, FLAT_OUT).frame_hash


def _lively_hash(ranking, assists):
    scene = Scene(track=FOUR_GATES, ranking=ranking, entry={"assists": assists}, dial=100)
    scene.drive(1, FLAT_OUT).put(120, 35).drive(0.5, Inputs(steer=-0.3, brake=0.3))
    scene.drive(0.3, Inputs(brake=1.0)).put(450, 30, sideways_mps=-12, yaw_rate_rps=2.0)
    return scene.drive(1, FLAT_OUT).frame_hash


def test_a_ranked_race_holds_each_assist_to_its_cap():
    assert len(ASSISTS) == 10
    ranked = _lively_hash(Ranking.RANKED, ALL_ON)
    assert ranked == _lively_hash(Ranking.CASUAL, RANKED_ASSIST_CAPS)
    assert ranked != _lively_hash(Ranking.CASUAL, ALL_ON)


def test_a_top_tier_race_turns_the_disallowed_assists_off():
    allowed = only(abs=1.0, traction_control=1.0)
    assert _lively_hash(Ranking.TOP_TIER, ALL_ON) == _lively_hash(Ranking.CASUAL, allowed)
    view = Scene(ranking=Ranking.TOP_TIER, assists=ALL_ON).view(0)
    assert view.racing_line_offset_m is view.suggested_brake is None


def test_a_cap_never_turns_an_assist_on():
    assert _lively_hash(Ranking.RANKED, NO_ASSISTS) == _lively_hash(Ranking.CASUAL, NO_ASSISTS)


@pytest.mark.parametrize(
    ("dial", "forward_mps", "sideways_mps", "kept"),
    [
        (0, 9.0, 20.0, 1.0),
        (0, 40.0, 2.5, 1.0),
        (100, 9.0, 20.0, 1.0),
        (100, 40.0, -2.5, 1.0),
        (0, 9.05, 20.0, 1 - 0.42 * 0.01),
        (0, 40.0, 2.53, 1 - 0.42 * 0.01),
        (0, 13.95, 20.0, 1 - 0.42 * 0.99),
        (0, 40.0, 5.47, 1 - 0.42 * 0.99),
        (0, 14.0, 5.5, 0.58),
        (0, 90.0, -50.0, 0.58),
        (100, 90.0, 50.0, 0.45),
        (100, 14.0, 5.0, 0.45),
    ],
)
def test_corner_traction_trims_the_throttle_between_its_bounds(
    dial, forward_mps, sideways_mps, kept
):
    scene = Scene(dial=dial)
    assert corner_traction_scale(scene.car, forward_mps, sideways_mps) == pytest.approx(kept)
    scene.put(500, forward_mps, sideways_mps=sideways_mps).step(1, FLAT_OUT)
    assert scene.car.throttle == pytest.approx(kept)


@pytest.mark.parametrize("gear", [NEUTRAL, REVERSE])
def test_corner_traction_leaves_the_brake_neutral_and_reverse_alone(gear):
    scene = Scene().put(500, 30, sideways_mps=10, gear=gear)
    scene.step(1, Inputs(throttle=1.0, brake=1.0))
    assert (scene.car.throttle, scene.car.brake) == (1.0, 1.0)
