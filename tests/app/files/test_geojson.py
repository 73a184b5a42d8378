import json
import math
from itertools import pairwise

import pytest

from racereferee.catalogue.lookup import find_track
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.track import TrackKind
from racereferee.files.geojson import parse_geojson

# At 60 degrees north a degree is 55,800 m east and 111,412 m north.
LOOP_M = [(0, 0), (400, 0), (400, 200), (-100, 200), (-100, 0), (0, 0)]


def degrees(line_m, east=10.0):
    return [[(east + x / 55_800 + 180) % 360 - 180, 60 + y / 111_412] for x, y in line_m]


def geometry(kind, coordinates):
    return {"type": kind, "coordinates": coordinates}


def feature(shape):
    return {"type": "Feature", "properties": None, "geometry": shape}


def read(document):
    return parse_geojson(json.dumps(document), "map.geojson", "map")


def tightest_radius_m(track):
    points = [complex(point.x_m, point.y_m) for point in track.path]
    return min(
        abs(b - a)
        * abs(c - b)
        * abs(c - a)
        / (2 * abs(((b - a).conjugate() * (c - a)).imag) or 1e-9)
        for a, b, c in zip(points, points[1:], points[2:], strict=False)
    )


LOOP = degrees(LOOP_M)
SHAPES = {
    "feature": feature(geometry("LineString", LOOP)),
    "open loop": geometry("LineString", LOOP[:-1]),
    "polygon": geometry("Polygon", [LOOP]),
    "multipolygon": geometry("MultiPolygon", [[LOOP]]),
    "altitude": geometry("LineString", [[*position, 120.5] for position in LOOP]),
    "repeated points": geometry("LineString", [one for one in LOOP for _ in range(2)]),
    "pieces": geometry("MultiLineString", [LOOP[:2], LOOP[4:][::-1], LOOP[1:5]]),
    "with a marker and a pit lane": {
        "type": "FeatureCollection",
        "features": [
            feature(geometry("Point", LOOP[0])),
            feature(None),
            feature(geometry("LineString", LOOP)),
            feature(geometry("LineString", degrees([(0, -20), (200, -20)]))),
        ],
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_way_to_write_a_loop_gives_the_same_track(shape):
    track, plain = read(SHAPES[shape]), read(geometry("LineString", LOOP))
    assert track.kind is TrackKind.CIRCUIT
    for point, expected in zip(track.points, plain.points, strict=True):
        assert math.dist((point.x_m, point.y_m), (expected.x_m, expected.y_m)) < 0.05


@pytest.mark.parametrize("east", [10.0, 179.999])
def test_degrees_become_metres_even_across_the_date_line(east):
    track = read(geometry("LineString", degrees([(0, 0), (300, 400), (600, 800)], east)))
    assert track.kind is TrackKind.STAGE
    assert track.length_m == pytest.approx(1000, abs=0.5)


@pytest.mark.parametrize("across_m", [0.5, 4, 12, 60])
def test_a_hairpin_is_widened_until_a_car_can_take_it(across_m):
    line_m = [(0, 0), (300, 0), (300, across_m), (200, 40), (-100, 200), (-100, 0), (0, 0)]
    track = read(geometry("LineString", degrees(line_m)))
    assert tightest_radius_m(track) > 8.9
    traced_m = sum(math.dist(*leg) for leg in pairwise(line_m))
    assert track.length_m == pytest.approx(traced_m, rel=0.08)


@pytest.mark.parametrize(("name", "real_m"), [("it-1922", 5793), ("mc-1929", 3337)])
def test_a_real_circuit_is_smooth_and_keeps_its_length(shared_data, name, real_m):
    track = find_track(shared_data / "tracks" / f"{name}.geojson")
    assert track.length_m == pytest.approx(real_m, rel=0.01)
    assert tightest_radius_m(track) > 9
    assert all(
        4.5 < math.hypot(b.x_m - a.x_m, b.y_m - a.y_m) < 5.5 for a, b in pairwise(track.path)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"type": "Feat', "line 2: not valid JSON"),
        ('{"type": "Point", "coordinates": [1, 2]}', "no GeoJSON LineString"),
        (json.dumps(geometry("LineString", [[1, 2], [1, 2.01]])), "at least 3"),
        (json.dumps(geometry("LineString", [[1, math.nan]])), "not a longitude and a latitude"),
        (json.dumps(geometry("LineString", [[521_000, 5_051_000]])), "WGS 84"),
        (json.dumps(geometry("LineString", [[0, 0], [40, 0], [90, 9]])), "must be from 60"),
        ("[" * 100_000, "too deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_map_is_refused_with_its_cause(text, message):
    with pytest.raises(BadInputError, match=f"map.geojson.*{message}"):
        parse_geojson(text, "map.geojson", "map")
