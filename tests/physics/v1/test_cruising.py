"""The short cut through the end of a frame gives what the long way gives."""

import numpy as np
import pytest

from racereferee.physics.v1.kernels import step
from racereferee.physics.v1.kernels.chassis import move
from racereferee.physics.v1.kernels.cruising import cruise
from racereferee.physics.v1.kernels.passes import disturb
from racereferee.physics.v1.simulation import Simulation
from tests.physics.v1.test_determinism import recording


@pytest.mark.parametrize("name", ["every-vehicle", "pit-stop-in-rain", "mayhem", "drag-race"])
def test_a_cruising_car_ends_its_frame_as_it_would_if_it_were_followed_up(name):
    setup, inputs, _ = recording(f"{name}.race")
    simulation = Simulation(setup)
    memory, race, cars = simulation.memory, simulation.race, simulation.cars
    cruised = []
    for first in range(0, len(inputs) - 7, 7):
        simulation.advance(inputs[first : first + 7])
        before, endings = memory.copy(), []
        for short_cut in (True, False):
            disturb(race)
            move(race)
            if short_cut:
                cruise(race)
                cruised += [not car.eventful for car in cars]
            else:
                for car in cars:
                    car.eventful = 1.0
            step._follow_up(race)
            for car in cars:
                car.fill(eventful=0, cruise_from_m=0, cruise_to_m=0)
            endings.append(memory.copy())
            memory[:] = before
        assert np.array_equal(*endings, equal_nan=True), first
    assert any(cruised)
    assert not all(cruised)
