"""Warnings about a track: settings that are valid, but are probably mistakes."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from racereferee.domain.setup.track import SECTION_FIELDS, Patch, Track, TrackKind
from racereferee.domain.validation import Fault

MIN_RADIUS_M = 7.0
MIN_PASSING_WIDTH_M = 5.0
_STEP_M = 3.0
_BEND_RADIUS_M = 40.0
_GRID_LENGTH_M = 40.0
_LANDING_LENGTH_M = 40.0
_SAME_PLACE_M = 60.0
_PLACES_NAMED = 5


class _Sample(NamedTuple):
    along_m: float
    place: complex
    right_m: float
    left_m: float
    radius_m: float = math.inf


def track_warnings(track: Track) -> Iterator[Fault]:
    samples = _with_radii(list(_samples(track)), track.closed)
    if track.kind is not TrackKind.ARENA:
        yield from _road_warnings(track, samples)
    yield from _feature_warnings(track, samples)


def _road_warnings(track: Track, samples: list[_Sample]) -> Iterator[Fault]:
    if tight := _places(at.along_m for at in samples if at.radius_m < MIN_RADIUS_M):
        yield Fault(
            "points",
            f"the radius is under {MIN_RADIUS_M:g} m {tight}, tighter than most cars can turn; "
            "round the corner with more points",
        )
    if narrow := _places(
        at.along_m for at in samples if at.right_m + at.left_m < MIN_PASSING_WIDTH_M
    ):
        yield Fault(
            "points",
            f"the road is under {MIN_PASSING_WIDTH_M:g} m wide {narrow}, so cars cannot pass",
        )
    if shared := _places(_overlaps_m(track, samples)):
        yield Fault(
            "points",
            f"the road crosses or overlaps itself {shared}; "
            "that is raced as a bridge, and cars on its two levels do not touch",
        )
    grid_from_m = track.length_m - _GRID_LENGTH_M
    if track.closed and _bends(samples, grid_from_m, track.length_m):
        yield Fault("points[1]", "the grid stands in a corner; begin the points on a straight")


def _feature_warnings(track: Track, samples: list[_Sample]) -> Iterator[Fault]:
    length_m = track.length_m
    for name in SECTION_FIELDS:
        for number, section in enumerate(getattr(track, name), start=1):
            if section.to_m > length_m + _STEP_M:
                yield Fault(f"{name}[{number}].to_m", f"is past the end, {length_m:.1f} m")
            if isinstance(section, Patch) and _is_off_road(section, samples):
                yield Fault(f"{name}[{number}].offset_m", "puts it beside the road")
    for number, ramp in enumerate(track.ramps if track.kind is not TrackKind.ARENA else (), 1):
        if _bends(samples, ramp.to_m, ramp.to_m + _LANDING_LENGTH_M):
            yield Fault(f"ramps[{number}]", "throws cars into a corner, and they cannot steer")
    for number, gate in enumerate(track.gates, start=1):
        at = _nearest(samples, gate.at_m)
        if gate.half_width_m is not None and gate.half_width_m < min(at.right_m, at.left_m):
            yield Fault(
                f"gates[{number}].half_width_m",
                "is narrower than the road, so a car on the road can miss it and lose its lap",
            )


def _samples(track: Track) -> Iterator[_Sample]:
    along_m, count = 0.0, 0
    for start, end in pairwise(track.path):
        origin = complex(start.x_m, start.y_m)
        leg = complex(end.x_m, end.y_m) - origin
        while count * _STEP_M < along_m + abs(leg):
            share = (count * _STEP_M - along_m) / abs(leg)
            right_m = start.right_m + share * (end.right_m - start.right_m)
            left_m = start.left_m + share * (end.left_m - start.left_m)
            yield _Sample(count * _STEP_M, origin + share * leg, right_m, left_m)
            count += 1
        along_m += abs(leg)


def _with_radii(samples: list[_Sample], closed: bool) -> list[_Sample]:
    """Add each sample's radius, measured over about a car's length each way."""
    measured = list(samples)
    for index in range(len(samples)) if closed else range(2, len(samples) - 2):
        before, here, after = (samples[(index + by) % len(samples)].place for by in (-2, 0, 2))
        if turn_rad := abs(cmath.phase((after - here) * (here - before).conjugate())):
            radius_m = (abs(here - before) + abs(after - here)) / 2 / turn_rad
            measured[index] = samples[index]._replace(radius_m=radius_m)
    return measured


def _overlaps_m(track: Track, samples: list[_Sample]) -> Iterator[float]:
    """Yield each distance at which the road lies on an earlier, distant part of itself."""
    cell_m, length_m = max(at.right_m + at.left_m for at in samples), track.length_m
    cells: defaultdict[tuple[int, int], list[_Sample]] = defaultdict(list)

    def overlap(here: _Sample, earlier: _Sample) -> bool:
        apart_m = here.along_m - earlier.along_m
        apart_m = min(apart_m, length_m - apart_m) if track.closed else apart_m
        reach_m = min(here.right_m, here.left_m) + min(earlier.right_m, earlier.left_m)
        return apart_m > 3 * reach_m and abs(here.place - earlier.place) < reach_m

    for here in samples:
        east, north = int(here.place.real // cell_m), int(here.place.imag // cell_m)
        around = product((east - 1, east, east + 1), (north - 1, north, north + 1))
        if any(overlap(here, earlier) for cell in around for earlier in cells.get(cell, ())):
            yield here.along_m
        cells[east, north].append(here)


def _bends(samples: list[_Sample], from_m: float, to_m: float) -> bool:
    stretch = samples[int(from_m / _STEP_M) : int(to_m / _STEP_M) + 1]
    return any(at.radius_m < _BEND_RADIUS_M for at in stretch)


def _nearest(samples: list[_Sample], along_m: float) -> _Sample:
    return samples[min(round(along_m / _STEP_M), len(samples) - 1)]


def _is_off_road(patch: Patch, samples: list[_Sample]) -> bool:
    at = _nearest(samples, patch.from_m)
    return not -at.left_m - patch.half_width_m < patch.offset_m < at.right_m + patch.half_width_m


def _places(along_m: Iterable[float]) -> str:
    """Name each stretch once, as in `at 120 m, 900 m`. With none, the text is empty."""
    found = [-math.inf, *along_m]
    starts = [f"{at:.0f} m" for before, at in pairwise(found) if at - before > _SAME_PLACE_M]
    more = f" and {len(starts) - _PLACES_NAMED} more" if len(starts) > _PLACES_NAMED else ""
    return f"at {', '.join(starts[:_PLACES_NAMED])}{more}" if starts else ""
