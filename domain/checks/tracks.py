"""What is allowed in a valid track and still likely to be a mistake."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from racereferee.domain.setup.track import Patch, Section, Track, TrackKind
from racereferee.domain.validation import Fault

MIN_RADIUS_M = 7.0
MIN_PASSING_WIDTH_M = 5.0
_STEP_M = 3.0
_BEND_RADIUS_M = 40.0
_GRID_LENGTH_M = 40.0
_LANDING_LENGTH_M = 40.0
_SAME_PLACE_M = 60.0
_PLACES_NAMED = 5


class _Station(NamedTuple):
    along_m: float
    place: complex
    right_m: float
    left_m: float
    radius_m: float = math.inf


def track_warnings(track: Track) -> Iterator[Fault]:
    stations = _with_radii(list(_stations(track)), track.closed)
    if track.kind is not TrackKind.ARENA:
        yield from _road_warnings(track, stations)
    yield from _feature_warnings(track, stations)


def _road_warnings(track: Track, stations: list[_Station]) -> Iterator[Fault]:
    if tight := _places(at.along_m for at in stations if at.radius_m < MIN_RADIUS_M):
        yield Fault(
            "points",
            f"the radius is under {MIN_RADIUS_M:g} m {tight}, tighter than most cars can turn; "
            "round the corner with more points",
        )
    if narrow := _places(
        at.along_m for at in stations if at.right_m + at.left_m < MIN_PASSING_WIDTH_M
    ):
        yield Fault(
            "points",
            f"the road is under {MIN_PASSING_WIDTH_M:g} m wide {narrow}, so cars cannot pass",
        )
    if shared := _places(_shared_ground_m(track, stations)):
        yield Fault(
            "points",
            f"the road crosses or overlaps itself {shared}; "
            "that is raced as a bridge, and cars on its two levels do not touch",
        )
    grid_from_m = track.length_m - _GRID_LENGTH_M
    if track.closed and _bends(stations, grid_from_m, track.length_m):
        yield Fault("points[1]", "the grid stands in a corner; begin the points on a straight")


def _feature_warnings(track: Track, stations: list[_Station]) -> Iterator[Fault]:
    length_m = track.length_m
    for name in ("walls", "surfaces", "puddles", "ramps", "speed_bands", "pickups", "hazards"):
        sections: tuple[Section, ...] = getattr(track, name)
        for number, section in enumerate(sections, start=1):
            if section.to_m > length_m + _STEP_M:
                yield Fault(f"{name}[{number}].to_m", f"is past the end, {length_m:.1f} m")
            if isinstance(section, Patch) and _is_off_road(section, stations):
                yield Fault(f"{name}[{number}].offset_m", "puts it beside the road")
    for number, ramp in enumerate(track.ramps if track.kind is not TrackKind.ARENA else (), 1):
        if _bends(stations, ramp.to_m, ramp.to_m + _LANDING_LENGTH_M):
            yield Fault(f"ramps[{number}]", "throws cars into a corner, and they cannot steer")
    for number, gate in enumerate(track.gates, start=1):
        at = _nearest(stations, gate.at_m)
        if gate.half_width_m is not None and gate.half_width_m < min(at.right_m, at.left_m):
            yield Fault(
                f"gates[{number}].half_width_m",
                "is narrower than the road, so a car on the road can miss it and lose its lap",
            )


def _stations(track: Track) -> Iterator[_Station]:
    along_m, count = 0.0, 0
    for start, end in pairwise(track.path):
        origin = complex(start.x_m, start.y_m)
        leg = complex(end.x_m, end.y_m) - origin
        while count * _STEP_M < along_m + abs(leg):
            share = (count * _STEP_M - along_m) / abs(leg)
            right_m = start.right_m + share * (end.right_m - start.right_m)
            left_m = start.left_m + share * (end.left_m - start.left_m)
            yield _Station(count * _STEP_M, origin + share * leg, right_m, left_m)
            count += 1
        along_m += abs(leg)


def _with_radii(stations: list[_Station], closed: bool) -> list[_Station]:
    """Measured over two steps each way, which is about a car's length."""
    measured = list(stations)
    for index in range(len(stations)) if closed else range(2, len(stations) - 2):
        before, here, after = (stations[(index + by) % len(stations)].place for by in (-2, 0, 2))
        if turn_rad := abs(cmath.phase((after - here) * (here - before).conjugate())):
            radius_m = (abs(here - before) + abs(after - here)) / 2 / turn_rad
            measured[index] = stations[index]._replace(radius_m=radius_m)
    return measured


def _shared_ground_m(track: Track, stations: list[_Station]) -> Iterator[float]:
    """Where the pavement lies on that of an earlier, distant part of the route."""
    cell_m, length_m = max(at.right_m + at.left_m for at in stations), track.length_m
    cells: defaultdict[tuple[int, int], list[_Station]] = defaultdict(list)

    def overlap(here: _Station, earlier: _Station) -> bool:
        apart_m = here.along_m - earlier.along_m
        apart_m = min(apart_m, length_m - apart_m) if track.closed else apart_m
        reach_m = min(here.right_m, here.left_m) + min(earlier.right_m, earlier.left_m)
        return apart_m > 3 * reach_m and abs(here.place - earlier.place) < reach_m

    for here in stations:
        east, north = int(here.place.real // cell_m), int(here.place.imag // cell_m)
        around = product((east - 1, east, east + 1), (north - 1, north, north + 1))
        if any(overlap(here, earlier) for cell in around for earlier in cells.get(cell, ())):
            yield here.along_m
        cells[east, north].append(here)


def _bends(stations: list[_Station], from_m: float, to_m: float) -> bool:
    stretch = stations[int(from_m / _STEP_M) : int(to_m / _STEP_M) + 1]
    return any(at.radius_m < _BEND_RADIUS_M for at in stretch)


def _nearest(stations: list[_Station], along_m: float) -> _Station:
    return stations[min(round(along_m / _STEP_M), len(stations) - 1)]


def _is_off_road(patch: Patch, stations: list[_Station]) -> bool:
    at = _nearest(stations, patch.from_m)
    return not -at.left_m - patch.half_width_m < patch.offset_m < at.right_m + patch.half_width_m


def _places(along_m: Iterable[float]) -> str:
    """`at 120 m, 900 m`, naming each stretch once, or nothing."""
    found = [-math.inf, *along_m]
    starts = [f"{at:.0f} m" for before, at in pairwise(found) if at - before > _SAME_PLACE_M]
    more = f" and {len(starts) - _PLACES_NAMED} more" if len(starts) > _PLACES_NAMED else ""
    return f"at {', '.join(starts[:_PLACES_NAMED])}{more}" if starts else ""
