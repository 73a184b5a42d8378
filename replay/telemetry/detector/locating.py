"""Where each sample is on a road: how far along it, and how far to its right."""

from typing import NamedTuple

import numpy as np

from racereferee.physics.road import Road
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.series import (
    between,
    on_loop,
    travelled_m,
    unit,
    whole,
    wrapped,
)
from racereferee.replay.telemetry.recording import Whole

_CELL_M = 6.0
_MOST_CELLS = 1000
"""Along each side of the map."""
_MOST_MARKS = 1500
_ACROSS_M = 14.0
"""A road that runs across a car's way, or against it, counts as this much further from it."""
_JUMP_M = 40.0
_STRAY_M = 400.0


class Placed(NamedTuple):
    along_m: Column
    offset_m: Column


class Map:
    """Finds the part of a road that a car is on, by its place and the way that it moves."""

    def __init__(self, road: Road) -> None:
        self.road = road
        self._marks = np.arange(0, road.stations, max(-(-road.stations // _MOST_MARKS), 3))
        self._corner_m = road.x_m.min() - 200, road.y_m.min() - 200
        side_m = max(road.x_m.max() - self._corner_m[0], road.y_m.max() - self._corner_m[1]) + 200
        self._cell_m = max(_CELL_M, side_m / _MOST_CELLS)
        self._cells = int(side_m / self._cell_m) + 1
        self._known = np.zeros(self._cells * self._cells * 9, np.int32)
        """For each cell and way, 1 more than its station once that has been looked for."""

    def place(self, x_m: Column, y_m: Column, way_x: Column, way_y: Column, gaps: Mask) -> Placed:
        """Place one car's samples, keeping it on its own level where the road crosses itself."""
        column, row = (
            np.clip(whole((place_m - corner_m) / self._cell_m), 0, self._cells - 1)
            for place_m, corner_m in zip((x_m, y_m), self._corner_m, strict=True)
        )
        keys = (
            (column * self._cells + row) * 9 + whole(1.3 * way_x + 1) * 3 + whole(1.3 * way_y + 1)
        )
        new = np.unique(keys[self._known[keys] == 0])
        for start in range(0, len(new), 128):
            self._known[new[start : start + 128]] = self._nearest(new[start : start + 128]) + 1
        near_m = self.road.along_m[self._known[keys] - 1]
        return placed_near(self.road, x_m, y_m, self._without_strays(near_m, x_m, y_m, gaps))

    def _nearest(self, keys: Whole) -> Whole:
        road, marks = self.road, self._marks
        cell, way = np.divmod(keys[:, None], 9)
        way_x, way_y = unit(way // 3 - 1, way % 3 - 1)
        east_m = cell // self._cells * self._cell_m + self._corner_m[0] - road.x_m[marks]
        north_m = cell % self._cells * self._cell_m + self._corner_m[1] - road.y_m[marks]
        askew = np.minimum(1 - way_x * road.tangent_x[marks] - way_y * road.tangent_y[marks], 1.5)
        cost = east_m * east_m + north_m * north_m + askew * (_ACROSS_M * _ACROSS_M)
        nearest: Whole = marks[np.argmin(cost, axis=1)]
        return nearest

    def _without_strays(self, near_m: Column, x_m: Column, y_m: Column, gaps: Mask) -> Column:
        """Take back each short visit to another part of the road that the car could not reach."""
        gone_m, step_m = travelled_m(x_m, y_m), np.diff(near_m)
        step_m = wrapped(step_m, self.road.length_m) if self.road.closed else step_m
        slack_m = _JUMP_M + 2 * self._cell_m + 2 * self._marks[1] * self.road.spacing_m
        jumps = (abs(step_m) > 2 * np.diff(gone_m) + slack_m) & ~gaps[1:]
        if not jumps.any():
            return near_m
        firsts = np.flatnonzero(np.concatenate([[True], jumps | gaps[1:]]))
        lasts = np.append(firsts[1:], len(near_m)) - 1
        jumped = np.concatenate([[False], jumps, [False]])
        short = gone_m[lasts] - gone_m[firsts] < min(_STRAY_M, self.road.length_m / 4)
        stray = np.repeat(short & (jumped[firsts] | jumped[lasts + 1]), lasts - firsts + 1)
        if stray.all():
            return near_m
        kept_m = near_m[~stray]
        if self.road.closed:
            turns = np.cumsum(whole(np.diff(kept_m, prepend=kept_m[0]) / self.road.length_m))
            kept_m = kept_m - turns * self.road.length_m
        return np.where(stray, between(gone_m, gone_m[~stray], kept_m), near_m)


def placed_near(road: Road, x_m: Column, y_m: Column, near_m: Column) -> Placed:
    """Place points from a guess at how far along each is, with the physics' own measure."""

    def inside(station: Whole) -> Whole:
        return (
            on_loop(station, road.stations)
            if road.closed
            else np.clip(station, 0, road.stations - 1)
        )

    def seen_from(station: Whole, x_m: Column, y_m: Column) -> tuple[Column, Column]:
        east_m, north_m = x_m - road.x_m[station], y_m - road.y_m[station]
        ahead_x, ahead_y = road.tangent_x[station], road.tangent_y[station]
        return east_m * ahead_x + north_m * ahead_y, east_m * ahead_y - north_m * ahead_x

    station = inside(whole((near_m - road.first_station_m) / road.spacing_m - 0.5))
    along_m, offset_m, rows = np.empty(len(x_m)), np.empty(len(x_m)), np.arange(len(x_m))
    for most in (16, 16, 8, 8, 4, 4, 2, 2, 1, 1, 1, 1, 0):
        past_m, right_m = seen_from(station, x_m, y_m)
        beyond_m, next_right_m = seen_from(station + 1, x_m, y_m)
        share = np.clip(past_m / np.maximum(past_m - beyond_m, 1e-9), 0, 1)
        along_m[rows] = road.first_station_m + (station + share) * road.spacing_m
        offset_m[rows] = right_m + (next_right_m - right_m) * share
        off = np.flatnonzero((past_m < 0) | (beyond_m >= 0))
        if not len(off):
            break
        past_m, beyond_m = past_m[off] / road.spacing_m, beyond_m[off] / road.spacing_m
        steps = whole(np.clip(np.floor(np.where(past_m < 0, past_m, beyond_m + 1)), -most, most))
        station, rows, x_m, y_m = inside(station[off] + steps), rows[off], x_m[off], y_m[off]
    return Placed(along_m, offset_m)


def stations_at(road: Road, distance_m: Column) -> Whole:
    """Return the nearest station to each distance from the line, on whichever lap."""
    station = whole((distance_m - road.first_station_m) / road.spacing_m)
    return on_loop(station, road.stations) if road.closed else np.clip(station, 0, road.stations)
