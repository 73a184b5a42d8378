"""The lap floor holds, is worth having, and follows the conditions."""

import attrs
import numpy as np
import pytest

from racereferee.catalogue import find_track
from racereferee.domain.ruleset import Sky, Weather
from racereferee.domain.setup import Entry, RaceSetup
from racereferee.domain.shipped_modes import CIRCUIT, TIME_TRIAL
from racereferee.domain.shipped_vehicles import VEHICLES
from racereferee.domain.track import Point, Track
from racereferee.domain.vehicle import Compound, Tune
from racereferee.physics.floor import Floor, lap_floor
from racereferee.physics.floor.corners import corners_of
from racereferee.physics.floor.corridor import corridor_of
from racereferee.physics.floor.limits import limits_of
from racereferee.physics.geometry import survey
from racereferee.physics.simulation import Simulation
from scripts.exploits import search as exploits
from tests.support.games import straight


def setup_of(vehicle=VEHICLES["gt"], track="four-gates", mode=TIME_TRIAL, cars=1, **rules):
    entries = tuple(Entry(name=str(car), number=car, vehicle=vehicle) for car in range(cars))
    mode = attrs.evolve(mode, ruleset=attrs.evolve(mode.ruleset, **rules))
    track = track if isinstance(track, Track) else find_track(track)
    return RaceSetup(mode=mode, track=track, entries=entries)


def floor_ms(**choices):
    return lap_floor(setup_of(**choices), 0).lap_ms


@pytest.mark.parametrize(
    ("track", "vehicle"),
    [("four-gates", name) for name in VEHICLES] + [("skyway", "pod"), ("stunt-park", "rally")],
)
def test_no_clean_lap_that_the_search_finds_is_under_the_floor(track, vehicle):
    found = exploits.search(find_track(track), VEHICLES[vehicle], attempts=30, seed=1)
    assert found.beaten == []
    assert found.floor.lap_ms < found.best_clean_ms <= found.expert_ms < np.inf


def test_the_search_notices_a_floor_that_is_too_high(monkeypatch):
    monkeypatch.setattr(exploits, "lap_floor", lambda *_: Floor(60_000, (0, 0, 0)))
    assert exploits.search(find_track("four-gates"), VEHICLES["gt"], attempts=0, seed=1).beaten


def test_the_floor_is_over_two_thirds_of_the_best_lap_at_monza(shared_data):
    found = exploits.search(find_track(shared_data / "tracks/Monza.csv"), VEHICLES["formula"], 0, 1)
    assert found.beaten == []
    assert found.floor.lap_ms / found.best_clean_ms > 0.7


@pytest.mark.parametrize("vehicle", VEHICLES.values(), ids=VEHICLES)
def test_the_step_keeps_within_the_limits_that_the_floor_assumes(vehicle):
    setup = setup_of(vehicle, straight(20_000, 200), stalled_after_s=0)
    limits, simulation = limits_of(setup, 0), Simulation(setup)
    car, random = simulation.cars[0], np.random.default_rng(3)
    simulation.advance(np.zeros((181, 1, 4), np.uint8))
    start = simulation.save()
    for _ in range(25):
        simulation.restore(start)
        car.velocity_x_mps = random.uniform(10, 0.8 * limits.top_mps)
        inputs = random.integers(0, 256, (8, 1, 4), dtype=np.uint8).repeat(15, axis=0)
        inputs[..., 2] *= random.random() < 0.5
        inputs[..., 3] &= 0b0001_1111
        for frame in inputs:
            before = complex(car.velocity_x_mps, car.velocity_y_mps)
            simulation.advance(frame[None])
            change_mps2 = 60 * (complex(car.velocity_x_mps, car.velocity_y_mps) - before)
            if abs(before) > 5 and not car.lap_marks:
                along = change_mps2 / (before / abs(before))
                assert max(abs(along.imag), along.real) <= limits.turning_mps2(abs(before))
                assert -along.real <= limits.slowing_mps2(abs(before))


def test_a_ring_is_never_said_to_bend_more_than_its_outer_edge_does():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    ring = Track(id="ring", points=tuple(Point(80 * np.cos(a), 80 * np.sin(a)) for a in angles))
    curvatures = [c.curvature_per_m for c in corners_of(corridor_of(survey(ring), 2.0), 0.001)]
    outer_per_m = 1 / (80 + 6 + 2)
    assert 0.8 * outer_per_m < max(curvatures) <= outer_per_m


def test_a_straight_is_driven_at_top_speed():
    setup = setup_of(track=straight(900))
    assert lap_floor(setup, 0).lap_ms == pytest.approx(
        900_000 / limits_of(setup, 0).top_mps, abs=20
    )


def test_sectors_add_up_to_no_more_than_the_lap():
    floor = lap_floor(setup_of(), 0)
    assert 0.8 * floor.lap_ms < sum(floor.sectors_ms) <= floor.lap_ms


def test_rain_raises_the_floor_and_company_and_soft_tyres_lower_it():
    soft = attrs.evolve(VEHICLES["gt"], tune=Tune(compound=Compound.SOFT))
    assert floor_ms(weather=Weather(sky=Sky.RAIN)) > floor_ms() > floor_ms(vehicle=soft)
    assert floor_ms(mode=CIRCUIT, cars=2) < floor_ms()


def test_the_command_reports_the_floor_and_refuses_an_arena(cli, tmp_path):
    found = cli("floor", "--track", "four-gates", "--vehicle", "GT", "--json").json
    assert (found["floor_ms"], found["mode"]) == (floor_ms(), "Race.TimeTrial")
    refused = cli("floor", "--mode", "VehicleSoccer")
    assert (refused.status, "arena" in refused.err) == (2, True)
    assert list(tmp_path.iterdir()) == []
