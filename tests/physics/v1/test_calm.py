"""What a calm frame takes from the frame before is what it would have worked out for itself."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from racereferee.domain.inputs import INPUT_BYTES
from racereferee.domain.observations import Order, OrderKind, Seen
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.domain.setup.ruleset import Sky, WeatherChange
from racereferee.domain.setup.shipped_vehicles import VEHICLES
from racereferee.physics.block import Block
from racereferee.physics.v1.kernels.car import LANES, Car
from racereferee.physics.v1.kernels.passes import is_calm
from racereferee.physics.v1.kernels.step import run_frames
from racereferee.physics.v1.simulation import Simulation
from tests.physics.v1.test_properties import flailing, seeds
from tests.support.scenes import BotRace, Scene, only

_LISTED_AT = Car.FIELDS.index("listed_at_m")


def one_by_one(simulation, inputs):
    """Each call starts afresh, so no frame is calm and the neighbours are always listed anew."""
    return Block.joined([simulation.advance(row[np.newaxis]) for row in inputs])


def fields_of(simulation):
    cells = np.delete(np.arange(len(Car.FIELDS)), _LISTED_AT) * LANES
    return [simulation.memory[car.start + cells].tolist() for car in simulation.cars]


def mostly_bots(race, seed, frames):
    """Bots keep a race calm. Now and then each has a fit, which brings on everything else."""
    chance, parts = np.random.default_rng(seed), []
    while race.frame < frames and not race.over:
        parts.append(race.bots.race(int(chance.integers(60, 400))))
        fit = flailing(chance.integers(2**32), int(chance.integers(1, 40)), len(race.cars))
        fit[..., 3] |= chance.integers(0, 256, len(race.cars), np.uint8) * (chance.random() < 0.3)
        parts.append(race.advance(fit))
    return Block.joined(parts).inputs


@given(st.lists(st.sampled_from(list(VEHICLES)), min_size=1, max_size=10), st.booleans(), seeds)
@settings(max_examples=15)
def test_frames_run_together_end_as_they_do_one_by_one(vehicles, steadied, seed):
    rules = {"assists": only(stability_control=1.0)} if steadied else {}
    rules |= {"weather_changes": (WeatherChange(at_s=9, sky=Sky.RAIN),), "time_limit_s": 30}
    race = BotRace(*vehicles, levels=Difficulty.PRO, seed=seed, **rules)
    inputs = mostly_bots(race, seed, 2000)
    together, apart = Simulation(race.setup), Simulation(race.setup)
    for part in np.array_split(inputs, 10):
        quick, slow = together.advance(part), one_by_one(apart, part)
        assert quick.hashes.tolist() == slow.hashes.tolist()
        assert quick.observations == slow.observations
        assert fields_of(together) == fields_of(apart)


@pytest.fixture(scope="module")
def racing():
    race = BotRace("gt", "gt", "gt")
    return race.setup, race.go(30)


def frame_by_frame_in_one_call(simulation, inputs, before_frame):
    step = simulation.runner_of(run_frames)

    def runner(given, hashes, first, end):
        for row in range(first, end):
            before_frame()
            step(given, hashes, row, row + 1)
        return end

    return simulation.run(inputs, runner)


def test_most_frames_of_a_clean_race_are_calm(racing):
    simulation, calm = Simulation(racing[0]), []
    frame_by_frame_in_one_call(simulation, racing[1], lambda: calm.append(is_calm(simulation.race)))
    assert 0.7 < np.mean(calm) < 1


def test_an_order_given_in_a_calm_spell_is_under_that_frames_hash(racing):
    setup, inputs = racing
    quick, slow, ordered_at = Simulation(setup), Simulation(setup), []
    order = Order(OrderKind.DRIVE_THROUGH, 1)

    def order_once():
        if quick.frame > 600 and is_calm(quick.race) and not ordered_at:
            ordered_at.append(quick.frame)
            quick.order(order)

    hashes = frame_by_frame_in_one_call(quick, inputs, order_once).hashes
    slow.advance(inputs[: ordered_at[0]])
    slow.order(order)
    assert hashes[ordered_at[0]] == slow.advance(inputs[ordered_at[0] :]).hashes[0]


def shunt():
    return Scene("gt", "gt").put(500, 30).put(515, 20, car=1)


def last_second():
    return Scene("gt", time_limit_s=2).put(500, 30)


@pytest.mark.parametrize(("scene", "kind"), [(shunt, Seen.TOUCH), (last_second, Seen.CAR_RETIRED)])
def test_what_breaks_into_a_calm_spell_is_under_that_frames_hash(scene, kind):
    together, apart = scene(), scene()
    coasting = np.zeros((119, len(together.cars), INPUT_BYTES), np.uint8)
    quick, slow = together.advance(coasting), one_by_one(apart, coasting)
    assert kind in [seen.kind for seen in quick.observations]
    assert quick.hashes.tolist() == slow.hashes.tolist()
