"""Draws a centre line as straights and arcs."""

import math

import attrs

from racereferee.domain.setup.track import Point

_POINT_SPACING_M = 4.0


class Pen:
    """Draws a centre line from the origin, heading east."""

    def __init__(self, half_width_m: float) -> None:
        self._half_width_m = half_width_m
        self._x_m = self._y_m = self._heading_rad = 0.0
        self.drawn_m = 0.0
        self.points = [self._point()]

    def straight(self, length_m: float) -> "Pen":
        self._move(length_m)
        return self

    def left(self, degrees: float, radius_m: float) -> "Pen":
        turn_rad = math.radians(degrees)
        chords = math.ceil(abs(turn_rad) * radius_m / _POINT_SPACING_M)
        for _ in range(chords):
            self._heading_rad += turn_rad / chords / 2
            self._move(2 * radius_m * math.sin(abs(turn_rad) / chords / 2))
            self._heading_rad += turn_rad / chords / 2
        return self

    def right(self, degrees: float, radius_m: float) -> "Pen":
        return self.left(-degrees, radius_m)

    def loop(self) -> tuple[Point, ...]:
        """Close a circuit by repeating what was drawn, which must turn through 180 degrees."""
        *half, end = self.points
        again = [
            attrs.evolve(p, x_m=round(end.x_m - p.x_m, 3), y_m=round(end.y_m - p.y_m, 3))
            for p in half
        ]
        return (*half, *again)

    def _move(self, length_m: float) -> None:
        self._x_m += length_m * math.cos(self._heading_rad)
        self._y_m += length_m * math.sin(self._heading_rad)
        self.drawn_m += length_m
        self.points.append(self._point())

    def _point(self) -> Point:
        # Rounded to the millimetre, so that no platform's sine shows in a recorded track.
        x_m, y_m = round(self._x_m, 3) + 0.0, round(self._y_m, 3) + 0.0
        return Point(x_m, y_m, self._half_width_m, self._half_width_m)
