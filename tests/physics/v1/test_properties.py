"""What holds for any inputs, any valid vehicle and any valid track."""

import math
import random
from enum import Enum
from itertools import pairwise

import attrs
import numpy as np
import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import INPUT_BYTES, Inputs
from racereferee.domain.setup.handling import Assists
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.domain.setup.ruleset import Sky, Start, Weather
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.domain.setup.track import Point, Puddle, Ramp, SpeedBand, Surface, Track, TrackKind
from racereferee.domain.validation import faults_in
from racereferee.physics.bots.driving import choose_inputs
from racereferee.physics.bots.state import bot_table_in
from racereferee.physics.road import road_for
from racereferee.physics.v1.kernels.car import NEUTRAL, CarState
from racereferee.physics.v1.kernels.chassis import MAX_SPEED_MPS
from racereferee.physics.v1.kernels.contacts import resolve_pairs
from racereferee.physics.v1.kernels.step import run_frames
from racereferee.physics.v1.kernels.walls import keep_inside_walls
from tests.support.scenes import FOUR_GATES, BotRace, Scene, changed, kinetic_energy_j, straight

seeds = st.integers(0, 2**32 - 1)


def _varied(value, chance, limits=None):
    """Any of its fields at either end of its range, or anywhere between."""
    if attrs.has(type(value)):
        for field in attrs.fields(type(value)):
            part = _varied(getattr(value, field.name), chance, field.metadata.get("range"))
            if not faults_in(other := attrs.evolve(value, **{field.name: part})):
                value = other
    elif isinstance(value, tuple):
        return tuple(_varied(part, chance, limits) for part in value)
    elif isinstance(value, Enum):
        return chance.choice(list(type(value)))
    elif isinstance(value, bool):
        return chance.random() < 0.5
    elif limits and value is not None:
        return type(value)(chance.choice([value, *limits, chance.uniform(*limits)]))
    return value


vehicles = st.builds(
    lambda name, seed: _varied(VEHICLES[name], random.Random(seed)),
    st.sampled_from(list(VEHICLES)),
    seeds,
)
handling = st.fixed_dictionaries(
    {
        "dial": st.sampled_from([0, 40, 78, 100]),
        "assists": seeds.map(lambda seed: _varied(Assists(), random.Random(seed))),
        "weather": st.sampled_from(Sky).map(lambda sky: Weather(sky=sky)),
    }
)


@st.composite
def odd_tracks(draw):
    """Tiny or large, narrow or vast, with few and sharp corners."""
    chance = random.Random(draw(seeds))
    corners, size_m = draw(st.integers(3, 8)), draw(st.sampled_from([13, 40, 150]))
    widths_m = draw(st.sampled_from([[1.5], [6.0], [1.5, 30.0], [200.0]]))
    places = [
        size_m * chance.uniform(0.7, 1.3) * np.exp(1j * math.tau * corner / corners)
        for corner in range(corners)
    ]
    track = Track(
        id="odd",
        kind=draw(st.sampled_from([TrackKind.CIRCUIT, TrackKind.STAGE])),
        points=tuple(
            Point(float(p.real), float(p.imag), *chance.choices(widths_m, k=2)) for p in places
        ),
        run_off_m=draw(st.sampled_from([0.0, 8.0, 50.0])),
        ramps=(Ramp(from_m=10, to_m=26, height_m=chance.uniform(0.1, 8)),),
        puddles=(Puddle(from_m=20, to_m=500, depth_mm=50),) * chance.randrange(2),
        speed_bands=(SpeedBand(from_m=0, to_m=900, acceleration_mps2=60),) * chance.randrange(2),
        surfaces=(Surface(from_m=30, to_m=50),),
    )
    assume(not faults_in(track))
    try:
        road_for(track)
    except BadInputError:  # Coiled too tightly: refused before it can reach the step.
        reject()
    return track


