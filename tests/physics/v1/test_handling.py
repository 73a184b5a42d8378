"""Profiles, the dial, the steering formula, and what is special to bikes and hovering craft."""

import math
from itertools import pairwise

import numpy as np
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs
from racereferee.domain.setup.handling import NO_ASSISTS, Profile
from racereferee.domain.setup.race_setup import DEFAULT_SEED
from racereferee.domain.setup.ruleset import Ranking, Start
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Ramp, SpeedBand, Surface
from racereferee.physics.v1.kernels.steering import speed_factor, steering_yaw_torque
from tests.support.scenes import FLAT_OUT, Scene, changed, setup_of, slip_deg, speed, straight

LEFT = Inputs(steer=-1.0, throttle=0.3)


def test_a_second_is_sixty_frames_and_the_default_seed_is_1337():
    scene = Scene().put(500, 30).step(60, Inputs(throttle=0.15))
    assert scene.car.along_m - 500 == pytest.approx((30 + speed(scene.car)) / 2, abs=0.05)
    assert scene.race.seed == DEFAULT_SEED == 1337


@pytest.mark.parametrize("cars", [0, 65])
def test_a_race_has_from_1_to_64_cars(cars):
    with pytest.raises(BadInputError, match="from 1 to 64"):
        setup_of(["gt"] * cars, straight())


def test_the_last_of_64_cars_gets_the_same_physics_as_the_first():
    scene = Scene(*["gt"] * 64, contact=False, start=Start.SAME_SPOT)
    scene.put(500, 30).put(500, 30, car=63).drive(2, *[LEFT] * 64)
    assert (scene.cars[63].x_m, scene.cars[63].y_m) == (scene.car.x_m, scene.car.y_m)


@pytest.mark.parametrize("value", [math.nan, math.inf, 1.01, -1.01])
@pytest.mark.parametrize("control", ["steer", "throttle", "brake"])
def test_an_input_out_of_range_never_reaches_the_state(control, value):
    scene = Scene()
    before = scene.save()
    with pytest.raises(BadInputError, match=control):
        scene.step(1, Inputs(**{control: value}))
    assert scene.save() == before


@pytest.mark.parametrize(
    ("kmh", "factor"),
    [(0, 0.15), (24, 0.15), (25.6, 0.16), (160, 1.0), (254.4, 1.59), (256, 1.6), (400, 1.6)],
)
def test_the_speed_factor_is_kmh_over_160_within_its_clamp(kmh, factor):
    assert speed_factor(kmh / 3.6) == pytest.approx(factor)


@pytest.mark.parametrize(("grip", "used"), [(0.9, 0.9), (0.0, 0.0), (-0.5, 0.0)])
def test_the_yaw_torque_follows_its_formula(grip, used):
    torque = steering_yaw_torque(0.7, -0.2, 18.0, grip, 80 / 3.6, 0.85, 150.0, 0.4)
    assert torque == pytest.approx((0.7 - 0.2) * 18 * used * 0.5 * 0.85 - 150 * 0.5 * 0.10 * 0.4)


def test_at_dial_0_the_formula_alone_turns_the_car():
    scene = Scene(dial=0, assists=NO_ASSISTS).put(500, 160 / 3.6, yaw_rate_rps=0.1).step()
    assert scene.car.yaw_rate_rps == pytest.approx(
        0.1 - scene.car.damping * 0.10 * 0.1 / 60, abs=1e-5
    )


@pytest.mark.parametrize("dial", [0, 50, 100])
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_a_car_turns_the_way_it_is_steered_and_runs_straight_on_a_straight_wheel(vehicle, dial):
    scene = Scene(vehicle, dial=dial).put(500, 25).drive(1, Inputs(throttle=0.3))
    assert scene.car.offset_m == 0
    assert scene.drive(1, Inputs(steer=0.4, throttle=0.2)).car.offset_m > 0.5
    assert abs(scene.drive(3, Inputs(throttle=0.1)).car.yaw_rate_rps) < 0.01


def _turn_in(**rules):
    return Scene(assists=NO_ASSISTS, **rules).put(500, 40).step(9, Inputs(steer=-0.5)).car


def _power_slide_deg(**rules):
    scene = Scene(assists=NO_ASSISTS, **rules).put(500, 15)
    return max(scene.trace(2, slip_deg, Inputs(steer=-1.0, throttle=1.0)))


def test_toward_arcade_the_car_forgives_full_throttle_in_a_corner():
    assert _power_slide_deg(dial=0) < 0.7 * _power_slide_deg(dial=100)


def test_toward_arcade_the_formula_responds_more_and_damps_less():
    cars = [Scene(dial=dial).car for dial in (0, 50, 100)]
    for softer, stricter in pairwise(cars):
        assert softer.response > stricter.response
        assert softer.damping < stricter.damping


@pytest.mark.parametrize("steer", [0.15, 0.5])
@pytest.mark.parametrize("speed_mps", [15, 40])
def test_toward_arcade_the_same_wheel_turns_the_car_harder(speed_mps, steer):
    arcade, simulation = (
        Scene(dial=dial).put(500, speed_mps).drive(1, Inputs(steer=-steer, throttle=0.25)).car
        for dial in (0, 100)
    )
    assert arcade.yaw_rate_rps > simulation.yaw_rate_rps


