import math

import pytest

from racereferee.catalogue.lookup import find_track
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.track import Point, TrackKind
from tests.support.tables import WAYS_TO_SAVE, clean

HEADER = ["x_m", "y_m", "w_tr_right_m", "w_tr_left_m"]
RING = [
    [f"{100 * math.cos(step / 10):.4f}", f"{100 * math.sin(step / 10):.4f}", "5.5", "4.25"]
    for step in range(63)
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "ring.csv").write_bytes(content)
        return find_track(tmp_path / "ring.csv")

    return read


def test_points_are_rounded_to_the_millimetre(read):
    track = read(clean([HEADER, *RING]))
    assert (track.id, track.kind, len(track.points)) == ("ring", TrackKind.CIRCUIT, 63)
    assert track.points[1] == Point(99.5, 9.983, 5.5, 4.25)


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_track_is_the_same_however_it_was_saved(read, way):
    assert read(WAYS_TO_SAVE[way]([HEADER, *RING])) == read(clean([HEADER, *RING]))


@pytest.mark.parametrize("way", ["CRLF", "decimal commas", "tabs", "title", "xlsx"])
def test_the_header_may_be_left_out(read, way):
    assert read(WAYS_TO_SAVE[way](RING)) == read(clean([HEADER, *RING]))


def test_repeated_points_and_a_closing_point_change_nothing(read):
    assert read(clean([*RING[:5], *RING[4:], RING[0]])) == read(clean(RING))


@pytest.mark.parametrize(
    ("header", "cells", "half_width_m"),
    [([], 2, 6), (["X (m)", "Y (m)"], 2, 6), ([], 3, 2.75), (["x", "y", "Width"], 3, 2.75)],
)
def test_one_width_is_the_whole_road_and_none_is_twelve_metres(read, header, cells, half_width_m):
    point = read(clean([header, *(row[:cells] for row in RING)])).points[0]
    assert (point.right_m, point.left_m) == (half_width_m, half_width_m)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (clean(RING[:40]), TrackKind.STAGE),
        (b"0,0\n200,0\n400,0\n", TrackKind.STAGE),
        (b"0,0\n900,0\n950,20\n1000,60\n", TrackKind.STAGE),
        (b"0,0\n100,0\n100,400\n0,400\n", TrackKind.CIRCUIT),
    ],
    ids=["arc", "straight", "long first leg", "rectangle"],
)
def test_a_line_whose_ends_do_not_lead_into_each_other_is_a_stage(read, content, kind):
    assert read(content).kind is kind


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, *RING[:2]], "at least 3 different points, and this has 2"),
        ([HEADER, RING[0], ["1", "2", "NaN", "5"]], "line 3: the right width is 'NaN'"),
        ([HEADER, ["1", "2", "5", "-5"]], "line 2: left_m: -5.0 is not a number from"),
        ([["x", "y", "width_a", "width_b"], *RING], "not clear which columns are the widths"),
        ([["x_ft", "y_ft", "a", "b"], *RING], "needs a header with the columns x, y"),
        ([HEADER, ["ft"] * 4, *RING], "line 2: x is 'ft'"),
        ([["0", "0"], ["5", "0"], ["5", "5"]], "must be from 60"),
    ],
)
def test_a_bad_track_is_refused_with_its_cause(read, rows, message):
    with pytest.raises(BadInputError, match=f"(?s)ring.csv.*{message}"):
        read(clean(rows))


def test_every_real_centre_line_is_a_circuit_with_all_its_points(shared_data):
    paths = sorted((shared_data / "tracks").glob("*.csv"))
    assert paths
    for path in paths:
        track, rows = find_track(path), len(path.read_text().splitlines()) - 1
        assert (track.kind, len(track.points)) == (TrackKind.CIRCUIT, rows), path
