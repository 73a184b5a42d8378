"""The pit lane: a line beside the road, along which cars drive slowly."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.setup.track import PitLane, Side
from racereferee.physics.road import Road
from racereferee.replay.telemetry.course import Mask
from racereferee.replay.telemetry.detector.cleaning import STANDING_MPS, held
from racereferee.replay.telemetry.detector.drives import Drive
from racereferee.replay.telemetry.detector.field import Field
from racereferee.replay.telemetry.detector.locating import stations_at
from racereferee.replay.telemetry.detector.series import between, quantile, runs, wrapped

_FASTEST_MPS = 30.0
_SHORTEST_M = 50.0
_APPROACH_M = 100.0
_MOST_VISITS = 500
"""Of one car, that are looked at."""


class Lane(NamedTuple):
    middle_m: float
    half_length_m: float
    offset_m: float

    def laid_out(self, line_m: float, length_m: float) -> PitLane:
        """Return it as a track has it, on each side of a start line."""
        past_m, most_m = wrapped(self.middle_m - line_m, length_m), min(length_m // 4 - 1, 1000)
        before_m, after_m = (
            float(max(min(round(self.half_length_m + side * past_m), most_m), 20))
            for side in (-1, 1)
        )
        side = Side.RIGHT if self.offset_m > 0 else Side.LEFT
        return PitLane(side=side, before_line_m=before_m, after_line_m=after_m)


def with_pits(
    road: Road, drives: Sequence[Drive], field: Field, *, lateral: bool
) -> tuple[list[Drive], Lane | None]:
    """Find the pit lane, and mark each car's time in it. The source's own word on that wins."""
    aside_m = 3.5 if lateral else 2.0
    visits = [
        (car, visit)
        for car, drive in enumerate(drives if road.closed else ())
        for visit in _visits(road, drive, field, aside_m, lateral)
    ]
    if lateral and len(visits) == 1 and not _stood_aside(drives[visits[0][0]], aside_m):
        visits = []  # One car that drove along beside the road may only have run wide.
    lane = _agreed(visits, road.length_m)
    marked = []
    for drive in drives:
        if (stated := held(drive.trace.samples, "in_pits")) is not None:
            marked.append(attrs.evolve(drive, in_pits=stated > 0))
        elif lane:
            in_pits = _in_lane(road, drive, lane, aside_m, lateral)
            marked.append(attrs.evolve(drive, in_pits=in_pits))
        else:
            marked.append(drive)
    return marked, lane


def _stood_aside(drive: Drive, aside_m: float) -> bool:
    """Whether a car stood beside the road between two spells of driving."""
    moving = np.flatnonzero(drive.trace.speed_mps > _FASTEST_MPS / 2)
    rows = slice(moving[0], moving[-1]) if len(moving) else slice(0)
    return bool(
        ((drive.trace.speed_mps < STANDING_MPS) & (abs(drive.offset_m) > aside_m))[rows].any()
    )


def _visits(
    road: Road, drive: Drive, field: Field, aside_m: float, lateral: bool
) -> Iterator[Lane]:
    """Yield each stretch in which a car keeps, slowly, to one line beside the usual one."""
    trace, stations = drive.trace, stations_at(road, drive.distance_m)
    if (stated := held(trace.samples, "in_pits")) is not None:
        aside = stated > 0
    else:
        aside = abs(drive.offset_m) > aside_m
        aside &= trace.speed_mps < np.minimum(0.85 * field.usual_mps[stations], _FASTEST_MPS)
    found = runs(aside & ~trace.after_gap)
    found = [
        (a, b) for a, b in found if drive.distance_m[b - 1] - drive.distance_m[a] > _SHORTEST_M
    ]
    racing = field.racing
    for first, end in found[:_MOST_VISITS]:
        gone_m = np.maximum.accumulate(drive.distance_m[first:end])
        marks_m = gone_m[0] + (gone_m[-1] - gone_m[0]) * np.arange(1, 20) / 20
        offsets_m = between(marks_m, gone_m, drive.offset_m[first:end])
        speeds_mps = between(marks_m, gone_m, trace.speed_mps[first:end])
        offset_m, speed_mps = quantile(offsets_m), quantile(speeds_mps)
        limited = speed_mps > 8 and quantile(abs(speeds_mps - speed_mps)) < 0.12 * speed_mps
        # A feed with one line for the track has no other but the pit lane's, whatever its shape.
        level = not lateral or quantile(abs(offsets_m - offset_m)) < 1 + abs(offset_m) / 10
        # A slow field fills the whole road, as it does on its way to the grid.
        edge_m = (road.right_m if offset_m > 0 else road.left_m)[stations[(first + end) // 2]]
        alone = racing[field.second_of(trace.time_ms[first])] or abs(offset_m) > edge_m + 2
        half_m = float(gone_m[-1] - gone_m[0]) / 2
        if half_m < road.length_m / 4 and (stated is not None or (limited and level and alone)):
            yield Lane(float(gone_m[0] + half_m) % road.length_m, half_m, offset_m)


def _agreed(visits: list[tuple[int, Lane]], length_m: float) -> Lane | None:
    """Return the lane that most visits share."""
    if not visits:
        return None
    visits = visits[:: len(visits) // _MOST_VISITS + 1]
    middle_m, half_m, offset_m = np.array([visit for _, visit in visits]).T
    apart_m = wrapped(middle_m[:, None] - middle_m, length_m)
    alike = (abs(apart_m) < half_m[:, None] + half_m) & (offset_m[:, None] * offset_m > 0)
    best = int(np.argmax(alike.sum(axis=0)))
    shared, past_m = alike[best], apart_m[:, best]
    from_m, to_m = (
        quantile((past_m - half_m)[shared], 0.2),
        quantile((past_m + half_m)[shared], 0.8),
    )
    middle = float(middle_m[best] + (from_m + to_m) / 2) % length_m
    return Lane(middle, (to_m - from_m) / 2, quantile(offset_m[shared]))


def _in_lane(road: Road, drive: Drive, lane: Lane, aside_m: float, lateral: bool) -> Mask:
    approach_m, least_m = (_APPROACH_M, abs(lane.offset_m) - 2.5) if lateral else (np.inf, aside_m)
    beyond_m = abs(wrapped(drive.distance_m - lane.middle_m, road.length_m)) - lane.half_length_m
    out_m = drive.offset_m if lane.offset_m > 0 else -drive.offset_m
    in_pits = (out_m > aside_m) & (beyond_m < approach_m)
    slow = (beyond_m < 0) & (drive.trace.speed_mps < _FASTEST_MPS)
    in_lane = np.concatenate([[0], np.cumsum(slow & (out_m > least_m))])
    beside = np.concatenate([[0], np.cumsum(beyond_m < 0)])
    for first, end in runs(in_pits):
        in_pits[first:end] = 2 * (in_lane[end] - in_lane[first]) > beside[end] - beside[first]
    marked: Mask = in_pits
    return marked
