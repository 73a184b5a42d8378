"""What the author of a plug-in needs. docs/guides/plugins.md shows how to use each name."""

from racereferee.catalogue.mode_packs import ModePack
from racereferee.domain.observations import Observation, Order, OrderKind, Seen
from racereferee.domain.race.timesheet import Ending, Session, TimedCar, TimedLap, Timesheet
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.files.timing.kinds import Format
from racereferee.files.timing.result_file import ResultFile
from racereferee.physics.block import Block
from racereferee.physics.engine import Engine
from racereferee.physics.marshals import Car
from racereferee.physics.road_engine import RoadEngine, Touch

__all__ = [
    "Block",
    "Car",
    "Ending",
    "Engine",
    "Format",
    "ModePack",
    "Observation",
    "Order",
    "OrderKind",
    "RaceSetup",
    "ResultFile",
    "RoadEngine",
    "Seen",
    "Session",
    "TimedCar",
    "TimedLap",
    "Timesheet",
    "Touch",
    "Vehicle",
]
