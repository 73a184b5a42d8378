"""The road, found from the cars' own paths."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Accuracy
from racereferee.domain.setup.track import (
    MAX_LENGTH_M,
    MIN_LENGTH_M,
    Point,
    Track,
    TrackKind,
)
from racereferee.physics.road import Road, road_for
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.cleaning import Trace
from racereferee.replay.telemetry.detector.locating import Map, stations_at
from racereferee.replay.telemetry.detector.series import (
    between,
    norm,
    quantile,
    quantiles_by,
    smoothed,
    travelled_m,
    unit,
    whole,
    wrapped,
)

_STEP_M = 5.0
_SAME_PLACE_M = 20.0
_LOOKED_AT = 8
"""The cars that went furthest, in whose paths a lap is looked for."""
_ENOUGH_LAPS = 30
_ENOUGH_SAMPLES = 40_000
_STATIONS_TO_A_STRETCH = 5
_MOST_SLANT, _BENT_POINTS = 0.08, 8
_HALF_WIDTH_M = 5.0
"""The least that a road is taken to reach on each side."""


class Outline(NamedTuple):
    """A centre line and its widths, in the source's own places."""

    x_m: Column
    y_m: Column
    right_m: Column
    left_m: Column
    closed: bool

    def track(self, name: str = "") -> Track:
        rows = (whole(np.array(self[:4]).T * 1000) / 1000).tolist()
        kind = TrackKind.CIRCUIT if self.closed else TrackKind.STAGE
        track = Track(id="recorded", name=name, kind=kind, points=tuple(Point(*r) for r in rows))
        if fault := next(track.conflicts(), None):
            raise BadInputError(f"the cars' paths do not make a road: {fault.problem}")
        return track

    def squared_to(self, way_x: float, way_y: float) -> "Outline":
        """Bend a circuit a little, to cross its line this way. Cars often cross at a slant."""
        ahead_x, ahead_y = unit(self.x_m[1] - self.x_m[-1], self.y_m[1] - self.y_m[-1])
        slant = ahead_x * way_y - ahead_y * way_x
        if abs(slant) > _MOST_SLANT or len(self.x_m) < 4 * _BENT_POINTS:
            return self
        rows = wrapped(np.arange(len(self.x_m)), len(self.x_m))
        fade = np.clip(2 - 2 * abs(rows) / _BENT_POINTS, 0, 1)
        left_m = slant * rows * norm(self.x_m[1] - self.x_m[0], self.y_m[1] - self.y_m[0]) * fade
        return self._replace(x_m=self.x_m - ahead_y * left_m, y_m=self.y_m + ahead_x * left_m)


class _Line(NamedTuple):
    """A car's path in even steps."""

    x_m: Column
    y_m: Column
    time_ms: Column
    guessed: Mask
    """True in a gap."""

    def part(self, rows: slice) -> "_Line":
        return _Line(self.x_m[rows], self.y_m[rows], self.time_ms[rows], self.guessed[rows])


def find_outline(traces: Sequence[Trace], accuracy: Accuracy) -> Outline:
    """Return a circuit if a car comes round to where it was, and else an open road."""
    furthest_first = filter(None, map(_in_steps, sorted(traces, key=_driven_mm, reverse=True)))
    lines, laps = list[_Line](), list[_Line]()
    while (
        len(lines) < _LOOKED_AT
        and len(laps) < _ENOUGH_LAPS
        and (line := next(furthest_first, None))
    ):
        lines.append(line)
        laps += _laps_in(line)
    if laps and _most_of_the_driving(laps, lines[0]):
        usual = quantile([len(lap.x_m) for lap in laps])
        laps = [lap for lap in laps if abs(len(lap.x_m) - usual) <= 0.03 * usual + 1]
        # The quickest lap is the least likely to hold a spin or the pit lane.
        best = min(laps, key=lambda lap: (lap.guessed.sum(), lap.time_ms[-1] - lap.time_ms[0]))
        x_m, y_m, closed = *_joined_up(best), True
    else:
        x_m, y_m, closed = *_open_road([*lines, *furthest_first]), False
    x_m, y_m = _without_kinks(x_m, y_m, closed)
    if (len(x_m) - 1) * _STEP_M < MIN_LENGTH_M:
        raise BadInputError(f"no car drives {MIN_LENGTH_M:.0f} m one way, so no road can be found")
    widths_m = np.full(len(x_m), _HALF_WIDTH_M)
    return _centred(Outline(x_m, y_m, widths_m, widths_m, closed), traces, accuracy)


