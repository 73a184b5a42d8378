"""Engines, motors, gears and nitrous; the heat and wear of tyres and brakes; tunes and builds."""

import numpy as np
import pytest

from racereferee.domain.inputs import Inputs
from racereferee.domain.observations import Seen
from racereferee.domain.setup.envelope import top_speed_mps
from racereferee.domain.setup.parts import Drivetrain, Recharge
from racereferee.domain.setup.ruleset import Sky, Weather
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Pickup
from racereferee.domain.setup.vehicle import Compound
from racereferee.physics.v1.kernels.car import REVERSE
from racereferee.physics.v1.kernels.powertrain import is_perfect_shift
from tests.support.scenes import (
    BRAKE,
    FLAT_OUT,
    Scene,
    changed,
    speed,
    stopping_distance_m,
    straight,
)

GT = VEHICLES["gt"]
MANUAL = changed(GT, "tune.automatic", False)
BOOST = Inputs(throttle=1.0, nitrous=True)


def test_the_perfect_shift_window_is_45_ms():
    car = Scene(MANUAL).car
    assert [is_perfect_shift(car, ms) for ms in (-0.1, 0, 45, 45.1)] == [False, True, True, False]


@pytest.mark.parametrize(("late_frames", "lost_frames"), [(0, 0), (1, 0), (2, 5)])
def test_a_shift_inside_the_window_loses_no_drive(late_frames, lost_frames):
    scene = Scene(MANUAL).put(500, 40)
    scene.until(lambda: scene.view(0).shift_light, FLAT_OUT).step(late_frames, FLAT_OUT)
    gear = scene.car.gear
    drives_n = scene.trace(0.5, lambda car: car.drive_n, Inputs(throttle=1.0, shift_up=True))
    assert (scene.car.gear, drives_n.count(0)) == (gear + 1, lost_frames)


def test_an_automatic_shifts_both_ways_and_a_manual_waits_at_the_redline():
    automatic, manual = (Scene(car).drive(20, FLAT_OUT) for car in (GT, MANUAL))
    assert (manual.car.gear, round(manual.car.rpm, -2)) == (1, 8200)
    assert automatic.car.gear >= 5
    assert automatic.drive(8, BRAKE).car.gear == 1


def test_reverse_is_reached_through_neutral_and_only_at_rest():
    def two_down(scene):
        return scene.step(1, Inputs(shift_down=True)).step().step(1, Inputs(shift_down=True))

    assert two_down(Scene().put(500, 10)).car.gear == 1
    scene = two_down(Scene().put(500, 0))
    assert scene.car.gear == REVERSE
    assert -12.5 < scene.drive(6, FLAT_OUT).car.velocity_x_mps < -11


def test_brakes_hold_a_car_and_never_push_it_back():
    scene = Scene().put(500, 10)
    assert min(scene.trace(3, lambda car: car.velocity_x_mps, BRAKE)) >= 0
    assert speed(scene.car) < 0.001


def test_a_clutch_kick_multiplies_the_drive_for_a_moment():
    scene = Scene().put(500, 40).step(6, Inputs(throttle=1.0, clutch=True))
    assert scene.car.drive_n == 0
    drives_n = scene.trace(0.2, lambda car: car.drive_n, FLAT_OUT)
    assert drives_n[5] / drives_n[6] == pytest.approx(1.3, abs=0.01)


def test_a_turbo_needs_time_to_spool_and_a_supercharger_does_not():
    def growth(vehicle):
        scene = Scene(vehicle).put(500, 35)
        first_n = scene.step(1, FLAT_OUT).car.drive_n
        return (
            scene.drive(3, FLAT_OUT).put(500, 35, shift_frames=0).step(1, FLAT_OUT).car.drive_n
            / first_n
        )

    assert growth("street") == pytest.approx(1.35, abs=0.02)
    assert growth("truck") == pytest.approx(1.0)


