"""Valid set-ups whose numbers stand at the ends of their ranges, as a hostile file's would."""

import math
import random
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from racereferee import Referee
from racereferee.catalogue.race_plan import RacePlan
from racereferee.domain.inputs import INPUT_BYTES
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.validation import faults_in
from racereferee.physics.v1.kernels.car import LANES, Car
from racereferee.physics.v1.simulation import Simulation
from racereferee.recording.grid import grid_for

Place = tuple[str | int, ...]


def extreme_setup(chance: random.Random) -> RaceSetup:
    modes = Referee.catalogue("modes")
    setup = grid_for(RacePlan(mode=modes.find(chance.choice(list(modes.ids)))), (), None).setup
    for place in (("mode",), ("track",), ("entries", 0)):
        part = setup.entries[0] if len(place) > 1 else getattr(setup, place[0])
        ranged = list(_ranged(part, ()))
        chosen = chance.sample(ranged, min(len(ranged), chance.choice([3, 10, 40])))
        part = _with_valid(part, [(inner, chance.choice(ends)) for inner, ends in chosen])
        changed = _with(setup, place, part)
        setup = setup if faults_in(changed) else changed
    return setup


def drive_wildly(setup: RaceSetup, chance: random.Random, frames: int) -> None:
    """Drive with random inputs. Fail if the step's numbers could index outside its tables."""
    simulation = Simulation(setup)
    race, cars = simulation.race, len(setup.entries)
    starts = [car.start for car in (*simulation.cars, *simulation.extras)]
    car_cells = np.add.outer(starts, LANES * np.arange(len(Car.FIELDS)))
    cells_in_use = np.append(car_cells, np.arange(len(race.FIELDS)))
    for _ in range(frames // 30):
        held = np.frombuffer(chance.randbytes(cars * INPUT_BYTES), np.uint8).reshape(cars, -1)
        held = held * np.array([1, 1, chance.random() < 0.2, chance.random() < 0.2], np.uint8)
        simulation.advance(np.tile(held, (30, 1, 1)))
        if not np.isfinite(simulation.memory[cells_in_use]).all():
            raise ArithmeticError(f"the state is not finite by frame {simulation.frame}")
        if not all(0 <= car.station < race.stations for car in simulation.cars):
            raise IndexError(f"a car is off the table of stations by frame {simulation.frame}")


def _with_valid(part: Any, changes: list[tuple[Place, Any]]) -> Any:
    """Make the changes that leave `part` valid. Checking is slow, so it tries many at once."""
    changed = part
    for place, new in changes:
        changed = _with(changed, place, new)
    if not faults_in(changed):
        return changed
    if not (half := len(changes) // 2):
        return part
    return _with_valid(_with_valid(part, changes[:half]), changes[half:])


def _ranged(value: Any, place: Place, ends: Any = None) -> Iterator[tuple[Place, list[Any]]]:
    if isinstance(value, tuple):
        for at, item in enumerate(value[:3]):
            yield from _ranged(item, (*place, at), ends)
    elif attrs.has(type(value)):
        for field in attrs.fields(type(value)):
            inner = getattr(value, field.name)
            yield from _ranged(inner, (*place, field.name), field.metadata.get("range"))
    elif ends and isinstance(value, float):
        yield place, [*map(float, ends), math.nextafter(*ends)]
    elif ends and value is not None:
        yield place, list(ends)


def _with(value: Any, place: Place, new: Any) -> Any:
    if not place:
        return new
    step, rest = place[0], place[1:]
    if isinstance(step, int):
        return (*value[:step], _with(value[step], rest, new), *value[step + 1 :])
    return attrs.evolve(value, **{step: _with(getattr(value, step), rest, new)})
