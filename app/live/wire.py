"""A driver's view as JSON, and back. The road is not sent each frame: the client has the track."""

from collections.abc import Callable
from typing import Any

import cattrs

from racereferee.physics.driver_view import DriverView, RoadPoint, Viewpoint
from racereferee.physics.road import Road

_converter = cattrs.Converter()
_converter.register_structure_hook_func(
    lambda kind: kind == Callable[[float], RoadPoint], lambda road_ahead, _: road_ahead
)


def view_as_data(view: DriverView) -> dict[str, Any]:
    data: dict[str, Any] = _converter.unstructure(view)
    del data["road_ahead"]
    return data


def view_from(data: dict[str, Any], road: Road) -> DriverView:
    return _converter.structure(data | {"road_ahead": Viewpoint(road, data).road_ahead}, DriverView)