def test_on_ice_the_more_weight_is_on_driven_wheels_the_better_the_launch():
    def launch_mps(drivetrain):
        car = changed(GT, "base.transmission.drivetrain", drivetrain)
        return speed(Scene(car, weather=Weather(sky=Sky.ICE)).drive(2, FLAT_OUT).car)

    layouts = (Drivetrain.FWD, Drivetrain.RWD, Drivetrain.AWD, Drivetrain.FOUR_BY_FOUR)
    front, rear, all_wheel, locked = map(launch_mps, layouts)
    assert front < rear < all_wheel <= locked


def test_a_motor_drains_its_battery_regenerates_and_limps_when_flat():
    scene = Scene("electric").put(500, 20).drive(5, FLAT_OUT)
    drained_kwh = scene.car.battery_kwh
    assert drained_kwh < scene.drive(3).car.battery_kwh < 80
    full, flat = (
        Scene("electric").put(500, 20, battery_kwh=kwh).step(1, FLAT_OUT).car for kwh in (80, 0)
    )
    assert flat.drive_n == pytest.approx(0.1 * full.drive_n)


def test_a_burst_of_nitrous_multiplies_the_drive_for_its_time_until_the_bottle_is_empty():
    plain, boosted = (Scene("drift").put(500, 45).step(1, held) for held in (FLAT_OUT, BOOST))
    assert boosted.car.drive_n == pytest.approx(1.4 * plain.car.drive_n)
    assert boosted.step(118, BOOST).car.burst_s > 0
    assert boosted.step(2, BOOST).car.burst_s == 0
    for left_s in (2, 0, 0):
        assert boosted.step().drive(2.1, BOOST).car.nitrous_s == left_s
    assert boosted.step().step(1, BOOST).car.burst_s == 0


@pytest.mark.parametrize("rule", Recharge)
def test_nitrous_refills_by_its_own_rule_and_by_no_other(rule):
    car = changed(VEHICLES["street"], "base.nitrous.recharge", rule)
    scene = Scene(car, track=straight(pickups=(Pickup(from_m=1000, to_m=1010),)))

    def gained_s(from_m):
        return scene.put(from_m, 30, nitrous_s=0).drive(1).car.nitrous_s

    plain_s, pickup_s, victory_s = gained_s(500), gained_s(990), gained_s(5990)
    assert (plain_s > 0) == (rule is Recharge.CHARGE_BAR)
    assert (pickup_s == 6) == (rule is Recharge.PICKUP)
    assert (victory_s == 6) == (rule is Recharge.VICTORY)
    assert scene.seen(Seen.CAR_FINISHED)


@pytest.mark.parametrize(
    "state",
    [{"tyre_heat_c": 30}, {"tyre_heat_c": 150}, {"tyre_wear_percent": 90}, {"brake_heat_c": 950}],
)
def test_cold_hot_or_worn_tyres_and_faded_brakes_lengthen_a_stop(state):
    fresh_m = stopping_distance_m(Scene(), 70, tyre_heat_c=85)
    assert stopping_distance_m(Scene(), 70, **{"tyre_heat_c": 85, **state}) > 1.04 * fresh_m


def test_cornering_heats_and_wears_tyres_and_braking_heats_brakes_which_then_cool():
    easy, hard = (
        Scene().put(500, 30).drive(8, Inputs(steer=steer, throttle=0.4)).car for steer in (0, 1)
    )
    assert hard.tyre_heat_c > easy.tyre_heat_c + 15
    assert hard.tyre_wear_percent > 2 * easy.tyre_wear_percent > 0
    scene = Scene().put(500, 70).drive(4, BRAKE)
    hot_c = scene.car.brake_heat_c
    assert 200 < scene.drive(5, FLAT_OUT).car.brake_heat_c < hot_c


