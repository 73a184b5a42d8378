"""What a driver is shown before each frame. Sideways values are positive to the right."""

from collections.abc import Callable, Mapping

import attrs

from racereferee.domain.setup.damage import Tier
from racereferee.physics.game_view import GameView
from racereferee.physics.road import Road

POSE = ("x_m", "y_m", "along_m", "heading_x", "heading_y")
WRONG_WAY_TEXT = "WRONG WAY - RETURN TO CIRCUIT DIRECTION"
WRONG_WAY_SHORT_TEXT = "WRONG WAY - TURN AROUND"


@attrs.frozen
class RoadPoint:
    """A point of the centre line, as seen from the car."""

    ahead_m: float
    right_m: float
    curvature_per_m: float
    """Positive in a right-hand bend."""
    width_m: float


@attrs.frozen
class Rival:
    """Another car, as seen from this one."""

    name: str
    ahead_m: float
    right_m: float
    speed_mps: float


@attrs.frozen(kw_only=True)
class DriverView:
    frame: int
    time_s: float
    """The time since this car's start. It is negative before the start."""
    started: bool
    finished: bool
    lap: int
    position: int
    speed_mps: float
    """Along the car's heading, and negative when it rolls backward."""
    sideways_mps: float
    yaw_rate_rps: float
    rpm: float
    gear: int
    shift_light: bool
    nitrous_s: float
    x_m: float
    y_m: float
    heading_x: float = 1.0
    heading_y: float = 0.0
    """With `heading_x`, the unit vector along which the car points."""
    along_m: float
    offset_m: float
    heading_error_rad: float
    """How far the car points to the right of the road."""
    off_pavement: bool
    tyre_wear: float
    damage: Tier
    in_pit_lane: bool
    pit_box_ahead_m: float | None
    """Distance to this car's box, once it has asked to stop."""
    pit_window_open: bool
    """True when pressing the action button now would be a hit."""
    wrong_way: bool
    racing_line_offset_m: float | None
    """Where the racing line runs here, if that assist is on."""
    suggested_brake: float | None
    """How hard to brake for the bends ahead, if the cornering suggestion is on."""
    rivals: tuple[Rival, ...]
    """Cars within 150 m along the road, nearest first."""
    game: GameView
    road_ahead: Callable[[float], RoadPoint] = attrs.field(eq=False, repr=False)
    """Returns the point of the centre line that is the given number of metres ahead."""

    def wrong_way_text(self, small_screen: bool = False) -> str | None:
        if not self.wrong_way:
            return None
        return WRONG_WAY_SHORT_TEXT if small_screen else WRONG_WAY_TEXT


class Viewpoint:
    """Where a car is and which way it points. It is a copy, so a view never changes."""

    def __init__(self, road: Road, pose: Mapping[str, float]) -> None:
        self._road = road
        self._x_m, self._y_m, self._along_m = pose["x_m"], pose["y_m"], pose["along_m"]
        self._heading_x, self._heading_y = pose["heading_x"], pose["heading_y"]

    def ahead_and_right(self, east: float, north: float) -> tuple[float, float]:
        return (
            east * self._heading_x + north * self._heading_y,
            east * self._heading_y - north * self._heading_x,
        )

    def see(self, x_m: float, y_m: float) -> tuple[float, float]:
        return self.ahead_and_right(x_m - self._x_m, y_m - self._y_m)

    def road_ahead(self, distance_m: float) -> RoadPoint:
        road = self._road
        place = (self._along_m + distance_m - road.first_station_m) / road.spacing_m
        place = place % road.stations if road.closed else min(max(place, 0), road.stations)
        index = min(int(place), road.stations - 1)
        x_m, y_m = (
            column.item(index) + (column.item(index + 1) - column.item(index)) * (place - index)
            for column in (road.x_m, road.y_m)
        )
        width_m = road.left_m.item(index) + road.right_m.item(index)
        return RoadPoint(*self.see(x_m, y_m), -road.curvature_per_m.item(index), width_m)
