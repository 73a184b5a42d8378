"""A recorded run to race against. It has a simulation of its own, so it can touch nothing."""

import math

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.observations import Order
from racereferee.domain.race.events import OrderGiven
from racereferee.domain.scoring.classification import standings
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.stewarding.procedure import car_named
from racereferee.physics.v1.kernels.step import InputArray
from racereferee.physics.v1.simulation import Simulation
from racereferee.races.archive import Archive, File
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_log import RaceLog, intact_race
from racereferee.replay.log.race_topics import race_events


@attrs.frozen(eq=False)
class Ghost:
    setup: RaceSetup
    inputs: InputArray
    orders: tuple[OrderGiven, ...]
    car: int
    """The one that is shown: the race's winner."""

    @classmethod
    def named(cls, store: Location, race_or_file: File) -> "Ghost":
        with Archive(store).log_of(race_or_file) as log:
            return cls.of(log)

    @classmethod
    def of(cls, log: RaceLog) -> "Ghost":
        race = intact_race(log)
        setup, batches = race.setup, [batch.inputs for batch in log.batches()]
        if not batches:
            raise BadInputError("that race never started, so it cannot be a ghost")
        orders = tuple(one for one in race_events(log.records) if isinstance(one, OrderGiven))
        return cls(
            setup, np.concatenate(batches), orders, car_named(race, standings(race)[0].driver)
        )


class GhostCar:
    def __init__(self, ghost: Ghost) -> None:
        self._ghost, self._simulation = ghost, Simulation(ghost.setup)

    def advance(self) -> None:
        frame = self._simulation.frame
        for order in self._ghost.orders:
            if order.frame == frame:
                self._simulation.order(Order(order.kind, order.car))
        self._simulation.advance(self._ghost.inputs[frame : frame + 1])

    def pose(self) -> dict[str, float]:
        car = self._simulation.cars[self._ghost.car]
        heading_rad = math.atan2(car.heading_y, car.heading_x)
        return {"x_m": car.x_m, "y_m": car.y_m, "heading_rad": heading_rad}