def flailing(seed, frames, cars):
    """Any bytes at all, each held for a while, and the throttle down more often than not."""
    chance = np.random.default_rng(seed)
    inputs = chance.integers(0, 256, (frames // 15 + 1, cars, INPUT_BYTES), dtype=np.uint8)
    inputs[..., 1][chance.random(inputs.shape[:2]) < 0.6] = 255
    inputs[..., 2:][chance.random((*inputs.shape[:2], 2)) < 0.8] = 0
    return np.repeat(inputs, 15, axis=0)[:frames]


def staged(kind, *arguments, **rules):
    try:
        return kind(*arguments, started=False, **rules)
    except BadInputError as refusal:
        assume("grid has room" not in str(refusal))
        raise


def assert_sound(scene):
    assert np.isfinite(scene.memory).all()
    for car in scene.cars:
        # Past this the rounding that feeds the hash would lose its grid.
        assert max(abs(getattr(car, name)) for name in CarState.FIELDS) < 2**31
        assert math.hypot(car.heading_x, car.heading_y) == pytest.approx(1, abs=1e-4)


def assert_between_walls(scene, car):
    """Judged from the centre line itself, and not from where the step believes the car is."""
    road = scene.road
    apart_m = np.hypot(road.x_m - car.x_m, road.y_m - car.y_m)
    reach_m = 1.05 * np.maximum(road.left_wall_m, road.right_wall_m) + road.spacing_m
    assert (apart_m <= reach_m).any()
    here, after = int(car.station), int(car.station) + 2
    assert (
        -road.left_wall_m[here:after].max() <= car.offset_m <= road.right_wall_m[here:after].max()
    )


@given(st.lists(vehicles, min_size=1, max_size=4), odd_tracks(), handling, seeds)
@settings(max_examples=100)
def test_any_inputs_leave_the_state_finite_and_every_car_between_the_walls(
    cars, track, rules, seed
):
    scene = staged(Scene, *cars, track=track, **rules)
    for second in np.split(flailing(seed, 1200, len(cars)), 20):
        scene.advance(second)
        for car in scene.cars:
            assert_between_walls(scene, car)
    assert_sound(scene)


@given(st.lists(vehicles, min_size=1, max_size=2), odd_tracks(), handling, seeds)
@settings(max_examples=20)
def test_the_interpreter_agrees_and_neither_divides_by_zero_nor_reads_out_of_bounds(
    cars, track, rules, seed
):
    race = staged(BotRace, *cars, track=track, **rules)
    race.go(1 + seed % 5)
    if not race.over:
        choose_inputs(race.race, bot_table_in(race.bots.bot_memory))
    assert_interpreter_agrees(race, flailing(seed, 90, len(cars)))


def assert_interpreter_agrees(scene, inputs):
    saved = scene.save()
    compiled = scene.advance(inputs)
    scene.restore(saved)
    interpreted = scene.run(inputs, lambda *arguments: run_frames(scene.memory, *arguments))
    assert interpreted.hashes.tolist() == compiled.hashes.tolist()
    assert interpreted.observations == compiled.observations


def test_64_flailing_cars_stay_sound_and_the_interpreter_agrees():
    field = [list(VEHICLES)[index % len(VEHICLES)] for index in range(64)]
    scene = Scene(*field, track=FOUR_GATES, start=Start.ABREAST, cosmetic_damage=True)
    assert len(scene.advance(flailing(1, 1200, 64)).observations) > 500
    assert_interpreter_agrees(scene, flailing(2, 10, 64))
    assert_sound(scene)
    for car in scene.cars:
        assert_between_walls(scene, car)


@given(st.lists(vehicles, min_size=1, max_size=3), odd_tracks(), handling)
@settings(max_examples=30)
def test_bots_keep_any_race_sound(cars, track, rules):
    race = staged(BotRace, *cars, track=track, levels=Difficulty.PRO, **rules)
    race.go(30)
    assert_sound(race)
    assert np.isfinite(race.bots.bot_memory).all()


@given(vehicles, odd_tracks(), st.floats(0, 1), st.floats(-180, 180), st.floats(-180, 180))
@settings(max_examples=100)
def test_no_car_passes_through_a_wall_at_top_speed(vehicle, track, share, facing_deg, going_deg):
    scene = staged(Scene, vehicle, track=track).drive(1.1)
    going = MAX_SPEED_MPS * np.exp(1j * math.radians(going_deg))
    scene.put(
        share * 0.9 * scene.race.length_m,
        going.real,
        turned_deg=facing_deg,
        sideways_mps=going.imag,
    )
    for _ in range(40):
        assert_between_walls(scene, scene.step().car)


def _meeting(one, other, facings_deg, speeds_mps, gap_m):
    """Two cars whose centres are on one line and closing along it, however they face."""
    scene = Scene(one, other, cosmetic_damage=True)
    for car, (at_m, sign) in enumerate([(500, 1), (509 + gap_m, -1)]):
        scene.put(at_m, car=car, turned_deg=facings_deg[car], velocity_x_mps=sign * speeds_mps[car])
    return scene


facings = st.tuples(st.floats(-180, 180), st.floats(-180, 180))


@given(vehicles, vehicles, facings, st.sampled_from([0, 80, MAX_SPEED_MPS]), st.floats(0, 7))
def test_no_car_passes_through_another_at_top_speed(one, other, facings_deg, other_mps, gap_m):
    scene = _meeting(one, other, facings_deg, (MAX_SPEED_MPS, other_mps), gap_m)
    first, second = scene.cars
    for _ in range(20):
        before = _apart(first, second)
        scene.step()
        assert overlap_m(first, second) < 0.06
        if first.lap_marks:
            return
        # No touch was seen, so there was none at any moment inside the frame.
        for share in np.linspace(0, 1, 30):
            assert (
                overlap_m(first, second, before + (_apart(first, second) - before) * share) < 0.01
            )


def _apart(one, other):
    return complex(one.x_m - other.x_m, one.y_m - other.y_m)


def overlap_m(one, other, apart=None):
    apart = _apart(one, other) if apart is None else apart

    def depth_m(axis):
        reach_m = sum(
            car.half_length_m * abs(turned.real) + car.half_width_m * abs(turned.imag)
            for car in (one, other)
            for turned in [complex(car.heading_x, car.heading_y) / axis]
        )
        return reach_m - abs((apart / axis).real)

    return min(
        depth_m(complex(c.heading_x, c.heading_y) * t) for c in (one, other) for t in (1, 1j)
    )


@given(
    st.permutations(range(4)),
    st.lists(st.sampled_from(list(VEHICLES)), min_size=4, max_size=4),
    st.sampled_from([30, 90, MAX_SPEED_MPS]),
    st.floats(0, 3),
    st.booleans(),
)
def test_a_queue_that_is_rammed_keeps_its_order(order, names, speed_mps, run_up_m, at_the_wall):
    scene = Scene(*names, track=straight(6.0), cosmetic_damage=True)
    end_m = scene.race.first_station_m if at_the_wall else 500.0
    for car in order:
        rams = car == order[-1]
        end_m += scene.cars[car].half_length_m + 0.05 + rams * run_up_m
        scene.put(end_m, -speed_mps * rams, car=car)
        end_m += scene.cars[car].half_length_m
    for _ in range(30):
        scene.step()
        queue = [scene.cars[car] for car in order]
        for ahead, behind in pairwise(queue):
            assert ahead.x_m < behind.x_m or abs(ahead.y_m - behind.y_m) > 0.3
            assert overlap_m(ahead, behind) < (1.0 if speed_mps == MAX_SPEED_MPS else 0.3)


@given(vehicles, vehicles, facings, seeds)
def test_a_contact_adds_no_energy(one, other, facings_deg, seed):
    chance = random.Random(seed)
    scene = _meeting(
        one, other, facings_deg, (chance.uniform(1, 200), chance.uniform(0, 200)), -8.6
    )
    for car in scene.cars:
        car.fill(velocity_y_mps=chance.uniform(-50, 50), yaw_rate_rps=chance.uniform(-12, 12))
        car.fill(moved_x_m=car.velocity_x_mps / 60, moved_y_m=car.velocity_y_mps / 60)
    before_j = sum(map(kinetic_energy_j, scene.cars))
    resolve_pairs(scene.race)
    assert scene.car.lap_marks
    assert sum(map(kinetic_energy_j, scene.cars)) <= before_j * (1 + 1e-12)


@given(
    vehicles, st.floats(-180, 180), st.floats(-200, 200), st.floats(-200, 200), st.floats(-12, 12)
)
def test_a_wall_adds_no_energy(vehicle, facing_deg, forward_mps, sideways_mps, yaw_rate_rps):
    scene = Scene(vehicle, track=straight(6.0))
    motion = {"sideways_mps": sideways_mps, "yaw_rate_rps": yaw_rate_rps}
    before_j = kinetic_energy_j(
        scene.put(500, forward_mps, offset_m=13.9, turned_deg=facing_deg, **motion).car
    )
    keep_inside_walls(scene.race, scene.car)
    assert scene.car.lap_marks
    assert kinetic_energy_j(scene.car) <= before_j * (1 + 1e-12)


@given(vehicles, handling, st.floats(-40, 120), st.floats(-30, 30), st.floats(-4, 4), seeds)
def test_a_car_coasting_in_neutral_never_gains_energy(
    vehicle, rules, forward_mps, sideways_mps, yaw_rate_rps, seed
):
    chance = random.Random(seed)
    scene = Scene(changed(vehicle, "damage.cosmetic_only", True), **rules)
    motion = {"sideways_mps": sideways_mps, "yaw_rate_rps": yaw_rate_rps}
    car = scene.put(2000, forward_mps, offset_m=50, gear=NEUTRAL, **motion).car
    for _ in range(8):
        inputs = Inputs(chance.uniform(-1, 1), chance.random(), handbrake=chance.random() < 0.2)
        for _ in range(20):
            before_j = kinetic_energy_j(car)
            rounding_j = 2e-6 * car.mass_kg * (1 + math.sqrt(2 * before_j / car.mass_kg))
            assert kinetic_energy_j(scene.step(1, inputs).car) <= before_j + rounding_j