def test_softer_compounds_stop_shorter_and_wear_faster():
    compounds = (Compound.SOFT, Compound.MEDIUM, Compound.HARD)
    scenes = [Scene(changed(GT, "tune.compound", compound)) for compound in compounds]
    assert (np.diff([stopping_distance_m(scene) for scene in scenes]) > 0).all()
    assert (np.diff([scene.car.tyre_wear_percent for scene in scenes]) < 0).all()


def top_kmh(vehicle):
    scene = Scene(vehicle, track=straight(length_m=12_000.0)).put(100, 50)
    return 3.6 * speed(scene.drive(80, FLAT_OUT).car)


def pull(vehicle):
    return speed(Scene(vehicle).put(500, 60).drive(0.3, FLAT_OUT).car)


def cornering(vehicle):
    car = Scene(vehicle).put(500, 55).drive(1.5, Inputs(steer=-1.0, throttle=0.4)).car
    return car.tyre_leftward_n / car.mass_kg


def turning(vehicle):
    return Scene(vehicle).put(500, 30).drive(1, Inputs(steer=-0.3)).car.yaw_rate_rps


def tightness(vehicle):
    return Scene(vehicle).put(500, 4).drive(0.5, Inputs(steer=-1.0)).car.yaw_rate_rps


def stopping(vehicle):
    return -stopping_distance_m(Scene(vehicle), inputs=Inputs(brake=0.5))


def firmness(vehicle):
    return min(Scene(vehicle).put(climb_mps=-0.5).trace(0.5, lambda car: car.height_m))


def sturdiness(vehicle):
    return -Scene(vehicle).put(500, 15, offset_m=200, turned_deg=-90).drive(1).car.damage_points


@pytest.mark.parametrize(
    ("setting", "worse", "better", "measure"),
    [
        ("tune.final_drive_scale", 1.25, 1.0, top_kmh),
        ("tune.wing_scale", 1.3, 0.6, top_kmh),
        ("tune.wing_scale", 0.6, 1.3, cornering),
        ("tune.steering_scale", 0.7, 1.3, turning),
        ("tune.spring_scale", 0.7, 1.3, firmness),
        ("customisation.power", 100, 250, pull),
        ("customisation.grip", 100, 250, cornering),
        ("customisation.braking", 100, 250, stopping),
        ("customisation.armour", 100, 250, sturdiness),
        ("customisation.added_mass_kg", 300.0, 0.0, pull),
        ("base.transmission.efficiency", 0.7, 1.0, pull),
        ("base.body.mass_kg", 2000.0, 1300.0, pull),
        ("base.body.wheelbase_m", 4.0, 2.0, tightness),
        ("base.body.steering_lock_deg", 15.0, 45.0, tightness),
        ("base.aero.drag_area_m2", 2.0, 1.05, top_kmh),
        ("base.aero.downforce_area_m2", 0.0, 4.0, cornering),
        ("base.tyres.dry_grip", 1.2, 2.0, cornering),
        ("base.tyres.lateral_stiffness", 8.0, 30.0, turning),
        ("base.brakes.force_g", 1.0, 2.4, stopping),
        ("base.suspension.damping_ratio", 0.1, 1.0, firmness),
        ("damage.toughness", 0.5, 2.0, sturdiness),
    ],
)
def test_a_setting_has_the_effect_that_a_driver_expects(setting, worse, better, measure):
    assert measure(changed(GT, setting, worse)) < measure(changed(GT, setting, better))


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_a_vehicle_reaches_the_top_speed_that_its_envelope_states(vehicle):
    stated_kmh = 3.6 * top_speed_mps(VEHICLES[vehicle])
    assert top_kmh(VEHICLES[vehicle]) == pytest.approx(stated_kmh, rel=0.02)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_each_added_100_kg_takes_8_kmh_of_top_speed(vehicle):
    heavy = changed(VEHICLES[vehicle], "customisation.added_mass_kg", 200.0)
    assert top_kmh(VEHICLES[vehicle]) - top_kmh(heavy) == pytest.approx(16, abs=1)
