"""A driver's view as JSON, and back. The road is not sent each frame: the client has the track."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cattrs

from racereferee.physics.builtin.driver_views import Eyes, Pose
from racereferee.physics.driver_view import DriverView, RoadPoint
from racereferee.physics.road import Road

_converter = cattrs.Converter()
_converter.register_structure_hook_func(
    lambda kind: kind == Callable[[float], RoadPoint], lambda road_ahead, _: road_ahead
)


class _SentPose(NamedTuple):
    x_m: float
    y_m: float
    along_m: float
    heading_x: float
    heading_y: float


def view_as_data(view: DriverView, pose: Pose) -> dict[str, Any]:
    data: dict[str, Any] = _converter.unstructure(view)
    del data["road_ahead"]
    return data | {"heading_x": pose.heading_x, "heading_y": pose.heading_y}


def view_from(data: dict[str, Any], road: Road) -> DriverView:
    eyes = Eyes(road, _SentPose(*(data[name] for name in _SentPose._fields)))
    return _converter.structure(data | {"road_ahead": eyes.road_ahead}, DriverView)
