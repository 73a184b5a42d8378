"""A recorded run to race against. It has an engine of its own, so it can touch nothing."""

from collections import deque

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.scoring.classification import standings
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.stewarding.names import car_named
from racereferee.physics.block import InputArray
from racereferee.physics.engine import start_engine
from racereferee.races.archive import Archive, File
from racereferee.replay.log.location import Location
from racereferee.replay.log.race_log import intact_race
from racereferee.replay.log.race_topics import race_events
from racereferee.replay.playback.player import Orders, orders_in, play
from racereferee.replay.progress import unreported


@attrs.frozen(eq=False)
class Ghost:
    setup: RaceSetup
    inputs: InputArray
    orders: Orders
    car: int
    """The one that is shown: the race's winner."""

    @classmethod
    def named(cls, store: Location, race_or_file: File) -> "Ghost":
        with Archive(store).log_of(race_or_file) as log:
            race, batches = intact_race(log), [batch.inputs for batch in log.batches()]
            if not batches:
                raise BadInputError("that race never started, so it cannot be a ghost")
        winner = car_named(race, standings(race)[0].driver)
        return cls(race.setup, np.concatenate(batches), orders_in(race_events(log.records)), winner)


class GhostCar:
    """A ghost on the road, played a frame at a time beside a live race."""

    def __init__(self, ghost: Ghost) -> None:
        self._ghost, self._engine = ghost, start_engine(ghost.setup, unreported)

    def advance(self) -> None:
        frame = self._engine.frame
        deque(play(self._engine, self._ghost.inputs[frame : frame + 1], self._ghost.orders), 0)

    def pose(self) -> dict[str, float]:
        now = self._engine.sample(("x_m", "y_m", "heading_rad"))
        return {name: float(values[self._ghost.car]) for name, values in now.items()}
