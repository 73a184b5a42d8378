"""A given track, fitted to a recording's own coordinates."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.track import Point, Track
from racereferee.physics.road import Road, road_for
from racereferee.replay.telemetry.course import Column
from racereferee.replay.telemetry.detector.cleaning import Trace
from racereferee.replay.telemetry.detector.locating import Map, Placed, placed_near, stations_at
from racereferee.replay.telemetry.detector.series import between, norm, total, whole, wrapped

_MARKS = 100
_MOST_SHIFTS = 1500
_SAMPLES = 3000
_STRETCH_M = 80.0
_ON_THE_ROAD_M = 0.02
_EXCURSIONS_M = 0.25
"""Cars that leave the track add this much misfit, so it is no reason to move the track."""
_WORST_MISFIT_M = 1.5
"""How far beyond the edges the cars may be on average, where none counts as more than 5 m."""


class Move(NamedTuple):
    """From a source's places to a road's: a mirror in the x axis, a turn, and then a shift."""

    east_m: float = 0.0
    north_m: float = 0.0
    cos: float = 1.0
    sin: float = 0.0
    mirror: int = 1

    def turned(self, x: Column, y: Column) -> tuple[Column, Column]:
        y = y * self.mirror
        return x * self.cos - y * self.sin, x * self.sin + y * self.cos

    def places(self, x_m: Column, y_m: Column) -> tuple[Column, Column]:
        x_m, y_m = self.turned(x_m, y_m)
        return x_m + self.east_m, y_m + self.north_m

    def of(self, trace: Trace) -> Trace:
        x_m, y_m = self.places(trace.x_m, trace.y_m)
        moved = attrs.evolve(trace, x_m=x_m, y_m=y_m)
        if self[2:] == (1, 0, 1):
            return moved
        way_x, way_y = self.turned(trace.way_x, trace.way_y)
        east, north = self.turned(trace.heading_x, trace.heading_y)
        return attrs.evolve(moved, way_x=way_x, way_y=way_y, heading_x=east, heading_y=north)


class Fit(NamedTuple):
    misfit_m: float
    track: Track
    move: Move


def to_origin(track: Track) -> Move:
    return Move(-track.points[0].x_m, -track.points[0].y_m)


class Fitter:
    """Tries a track against a sample of the places at which the cars were moving."""

    def __init__(self, track: Track, traces: Sequence[Trace]) -> None:
        self._track = track
        stride = sum(int((one.speed_mps > 5).sum()) for one in traces) // _SAMPLES + 1
        rows = [np.flatnonzero(one.speed_mps > 5)[::stride] for one in traces]
        self._x_m, self._y_m, self._way_x, self._way_y = (
            np.concatenate([getattr(one, name)[at] for one, at in zip(traces, rows, strict=True)])
            for name in ("x_m", "y_m", "way_x", "way_y")
        )
        if not len(self._x_m):
            raise BadInputError("no car moves in this recording")

    def as_written(self) -> Fit:
        """Return the better of the track's own coordinates and those of its road."""
        fits = (self._fit(self._track, move) for move in (to_origin(self._track), Move()))
        return min(fits, key=_misfit)

    def is_exact(self, fit: Fit) -> bool:
        return fit.misfit_m < _ON_THE_ROAD_M

    def best(self, found: Road, origin: Point) -> Fit:
        """Fit the track to the road that the cars drew, which has its origin at `origin`."""
        track, length_m = self._track, road_for(self._track).length_m
        rough = sorted(self._rough(found, origin), key=lambda one: one[0])
        written, fits = self.as_written(), []
        if rough:
            # A shape can fit in several ways. The plainest wins, and then the nearest line.
            close = [one for one in rough if one[0] <= 1.3 * rough[0][0] + 1]
            _, _, chosen, move = min(close, key=lambda one: one[1])
            fits = [self._fit(chosen, self._refined(road_for(chosen), move))]
        fit = min([written, *fits], key=_misfit)
        fit = written if written.misfit_m <= 1.5 * fit.misfit_m + _EXCURSIONS_M else fit
        if fit.misfit_m > _WORST_MISFIT_M:
            raise BadInputError(
                f"the track {track.id!r} does not fit the recording: it is {length_m:.0f} m long, "
                f"and the cars drive {'a lap' if found.closed else 'a road'} of "
                f"{found.length_m:.0f} m{' of another shape' * bool(rough)}; "
                "leave the track out, and the road is found from the cars"
            )
        return fit

    def _placed(self, road: Road, move: Move) -> Placed:
        places, ways = move.places(self._x_m, self._y_m), move.turned(self._way_x, self._way_y)
        return Map(road).place(*places, *ways, np.ones(len(self._x_m), bool))

    def _fit(self, track: Track, move: Move) -> Fit:
        road = road_for(track)
        along_m, offset_m = self._placed(road, move)
        at, (way_x, way_y) = stations_at(road, along_m), move.turned(self._way_x, self._way_y)
        x_m, y_m = move.places(self._x_m, self._y_m)
        apart_m = np.maximum(abs(offset_m), norm(x_m - road.x_m[at], y_m - road.y_m[at]) - 5)
        beyond_m = apart_m - np.where(offset_m > 0, road.right_m[at], road.left_m[at])
        onward = way_x * road.tangent_x[at] + way_y * road.tangent_y[at] > 0
        return Fit(total(np.where(onward, np.clip(beyond_m, 0, 5), 5)) / len(at), track, move)

    def _rough(
        self, found: Road, origin: Point
    ) -> Iterator[tuple[float, tuple[int, float], Track, Move]]:
        """Yield the best turn and shift for each way that the two lines could lie together."""
        share = (np.arange(_MARKS) + 0.5) / _MARKS
        x_m, y_m = (
            between(share * found.length_m, found.along_m, one) for one in (found.x_m, found.y_m)
        )
        middle = total(x_m) / _MARKS, total(y_m) / _MARKS
        own_x, own_y = whole((x_m - middle[0]) * 100), whole((y_m - middle[1]) * 100)
        middle_m = np.array([middle[0] + origin.x_m]), np.array([middle[1] + origin.y_m])
        for backwards, track in enumerate((self._track, _reversed(self._track))):
            road = road_for(track)
            ratio = found.length_m / road.length_m
            if found.closed and not (road.closed and 0.85 < ratio < 1.15):
                return
            shifts_m = road.along_m[: road.stations : road.stations // _MOST_SHIFTS + 1]
            along_m = shifts_m[:, None] + share * (road if found.closed else found).length_m
            along_m = along_m % road.length_m if road.closed else along_m
            x_cm, y_cm = (
                whole(between(along_m, road.along_m, v) * 100) for v in (road.x_m, road.y_m)
            )
            mean_x, mean_y = x_cm.sum(axis=1) // _MARKS, y_cm.sum(axis=1) // _MARKS
            x_cm, y_cm = x_cm - mean_x[:, None], y_cm - mean_y[:, None]
            spread = (x_cm * x_cm + y_cm * y_cm + own_x * own_x + own_y * own_y).sum(axis=1)
            for mirror in (1, -1):
                cos = (own_x * x_cm + mirror * own_y * y_cm).sum(axis=1) / 1.0
                sin = (own_x * y_cm - mirror * own_y * x_cm).sum(axis=1) / 1.0
                size = np.maximum(norm(cos, sin), 1)
                error_m = np.sqrt(np.maximum(spread - 2 * size, 0) / _MARKS) / 100
                dips = (error_m <= np.roll(error_m, 1)) & (error_m <= np.roll(error_m, -1))
                for at in np.flatnonzero(dips).tolist():
                    move = Move(0, 0, float(cos[at] / size[at]), float(sin[at] / size[at]), mirror)
                    east_m, north_m = (float(one[0]) for one in move.turned(*middle_m))
                    move = Move(mean_x[at] / 100 - east_m, mean_y[at] / 100 - north_m, *move[2:])
                    from_line_m = abs(wrapped(shifts_m[at], road.length_m))
                    yield error_m[at], (2 * backwards + (mirror < 0), from_line_m), track, move

    def _refined(self, road: Road, move: Move) -> Move:
        """Nudge a move until the widest cars are as far from one edge as from the other."""
        along_m = self._placed(road, move).along_m
        for step in range(16):
            x_m, y_m = move.places(self._x_m, self._y_m)
            along_m, offset_m = placed_near(road, x_m, y_m, along_m)
            at = stations_at(road, along_m)
            off_m = offset_m - (road.right_m[at] - road.left_m[at]) / 2
            wide = abs(off_m) * 2 / (road.right_m[at] + road.left_m[at])
            square = wide * wide
            weight = np.where(wide < 1, square * square * square, 1 / (square * square + 1e-9))
            # Where cars leave the road, as for the pit lane, the widest say nothing of its edges.
            stretch = whole(road.along_m[at] / _STRETCH_M) - int(road.first_station_m // _STRETCH_M)
            left = np.bincount(stretch + 1, wide > 1.4, stretch.max() + 3) > 0
            weight /= np.where(left[stretch] | left[stretch + 1] | left[stretch + 2], 1e6, 1)
            weight, gain = (weight, 0.25) if step > 3 else (1 / (1 + square), 1.0)
            right_x, right_y = road.tangent_y[at], -road.tangent_x[at]
            pulls = [right_x, right_y, (x_m * right_y - y_m * right_x) / road.length_m]
            east_m, north_m, turn = _least_squares(pulls, -gain * off_m, weight)
            size = float(norm(np.array(1.0), np.array(turn / road.length_m)))
            nudge = Move(east_m, north_m, 1 / size, turn / road.length_m / size)
            shift = nudge.places(np.array(move.east_m), np.array(move.north_m))
            cos, sin = nudge.turned(np.array(move.cos), np.array(move.sin))
            move = Move(float(shift[0]), float(shift[1]), float(cos), float(sin), move.mirror)
        return move


def _misfit(fit: Fit) -> float:
    return fit.misfit_m


def _least_squares(pulls: list[Column], wanted: Column, weight: Column) -> list[float]:
    """Return how much of each pull comes nearest to `wanted`. A pull that does nothing gets 0."""
    rows = [[total(weight * one * other) for other in (*pulls, wanted)] for one in pulls]
    for at, row in enumerate(rows):
        row[at] += 1e-5 * total(weight) + 1e-9
    for at in range(len(rows)):
        pivot = rows[at] = [value / rows[at][at] for value in rows[at]]
        rows = [
            row if row is pivot else [a - row[at] * b for a, b in zip(row, pivot, strict=True)]
            for row in rows
        ]
    return [row[-1] for row in rows]


def _reversed(track: Track) -> Track:
    """Return a track's road as it is driven the other way, from the same line on a circuit."""
    points = track.path[::-1][: len(track.points)]
    swapped = tuple(Point(one.x_m, one.y_m, one.left_m, one.right_m) for one in points)
    return Track(
        id=track.id, name=track.name, kind=track.kind, points=swapped, run_off_m=track.run_off_m
    )
