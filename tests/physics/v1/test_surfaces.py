"""Weather, dirt, puddles, the edge of the pavement, and the air behind a car."""

import numpy as np
import pytest

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs
from racereferee.domain.observations import Seen
from racereferee.domain.setup.envelope import top_speed_mps
from racereferee.domain.setup.ruleset import Ranking, Sky, Weather, WeatherChange
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Puddle, Surface
from racereferee.domain.setup.vehicle import Compound
from racereferee.physics.v1.kernels.slipstream import drag_scale_in_wake
from tests.support.scenes import (
    FLAT_OUT,
    BotRace,
    Scene,
    changed,
    speed,
    stopping_distance_m,
    straight,
)

GT = VEHICLES["gt"]
ROAD = straight(6.0, run_off_m=50.0)
ON_M, OFF_M = 5.99, 6.01


def grip_lost(vehicle, sky, intensity):
    dry, other = (
        Scene(vehicle, weather=Weather(sky=one, intensity=intensity)).car.surface_grip
        for one in (Sky.CLEAR, sky)
    )
    return round(1 - other / dry, 5)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_rain_takes_15_to_25_percent_of_grip_on_every_compound(vehicle):
    for compound in Compound:
        shod = changed(VEHICLES[vehicle], "tune.compound", compound)
        assert 0.15 <= grip_lost(shod, Sky.RAIN, 0.0) <= grip_lost(shod, Sky.RAIN, 1.0) <= 0.25


def test_rain_takes_more_when_heavy_and_less_from_wet_tyres():
    wets = changed(GT, "tune.compound", Compound.WET)
    slicks = changed(GT, "base.tyres.wet_grip", 0.5)
    assert grip_lost(GT, Sky.RAIN, 0.0) == 0.15
    assert grip_lost(wets, Sky.RAIN, 1.0) < grip_lost(GT, Sky.RAIN, 1.0) == 0.24
    assert grip_lost(slicks, Sky.RAIN, 1.0) == 0.25


@pytest.mark.parametrize(
    ("sky", "intensity", "lost"),
    [(Sky.SNOW, 0.0, 0.3), (Sky.SNOW, 1.0, 0.4), (Sky.ICE, 0.0, 0.4), (Sky.ICE, 1.0, 0.5)],
)
def test_snow_and_ice_take_30_to_50_percent_of_grip(sky, intensity, lost):
    assert grip_lost(GT, sky, intensity) == lost


def test_each_worse_sky_lengthens_a_stop_and_slows_a_lap():
    stops_m = [stopping_distance_m(Scene(weather=Weather(sky=sky))) for sky in Sky]
    races = [BotRace(weather=Weather(sky=sky), laps=1).to_the_end() for sky in Sky]
    laps_ms = [race.seen(Seen.LAP)[0].amount for race in races]
    assert (np.diff(stops_m) > 3).all()
    assert (np.diff(laps_ms) > 1000).all()


@pytest.mark.parametrize(("wetness", "coverage"), [(0, 0), (1, 0), (0.5, 0), (0.5, 0.25), (1, 1)])
def test_grip_goes_from_dry_to_wet_and_from_that_to_dirt(wetness, coverage):
    track = straight(surfaces=(Surface(from_m=400, to_m=600, dirt_coverage=coverage),))
    scene = Scene(track=track, weather=Weather(wetness=wetness)).put(500).step()
    paved = 1.5 + (1.14 - 1.5) * wetness
    assert scene.car.surface_grip == pytest.approx(paved + (0.65 - paved) * coverage, abs=1e-5)


def test_aquaplaning_grows_with_depth_and_speed_and_spares_a_hovering_craft():
    def grip(depth_mm, speed_mps, vehicle="gt"):
        track = straight(puddles=(Puddle(from_m=400, to_m=700, depth_mm=depth_mm),))
        return Scene(vehicle, track=track).put(500, speed_mps).step().car.surface_grip

    assert 1.5 == grip(3, 15) > grip(3, 28) > grip(3, 34) > grip(6, 34)
    assert grip(20, 60, "anti-grav") == pytest.approx(2.4)
    flooded = straight(puddles=(Puddle(from_m=400, to_m=900),))
    assert stopping_distance_m(Scene(track=flooded)) > 2 * stopping_distance_m(Scene())


def test_the_weather_changes_at_its_second():
    changes = (WeatherChange(at_s=2, sky=Sky.SNOW), WeatherChange(at_s=3))
    scene = Scene(weather_changes=changes)
    grips = scene.trace(4, lambda car: car.surface_grip)
    assert [grip < 1.5 for grip in grips] == [False] * 119 + [True] * 60 + [False] * 61
    assert [(s.subject, s.time_ms) for s in scene.seen(Seen.WEATHER_CHANGED)] == [
        (0, 2000),
        (1, 3000),
    ]


def test_a_ranked_race_locks_its_weather():
    with pytest.raises(BadInputError, match="locks its weather"):
        Scene(ranking=Ranking.RANKED, weather_changes=(WeatherChange(at_s=2),))


