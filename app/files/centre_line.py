"""A track from a table of centre-line points in metres, with or without widths."""

import cmath
import math
from collections.abc import Sequence
from itertools import groupby, islice, pairwise

from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.track import MAX_POINTS, Point, Track, TrackKind
from racereferee.domain.validation import faults_in
from racereferee.files.table import Column, Table, parse_table

DEFAULT_HALF_WIDTH_M = 6.0
_MAX_CLOSING_GAP_M = 50.0


def _column(*names: str, required: bool = False) -> Column:
    return Column(names[0], (*names[1:], *(f"{name}_m" for name in names)), required)


_X = _column("x", "pos_x", "x_pos", "centre_x", "center_x", "east", "easting", required=True)
_Y = _column("y", "pos_y", "y_pos", "centre_y", "center_y", "north", "northing", required=True)
_WIDTHS = (
    _column("right", "w_tr_right", "w_right", "width_right", "right_width", "track_width_right"),
    _column("left", "w_tr_left", "w_left", "width_left", "left_width", "track_width_left"),
    _column("width", "w", "w_tr", "track_width", "road_width", "total_width"),
    _column("half_width"),
)


def parse_centre_line(content: bytes, source: str, track_id: str) -> Track:
    """Read a track. With no header, the columns are x, y, then one width, or right and left."""
    table = parse_table(content, source, (_X, _Y, *_WIDTHS), bare_numbers=True)
    _require_clear_widths(table)
    points: list[Point] = []
    rows = list(islice(table.rows(), MAX_POINTS + 1))
    if len(rows) > MAX_POINTS:
        raise table.error(rows[-1][0], f"a track can have at most {MAX_POINTS:,} points")
    for line, cells in rows:
        point = _point(table, line, cells)
        if faults := faults_in(point):
            raise table.error(line, "; ".join(map(str, faults)))
        points.append(point)
    points = [next(same) for _, same in groupby(points, key=lambda at: (at.x_m, at.y_m))]
    line_m = [complex(point.x_m, point.y_m) for point in points]
    require_enough_points(line_m, source)
    if line_m[0] == line_m[-1]:
        points.pop()
    return Track(id=track_id, kind=kind_of(line_m), points=tuple(points))


def require_enough_points(line_m: Sequence[complex], source: str) -> None:
    if (count := len(set(line_m))) < 3:
        raise BadInputError(
            f"{source}: a centre line needs at least 3 different points, and this has {count}"
        )


def kind_of(line_m: Sequence[complex]) -> TrackKind:
    """Return a circuit if the ends are close, or the gap looks like one more leg. Else a stage."""
    legs = [end - start for start, end in pairwise(line_m)]
    gap, length_m = line_m[0] - line_m[-1], math.fsum(map(abs, legs))
    if abs(gap) <= min(_MAX_CLOSING_GAP_M, length_m / 4):
        return TrackKind.CIRCUIT
    one_more_leg = (
        abs(gap) <= 1.5 * max(map(abs, legs))
        and _sharpest_turn_rad([legs[-1], gap, legs[0]]) <= _sharpest_turn_rad(legs) + math.pi / 3
    )
    return TrackKind.CIRCUIT if one_more_leg else TrackKind.STAGE


def rounded_point(x_m: float, y_m: float, right_m: float, left_m: float) -> Point:
    """Return a point to the millimetre, so that every platform records the same track."""
    return Point(*(round(value, 3) + 0.0 for value in (x_m, y_m, right_m, left_m)))


def _sharpest_turn_rad(legs: Sequence[complex]) -> float:
    return max(abs(cmath.phase(after / before)) for before, after in pairwise(legs))


def _require_clear_widths(table: Table) -> None:
    """Refuse unclear width columns. Ignoring them would silently give another track."""
    if not table.headings:
        unclear = table.has("width")
    elif table.has("right") or table.has("left"):
        unclear = table.has("right") != table.has("left")
    else:
        known = table.has("width") or table.has("half_width")
        unclear = not known and any("width" in heading.casefold() for heading in table.headings)
    if unclear:
        raise BadInputError(
            f"{table.source}: it is not clear which columns are the widths; "
            "head them x, y, right, left or x, y, width"
        )


def _point(table: Table, line: int, cells: tuple[str, ...]) -> Point:
    x, y, right, left, width, half_width = cells
    x_m, y_m = table.number(line, "x", x), table.number(line, "y", y)
    if table.has("left"):
        right_m = table.number(line, "the right width", right)
        return rounded_point(x_m, y_m, right_m, table.number(line, "the left width", left))
    half_m = DEFAULT_HALF_WIDTH_M
    if table.has("half_width"):
        half_m = table.number(line, "the half width", half_width)
    elif table.has("width") or table.has("right"):  # The latter is a third column with no header.
        half_m = table.number(line, "the width", width or right) / 2
    return rounded_point(x_m, y_m, half_m, half_m)
