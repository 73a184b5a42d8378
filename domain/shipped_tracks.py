"""The tracks that come with the product, each drawn as straights and arcs."""

import math
from collections.abc import Callable
from functools import cache

from racereferee.domain.track import Gate, PitLane, Point, Side, Track

_POINT_SPACING_M = 4.0


class _Pen:
    """Draws a centre line from the origin, heading east."""

    def __init__(self, half_width_m: float) -> None:
        self._half_width_m = half_width_m
        self._x_m = self._y_m = self._heading_rad = 0.0
        self.drawn_m = 0.0
        self.points = [self._point()]

    def straight(self, length_m: float) -> "_Pen":
        self._move(length_m)
        return self

    def left(self, degrees: float, radius_m: float) -> "_Pen":
        turn_rad = math.radians(degrees)
        chords = math.ceil(abs(turn_rad) * radius_m / _POINT_SPACING_M)
        for _ in range(chords):
            self._heading_rad += turn_rad / chords / 2
            self._move(2 * radius_m * math.sin(abs(turn_rad) / chords / 2))
            self._heading_rad += turn_rad / chords / 2
        return self

    def right(self, degrees: float, radius_m: float) -> "_Pen":
        return self.left(-degrees, radius_m)

    def _move(self, length_m: float) -> None:
        self._x_m += length_m * math.cos(self._heading_rad)
        self._y_m += length_m * math.sin(self._heading_rad)
        self.drawn_m += length_m
        self.points.append(self._point())

    def _point(self) -> Point:
        # Rounded to the millimetre, so that no platform's sine shows in a recorded track.
        x_m, y_m = round(self._x_m, 3) + 0.0, round(self._y_m, 3) + 0.0
        return Point(x_m, y_m, self._half_width_m, self._half_width_m)


def _four_gates() -> Track:
    pen, gates = _Pen(6.2), []
    for straight_m in (170.0, 180.0, 340.0, 180.0):
        pen.straight(straight_m).left(45, 20)
        gates.append(Gate(at_m=round(pen.drawn_m, 1), corner_speed_mps=15.5))
        pen.left(45, 20)
    return Track(
        id="four-gates",
        name="Four Gates",
        points=tuple(pen.points),
        gates=tuple(gates),
        pit_lane=PitLane(side=Side.RIGHT, before_line_m=80.0, after_line_m=80.0),
    )


_DRAWINGS: dict[str, Callable[[], Track]] = {"four-gates": _four_gates}
TRACK_IDS = tuple(_DRAWINGS)


@cache
def shipped_track(track_id: str) -> Track:
    """The track with one of the `TRACK_IDS`."""
    return _DRAWINGS[track_id]()