def scales_after(*spells):
    """Drive and lateral scale in force after spells of (offset, frames)."""
    scene = Scene(track=ROAD)
    for offset_m, frames in spells:
        scene.put(500, 20, offset_m=offset_m).step(frames)
    return scene.step().car.drive_scale, scene.car.lateral_scale


@pytest.mark.parametrize(
    ("spells", "scales"),
    [
        ([(OFF_M, 8)], (1, 1)),
        ([(OFF_M, 9)], (0.78, 0.72)),
        ([(-OFF_M, 9)], (0.78, 0.72)),
        ([(OFF_M, 9), (ON_M, 11)], (0.78, 0.72)),
        ([(OFF_M, 9), (ON_M, 12)], (1, 1)),
        ([(OFF_M, 8), (ON_M, 1)] * 5, (1, 1)),
        ([(OFF_M, 9), *[(ON_M, 11), (OFF_M, 1)] * 5], (0.78, 0.72)),
    ],
)
def test_the_edge_counts_after_an_unbroken_150_ms_off_or_200_ms_on(spells, scales):
    assert scales_after(*spells) == scales


def on_and_off(vehicle="gt", **state):
    return [
        Scene(vehicle, track=ROAD).put(500, 40, offset_m=20 * off, off_pavement=off, **state)
        for off in (0, 1)
    ]


@pytest.mark.parametrize("nitrous", [False, True])
def test_off_the_pavement_the_motor_and_nitrous_give_78_percent(nitrous):
    on, off = (s.step(1, Inputs(throttle=1.0, nitrous=nitrous)).car for s in on_and_off("street"))
    assert off.drive_n == pytest.approx(0.78 * on.drive_n)


def test_off_the_pavement_the_slipstream_gives_78_percent():
    on, off = (scene.step().car for scene in on_and_off())
    on.wake = off.wake = 1.0
    assert 1 - drag_scale_in_wake(off) == pytest.approx(0.78 * (1 - drag_scale_in_wake(on)))


def test_off_the_pavement_the_tyres_corner_with_72_percent():
    on, off = (scene.step().car for scene in on_and_off(sideways_mps=2.0))
    assert off.tyre_leftward_n == pytest.approx(0.72 * on.tyre_leftward_n)


def test_off_the_pavement_nothing_brakes_the_car_or_caps_its_speed():
    on, off = (scene.drive(3).car for scene in on_and_off())
    assert speed(off) == speed(on)
    assert speed(on_and_off()[1].drive(20, FLAT_OUT).car) > 65


def test_a_recovery_clears_what_was_pending_at_the_edge():
    scene = Scene(track=ROAD).put(500, 20, offset_m=9).step(30).put(500, 20).step(5)
    assert (scene.car.off_pavement, scene.car.edge_frames) == (1, 5)
    scene.step(1, Inputs(recovery=True))
    assert (scene.car.off_pavement, scene.car.edge_frames) == (0, 0)


def following(gap_m, vehicle=GT, speed_mps=50.0, aside_m=0.0, **rules):
    scene = Scene(vehicle, vehicle, **rules).put(500, speed_mps, offset_m=aside_m)
    return scene.put(500 + gap_m + vehicle.base.body.length_m, speed_mps, car=1)


@pytest.mark.parametrize(
    ("gap_m", "removed"),
    [(50, 0), (42, 0), (41.655, 0.0024), (24.75, 0.12), (7.845, 0.2376), (7.5, 0.24), (1, 0.24)],
)
def test_the_slipstream_starts_at_42_m_and_removes_24_percent_of_drag_by_7_5_m(gap_m, removed):
    scene = following(gap_m).step()
    assert 1 - drag_scale_in_wake(scene.car) == pytest.approx(removed, abs=1e-5)
    assert drag_scale_in_wake(scene.cars[1]) == 1


def test_each_vehicle_builds_its_slipstream_by_its_own_curve():
    truck, gt, formula = (
        following(24.75, VEHICLES[name]).step().car.wake for name in ("truck", "gt", "formula")
    )
    assert truck < gt < formula


def test_there_is_no_slipstream_beside_a_car_or_without_contact():
    assert following(10, aside_m=3.1).step().car.wake == 0
    assert following(10, contact=False).step().car.wake == 0


@pytest.mark.parametrize("name", sorted(set(VEHICLES) - {"rally", "electric"}))
def test_a_tow_raises_the_top_speed_of_a_vehicle_that_is_not_short_geared(name):
    top_mps = top_speed_mps(VEHICLES[name])
    scene = following(30, VEHICLES[name], top_mps).put(500, top_mps, spool=1)
    scene.cars[1].spool = 1
    scene.drive(6, FLAT_OUT, FLAT_OUT)
    assert speed(scene.car) > speed(scene.cars[1]) + 0.4


def test_dirty_air_shakes_a_car_only_while_it_corners():
    def added_yaw(yaw_rate_rps):
        clean, dirty = (
            Scene().put(500, 50, yaw_rate_rps=yaw_rate_rps, wake=wake).step().car for wake in (0, 1)
        )
        return abs(dirty.steering_yaw_rps2 - clean.steering_yaw_rps2)

    assert 0 == added_yaw(0) < added_yaw(0.1) < added_yaw(0.3)
