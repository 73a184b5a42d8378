"""A driver's view as JSON, and back. The road is not sent each frame: the client has the track."""

from collections.abc import Callable
from typing import Any

import cattrs

from racereferee.physics.driver_view import DriverView, RoadPoint, Viewpoint
from racereferee.physics.engine import Engine
from racereferee.physics.road import Road

_HEADING = ("heading_x", "heading_y")
_converter = cattrs.Converter()
_converter.register_structure_hook_func(
    lambda kind: kind == Callable[[float], RoadPoint], lambda road_ahead, _: road_ahead
)


def view_as_data(engine: Engine, car: int) -> dict[str, Any]:
    data: dict[str, Any] = _converter.unstructure(engine.view(car))
    del data["road_ahead"]
    heading = {name: float(one[car]) for name, one in engine.sample(_HEADING).items()}
    return data | heading | {"pit_stop": engine.pit_stop(car)}


def view_from(data: dict[str, Any], road: Road) -> DriverView:
    return _converter.structure(data | {"road_ahead": Viewpoint(road, data).road_ahead}, DriverView)