def test_brake_balance_matters_only_toward_simulation():
    def slide_deg(dial, balance):
        car = changed(VEHICLES["gt"], "base.brakes.balance", balance)
        scene = Scene(car, dial=dial, assists=NO_ASSISTS).put(500, 40)
        return max(scene.trace(1.5, slip_deg, Inputs(steer=-0.4, brake=0.55)))

    assert slide_deg(0, 0.3) == slide_deg(0, 0.8)
    assert slide_deg(100, 0.3) > 3 * slide_deg(100, 0.8)


@pytest.mark.parametrize(("ranking", "dial"), [(Ranking.CASUAL, 10), (Ranking.RANKED, 78)])
def test_only_a_casual_race_uses_the_drivers_own_dial(ranking, dial):
    own = _turn_in(ranking=ranking, entry={"dial": 10})
    assert own.yaw_rate_rps == _turn_in(dial=dial).yaw_rate_rps


@pytest.mark.parametrize("dial", [-1, 101])
def test_the_dial_runs_from_0_to_100(dial):
    with pytest.raises(BadInputError, match="dial"):
        Scene(dial=dial)


def test_each_of_the_nine_profiles_turns_in_its_own_way():
    names = "Arcade Simcade Simulation Drift OffRoad Rally Bike AntiGrav PodRacer"
    assert list(Profile) == names.split()
    assert len({round(_turn_in(profile=one).yaw_rate_rps, 3) for one in Profile}) == 9


def _cornering_slip_deg(profile):
    scene = Scene(profile=profile).put(500, 30)
    return max(scene.trace(3, slip_deg, Inputs(steer=-1.0, throttle=0.6)))


@pytest.mark.parametrize(
    ("tidier", "looser"),
    [
        (Profile.SIMULATION, Profile.RALLY),
        (Profile.SIMCADE, Profile.RALLY),
        (Profile.OFF_ROAD, Profile.RALLY),
        (Profile.RALLY, Profile.DRIFT),
        (Profile.ARCADE, Profile.DRIFT),
        (Profile.BIKE, Profile.ARCADE),
        (Profile.SIMCADE, Profile.ANTI_GRAV),
        (Profile.ANTI_GRAV, Profile.POD_RACER),
    ],
)
def test_a_looser_profile_corners_at_a_wider_angle(tidier, looser):
    assert _cornering_slip_deg(tidier) < _cornering_slip_deg(looser)


def test_the_handbrake_swings_the_tail_out():
    gripping, sliding = (
        max(Scene().put(500, 20).trace(1, slip_deg, Inputs(steer=-0.6, handbrake=pulled)))
        for pulled in (False, True)
    )
    assert sliding > 3 * gripping


def test_a_bike_leans_into_a_turn_up_to_58_degrees_and_a_car_does_not():
    sticky = changed(VEHICLES["bike"], "base.tyres.dry_grip", 2.5)
    leans = Scene(sticky).put(500, 35).trace(4, lambda car: car.lean, LEFT)
    assert math.degrees(math.atan(max(leans))) == pytest.approx(58, abs=0.01)
    assert Scene().put(500, 35).drive(2, LEFT).car.lean == 0


def test_an_anti_grav_craft_settles_at_180_cm_on_a_damped_spring():
    heights_m = np.array(Scene("anti-grav").put(height_m=2.3).trace(8, lambda car: car.height_m))
    assert 1.6 < heights_m.min() < 1.79
    assert heights_m[-60:] == pytest.approx(1.8, abs=1e-4)


def test_a_pod_is_drawn_to_the_centre_line_and_an_anti_grav_craft_is_not():
    pod, craft = (
        Scene(vehicle, track=straight(8.0)).put(500, 40, offset_m=6).drive(3, FLAT_OUT).car
        for vehicle in ("pod", "anti-grav")
    )
    assert craft.offset_m == 6
    assert -6 < pod.offset_m < 5.5


def test_soft_long_springs_carry_a_truck_over_dirt_more_smoothly_than_a_formula_car():
    def shaking(vehicle):
        scene = Scene(vehicle, track=straight(surfaces=(Surface(from_m=0, to_m=6000),)))
        return np.ptp(scene.put(500, 25).trace(4, lambda car: car.height_m)[120:])

    assert 0 < shaking("truck") < 0.5 * shaking("formula")


def test_a_ramp_throws_a_car_into_the_air_where_it_cannot_brake():
    scene = Scene(track=straight(ramps=(Ramp(from_m=520, to_m=535, height_m=2.0),))).put(500, 30)
    scene.until(lambda: scene.car.along_m > 537)
    launched_mps, launched_at = speed(scene.car), scene.frame
    scene.until(lambda: scene.car.grounded, Inputs(brake=1.0))
    assert 50 < scene.frame - launched_at < 80  # Ballistically, 1.1 s.
    assert speed(scene.car) > launched_mps - 1.5
    assert scene.drive(2).car.height_m == pytest.approx(0, abs=1e-3)


def test_a_speed_band_accelerates_and_carries_a_camera_lead_only_where_it_lies():
    band = SpeedBand(from_m=400, to_m=600, half_width_m=3, acceleration_mps2=20, camera_lead_m=9)
    on, beside = (
        Scene(track=straight(speed_bands=(band,))).put(500, 30, offset_m=aside_m).drive(0.5).car
        for aside_m in (2.9, 3.1)
    )
    assert speed(on) - speed(beside) == pytest.approx(10, abs=0.3)
    assert (on.camera_lead_m, beside.camera_lead_m) == (9, 0)
