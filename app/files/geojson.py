"""A track from a line of longitudes and latitudes in GeoJSON."""

import json
import math
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.track import MAX_LENGTH_M, MAX_POINTS, MIN_LENGTH_M, Track, TrackKind
from racereferee.domain.validation import MAX_TEXT_LENGTH
from racereferee.files.centre_line import (
    DEFAULT_HALF_WIDTH_M,
    kind_of,
    require_enough_points,
    rounded_point,
)
from racereferee.files.json_text import parse_json
from racereferee.files.smoothing import Line, drivable, length_m

MAX_LINES = 1000
_EQUATOR_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014
_MAX_JOIN_GAP_M = 1.0


def parse_geojson(text: str, source: str, track_id: str) -> Track:
    """Read the longest line, and the pieces that continue it, as a track. Skip a pit lane."""
    try:
        lines = list(islice(_lines(parse_json(text, source), ""), MAX_LINES + 1))
    except json.JSONDecodeError as error:
        raise BadInputError(f"{source}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise BadInputError(f"{source}: this JSON is too deep") from None
    if not lines:
        raise BadInputError(f"{source}: there is no GeoJSON LineString or Polygon in this file")
    if len(lines) > MAX_LINES or sum(len(line) for line, _ in lines) > MAX_POINTS:
        limits = f"{MAX_LINES:,} lines and {MAX_POINTS:,} points"
        raise BadInputError(f"{source}: a track can have at most {limits}")
    found = [([_position(at, source) for at in line], name) for line, name in lines]
    origin, _ = max(found, key=lambda named: length_m(named[0], closed=False))
    pieces = [(_in_metres(line, origin[0]), name) for line, name in found]
    pieces.sort(key=lambda named: length_m(named[0], closed=False), reverse=True)
    line = _joined([line for line, _ in pieces], first=_in_metres(found[0][0], origin[0])[0])
    return _track(line, source, track_id, name=pieces[0][1][:MAX_TEXT_LENGTH])


def _track(line: Line, source: str, track_id: str, name: str) -> Track:
    line = [point - line[0] for point, _ in groupby(line)]
    require_enough_points(line, source)
    kind = kind_of(line)
    closed = kind is TrackKind.CIRCUIT
    if not MIN_LENGTH_M <= (traced_m := length_m(line, closed=closed)) <= MAX_LENGTH_M:
        raise BadInputError(
            f"{source}: the line is {traced_m:.0f} m long, and must be from "
            f"{MIN_LENGTH_M:.0f} to {MAX_LENGTH_M:.0f} m"
        )
    points = tuple(
        rounded_point(point.real, point.imag, DEFAULT_HALF_WIDTH_M, DEFAULT_HALF_WIDTH_M)
        for point in drivable(line[:-1] if line[0] == line[-1] else line, closed=closed)
    )
    return Track(id=track_id, name=name, kind=kind, points=points)


def _lines(node: Any, name: str) -> Iterator[tuple[list[Any], str]]:
    """Yield each line under `node`, with the name of the feature that holds it."""
    if not isinstance(node, dict):
        return
    if isinstance(properties := node.get("properties"), dict):
        given = properties.get("name") or properties.get("Name")
        # JSON can spell half a character, which no encoding can store.
        name = given.encode(errors="replace").decode() if isinstance(given, str) else name
    for child in (*_items(node.get("features")), *_items(node.get("geometries"))):
        yield from _lines(child, name)
    yield from _lines(node.get("geometry"), name)
    coordinates = _items(node.get("coordinates"))
    lines = {
        "LineString": [coordinates],
        "MultiLineString": coordinates,
        "Polygon": coordinates[:1],
        "MultiPolygon": [ring for polygon in coordinates for ring in _items(polygon)[:1]],
    }.get(str(node.get("type")), [])
    yield from ((line, name) for line in map(_items, lines) if line)


def _items(node: Any) -> list[Any]:
    return node if isinstance(node, list) else []


def _position(position: Any, source: str) -> complex:
    match position:
        case [int() | float() as east, int() | float() as north, *_]:
            if abs(east) <= 360 and abs(north) <= 90:
                return complex(east, north)
    raise BadInputError(
        f"{source}: {json.dumps(position)[:60]} is not a longitude and a latitude in degrees; "
        "export the line in WGS 84"
    )


def _in_metres(line: Line, origin: complex) -> Line:
    """Return `line` east and north of `origin`, on a plane that touches the Earth there."""
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(origin.imag)) ** 2
    east_radius_m = _EQUATOR_RADIUS_M / math.sqrt(flattening) * math.cos(math.radians(origin.imag))
    north_radius_m = _EQUATOR_RADIUS_M * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
    return [
        complex(
            math.radians(math.remainder(point.real - origin.real, 360)) * east_radius_m,
            math.radians(point.imag - origin.imag) * north_radius_m,
        )
        for point in line
    ]


def _joined(longest_first: list[Line], first: complex) -> Line:
    """Join the pieces end to end. A loop starts at the file's `first` point if it passes it."""
    line, *rest = longest_first
    while not _meet(line[0], line[-1]):
        ways = [(piece, piece) for piece in rest] + [(piece, piece[::-1]) for piece in rest]
        for piece, way in ways:
            if _meet(line[-1], way[0]) or _meet(way[-1], line[0]):
                line = line + way[1:] if _meet(line[-1], way[0]) else way[:-1] + line
                rest.remove(piece)
                break
        else:
            return line
    start = line.index(first) if first in line else 0
    return line[start:-1] + line[: start + 1]


def _meet(one: complex, other: complex) -> bool:
    return abs(one - other) <= _MAX_JOIN_GAP_M