def _driven_mm(trace: Trace) -> int:
    seen = (trace.speed_mps[1:] > 2) & ~trace.after_gap[1:]
    return int(whole(trace.speed_mps[1:] * np.diff(trace.time_ms) * seen).sum())


def _in_steps(trace: Trace) -> _Line | None:
    """Return a car's path while it moves, so that noise adds no length where it stands."""
    rows = np.flatnonzero(trace.speed_mps > 2)
    if len(rows) < 2:
        return None
    x_m, y_m, gaps = trace.x_m[rows], trace.y_m[rows], np.cumsum(trace.after_gap)[rows]
    gone_m = travelled_m(x_m, y_m)
    wanted_m = np.arange(int(min(gone_m[-1], 3 * MAX_LENGTH_M) / _STEP_M) + 1) * _STEP_M
    after = np.clip(np.searchsorted(gone_m, wanted_m), 1, len(rows) - 1)
    share = (wanted_m - gone_m[after - 1]) / np.maximum(gone_m[after] - gone_m[after - 1], 1e-9)
    east_m, north_m, time_ms = (
        one[after - 1] + np.diff(one)[after - 1] * share for one in (x_m, y_m, trace.time_ms[rows])
    )
    return _Line(east_m, north_m, time_ms, gaps[after] != gaps[after - 1])


