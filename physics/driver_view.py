"""What a driver is shown before each frame. Sideways values are positive to the right."""

from collections.abc import Callable

import attrs

from racereferee.domain.setup.damage import Tier
from racereferee.physics.game_view import GameView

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
    """Since this car's start, and negative before it."""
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
    """The centre line that many metres further on."""

    def wrong_way_text(self, small_screen: bool = False) -> str | None:
        if not self.wrong_way:
            return None
        return WRONG_WAY_SHORT_TEXT if small_screen else WRONG_WAY_TEXT