def _laps_in(line: _Line) -> Iterator[_Line]:
    """Yield stretches that end where they began, with the car going the same way from there."""
    x_m, y_m, count = line.x_m, line.y_m, len(line.x_m)
    least = int(MIN_LENGTH_M / _STEP_M) + 4
    if count <= least:
        return
    way_x, way_y = unit(np.gradient(x_m), np.gradient(y_m))
    for first in sorted({0, 4, *range(0, count, count // 12 + 1)}):
        later = slice(first + least, first + int(MAX_LENGTH_M / _STEP_M))
        apart_m = norm(x_m[later] - x_m[first], y_m[later] - y_m[first])
        alike = way_x[later] * way_x[first] + way_y[later] * way_y[first] > 0.7
        near = (apart_m < _SAME_PLACE_M) & alike & ~line.guessed[later]
        for begins in np.flatnonzero(np.diff(near, prepend=False) & near)[:4].tolist():
            last = later.start + begins + int(np.argmin(apart_m[begins : begins + 9]))
            on = np.arange(min(count - last, (last - first) // 2, 60))
            off_m = norm(x_m[last + on] - x_m[first + on], y_m[last + on] - y_m[first + on])
            lap = line.part(slice(first, last + 1))
            if quantile(off_m, 0.8) < _SAME_PLACE_M and 5 * lap.guessed.sum() < last - first:
                yield lap
                break


def _most_of_the_driving(laps: list[_Line], line: _Line) -> bool:
    """Return whether the laps are the road itself, and not one loop on the way along it."""
    lap = max(laps, key=lambda one: len(one.x_m))
    lap = lap.part(slice(None, None, len(lap.x_m) // 2000 + 1))
    rows = np.flatnonzero(~line.guessed)
    rows = rows[:: len(rows) // 50 + 1, None]
    return quantile(norm(line.x_m[rows] - lap.x_m, line.y_m[rows] - lap.y_m).min(axis=1)) < 50


def _joined_up(lap: _Line) -> tuple[Column, Column]:
    """Ease the end of a lap across the road, to meet its beginning."""
    ease = np.maximum(np.arange(len(lap.x_m)) - max(len(lap.x_m) - 31, 0), 0)
    x_m, y_m = (one + (one[0] - one[-1]) * ease / ease[-1] for one in (lap.x_m, lap.y_m))
    return x_m[:-1], y_m[:-1]


def _open_road(lines: list[_Line]) -> tuple[Column, Column]:
    """Return the longest path, carried on at both ends by any car that went further."""
    pieces = [piece for line in lines for piece in _unbroken(line)]
    if not pieces:
        return np.zeros(1), np.zeros(1)
    pieces.sort(key=lambda piece: -piece.shape[1])
    road = pieces[0]
    for _ in ("forwards", "backwards"):
        for piece in pieces[1:200]:
            apart_m = norm(*(piece - road[:, -1:]))
            at = int(np.argmin(apart_m))
            if apart_m[at] < _SAME_PLACE_M and 0 < at < piece.shape[1] - 2:
                (ax, ay), (bx, by) = road[:, -1] - road[:, -2], piece[:, at + 1] - piece[:, at]
                if ax * bx + ay * by > 0.7 * _STEP_M * _STEP_M:
                    moved = piece[:, at + 1 :] + road[:, -1:] - piece[:, at : at + 1]
                    road = np.concatenate([road, moved], axis=1)
        road, pieces = road[:, ::-1], [piece[:, ::-1] for piece in pieces]
    return road[0], road[1]


def _unbroken(line: _Line) -> Iterator[Column]:
    """Yield the parts of a path between its long gaps."""
    known = np.flatnonzero(~line.guessed)
    for rows in np.split(known, np.flatnonzero(np.diff(known) > 40) + 1)[:200]:
        if len(rows) > 2:
            yield np.array([line.x_m, line.y_m])[:, rows[0] : rows[-1] + 1]


def _without_kinks(x_m: Column, y_m: Column, closed: bool) -> tuple[Column, Column]:
    """Cut out each place where the car spun or backed up."""
    for _ in range(200):
        way_x, way_y = unit(x_m - np.roll(x_m, 1), y_m - np.roll(y_m, 1))
        kink = way_x * np.roll(way_x, -1) + way_y * np.roll(way_y, -1) < 0.2
        kink[[0, -1]] &= closed
        if not kink.any() or kink.all():
            break
        x_m, y_m = x_m[~kink], y_m[~kink]
    return x_m, y_m


def outline_of(road: Road, origin: Point, along_m: Column) -> Outline:
    """Return a road's centre line at these distances, back in the source's own places."""
    along_m = along_m % road.length_m if road.closed else along_m
    columns = (road.x_m + origin.x_m, road.y_m + origin.y_m, road.right_m, road.left_m)
    x_m, y_m, right_m, left_m = (between(along_m, road.along_m, one) for one in columns)
    return Outline(x_m, y_m, np.maximum(right_m, 1.5), np.maximum(left_m, 1.5), road.closed)


def _centred(draft: Outline, traces: Sequence[Trace], accuracy: Accuracy) -> Outline:
    """Move one car's line to the middle of where all of them drive, and widen it to hold them."""
    track = draft.track()
    road, origin = road_for(track), track.points[0]
    chart, stride = Map(road), sum(len(one.x_m) for one in traces) // _ENOUGH_SAMPLES + 1
    parts = []
    for one in traces:
        rows = np.flatnonzero(one.speed_mps > 3)[::stride]
        if len(rows):
            places = one.x_m[rows] - origin.x_m, one.y_m[rows] - origin.y_m
            placed = chart.place(*places, one.way_x[rows], one.way_y[rows], rows >= 0)
            parts.append(np.array([*placed, one.speed_mps[rows]]))
    along_m, offset_m, speed_mps = np.concatenate([np.zeros((3, 0)), *parts], axis=1)
    near = abs(offset_m) < _SAME_PLACE_M
    if 2 * near.sum() <= len(near):
        raise BadInputError("the cars do not follow one road; check that x and y are in metres")
    count, station = len(road.x_m) - road.closed, stations_at(road, along_m[near])
    speed_mmps, offset_mm = (
        whole(np.minimum(speed_mps[near], 999) * 1000),
        whole(offset_m[near] * 1000),
    )
    # Slow cars are left out, as they may be in the pit lane or on the grass.
    stretch = station // _STATIONS_TO_A_STRETCH
    racing = speed_mmps >= 0.7 * quantiles_by(stretch, speed_mmps, count, 0.97)[0][stretch]

    def across_m(share: float, reach: int) -> Column:
        found_mm, sizes = quantiles_by(station[racing], offset_mm[racing], count, share)
        seen = np.flatnonzero(sizes)
        filled_m = between(np.arange(count), seen, found_mm[seen] / 1000)
        return smoothed(smoothed(filled_m, reach, closed=road.closed), reach, closed=road.closed)

    if accuracy.lateral:
        left_m, right_m = across_m(0.05, 4), across_m(0.95, 4)
        middle_m, half_m = (left_m + right_m) / 2, (right_m - left_m) / 2 + 2
    else:
        middle_m, half_m = across_m(0.5, 1), np.zeros(count)
    half_m = np.maximum(half_m, _HALF_WIDTH_M)
    x_m = road.x_m[:count] + origin.x_m + road.tangent_y[:count] * middle_m
    y_m = road.y_m[:count] + origin.y_m - road.tangent_x[:count] * middle_m
    driven = (road.along_m[:count] > -1) & (road.along_m[:count] < road.length_m + 1)
    rows = np.flatnonzero(driven)[::2]
    return Outline(x_m[rows], y_m[rows], half_m[rows], half_m[rows], road.closed)
