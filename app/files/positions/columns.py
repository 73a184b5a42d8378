"""A long table read into an array for each column. A tidy file is parsed by numpy alone."""

import csv
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import BinaryIO

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.errors import BadInputError
from racereferee.files.cells import parse_number
from racereferee.files.positions.members import Member
from racereferee.files.positions.records import seconds_in, table_of
from racereferee.files.table import Column, Table
from racereferee.files.text import as_text

Floats = NDArray[np.float64]

_BATCH_ROWS = 20_000
_PIECE_BYTES = 65_536
_LARGEST = 1e15
_ISO_BYTES = 40
_NO_VALUE = frozenset(("", "nan", "na", "n/a", "#n/a", "none", "null", "-"))


@attrs.frozen(kw_only=True)
class Wanted:
    """The columns to read. Each row must have a time, and a car if that column is there."""

    time: Column
    car: Column
    numbers: Sequence[Column]
    cars_are_numbers: bool = False
    """Then they are parsed as numbers, which is faster."""

    @property
    def columns(self) -> list[Column]:
        return [self.time, self.car, *self.numbers]


def read_columns(member: Member, wanted: Wanted) -> tuple[dict[str, Floats], list[str]]:
    """Return the columns that are there, and the cars' names, into which the car column counts.

    Times are in seconds, and an empty cell is NaN.
    """
    for kind in ("i8", "f8"):  # Whole numbers are parsed three times as fast.
        with suppress(ValueError, DeprecationWarning):
            return _read_tidy(member, wanted, kind)
    table, cars = table_of(member, wanted.columns), defaultdict[str, int](count().__next__)
    parts = {one.name: [np.empty(0)] for one in wanted.columns if table.has(one.name)}
    rows = table.rows(is_entry=lambda row: bool(row[0] and row[1]))
    while batch := list(islice(rows, _BATCH_ROWS)):
        lines = [line for line, _ in batch]
        for at, column in enumerate(wanted.columns):
            if column.name not in parts:
                continue
            cells = [row[at] for _, row in batch]
            if at < 2 and "" in cells:
                raise table.error(lines[cells.index("")], f"the {column.name} is missing")
            if column is wanted.car:
                values = np.array([cars[cell] for cell in cells], float)
            else:
                values = _values(table, column.name, lines, cells, is_time=column is wanted.time)
            parts[column.name].append(values)
    _require_whole_last_row(member, table)
    return {name: np.concatenate(own) for name, own in parts.items()}, list(cars)


def _read_tidy(member: Member, wanted: Wanted, kind: str) -> tuple[dict[str, Floats], list[str]]:
    """Raises `ValueError` for anything odd, which the table reader then reads or explains."""
    cars = defaultdict[str, int](count().__next__)
    header, first_row = (*member.head.split("\n", 2), "")[:2]
    separator = max(",;\t", key=header.count)
    try:
        headings, cells = csv.reader([header, first_row], delimiter=separator)
    except csv.Error:
        raise ValueError from None
    found = {one.name: one.place_in(headings) for one in wanted.columns}
    places = {name: at for name, at in found.items() if at is not None}
    lacking = any(one.required and one.name not in places for one in wanted.columns)
    if lacking or not len(set(map(str.casefold, headings))) == len(headings) == len(cells):
        raise ValueError
    content = member.content()
    # numpy would hold a line of any length, at many times its size.
    if not all(b"\n" in piece for piece in _full_pieces(content)):
        raise ValueError
    kinds = [kind if at in places.values() else "U1" for at in range(len(headings))]
    if is_iso := ":" in cells[places[wanted.time.name]]:
        kinds[places[wanted.time.name]] = f"S{_ISO_BYTES}"
    car_at = places.get(wanted.car.name)
    by_number = wanted.cars_are_numbers and kind == "i8"
    # Before version 2.3, numpy only warns when it cuts a fraction off a whole number.
    with warnings.catch_warnings(action="error", category=DeprecationWarning):
        rows = np.loadtxt(
            as_text(content, member.likely_encoding),
            ",".join(kinds),
            comments=None,
            delimiter=separator,
            converters={} if car_at is None or by_number else {car_at: cars.__getitem__},
            skiprows=1,
            ndmin=1,
            quotechar='"',
        )
    columns = {name: rows[f"f{at}"] for name, at in places.items()}
    if by_number and car_at is not None:
        numbers, columns[wanted.car.name] = np.unique(rows[f"f{car_at}"], return_inverse=True)
        cars.update((str(number), at) for at, number in enumerate(numbers))
    if is_iso:
        columns[wanted.time.name] = iso_seconds(columns[wanted.time.name])
    columns = {name: values.astype(float) for name, values in columns.items()}
    modest = all((abs(values) < _LARGEST).all() for values in columns.values())
    if not (modest and all(map(str.strip, cars))):
        raise ValueError
    return columns, list(cars)


def _full_pieces(file: BinaryIO) -> Iterator[bytes]:
    while len(piece := file.read(_PIECE_BYTES)) == _PIECE_BYTES:
        yield piece


def iso_seconds(texts: NDArray[np.bytes_]) -> Floats:
    """Return ISO times in UTC as seconds from 1970. Raises `ValueError` for any other text."""
    letters = np.array(texts, f"S{_ISO_BYTES}").view(np.uint8).reshape(-1, _ISO_BYTES)
    bare = letters.view(f"S{_ISO_BYTES}")[:, 0]
    if (letters[:, 13] != ord(":")).any():
        raise ValueError
    # numpy is slow to read a zone, so the usual ones are blanked out.
    lengths = np.strings.str_len(bare)
    for length in np.flatnonzero(np.bincount(lengths)):
        for zone in (b"+00:00", b"Z"):
            end = letters[:, length - len(zone) : length].view(f"S{len(zone)}")[:, 0]
            end[(lengths == length) & (end == zone)] = b""
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(bare.astype("datetime64[ms]").astype(np.int64) / 1000)


def _values(
    table: Table, name: str, lines: list[int], cells: list[str], *, is_time: bool
) -> Floats:
    with suppress(ValueError):
        values = np.array([cell or "nan" for cell in cells], float)
        if (abs(values) < _LARGEST).sum() == len(cells) - cells.count(""):
            return values
    with suppress(ValueError):
        if is_time:
            return iso_seconds(np.array(cells, f"S{_ISO_BYTES}"))
    values = np.full(len(cells), np.nan)
    for at, (line, cell) in enumerate(zip(lines, cells, strict=True)):
        if is_time and parse_number(cell) is None:
            values[at] = seconds_in(cell)
            if np.isnan(values[at]):
                forms = "seconds, or an ISO date and time such as 2025-06-01T14:00:05.250Z"
                raise table.error(line, f"the time is {cell[:40]!r}, and must be {forms}")
        elif cell.casefold() in ("true", "false"):
            values[at] = cell.casefold() == "true"
        elif cell.casefold() not in _NO_VALUE:
            values[at] = table.number(line, name, cell)
            if abs(values[at]) >= _LARGEST:
                raise table.error(line, f"{name} is {cell[:40]}, which is too large")
    return values


def _require_whole_last_row(member: Member, table: Table) -> None:
    above, _, last = member.content().read()[-4096:].replace(b"\0", b"").rpartition(b"\n")
    separator = max(b",;\t", key=above.count)
    if 0 < last.count(separator) < len(table.headings) - 1 and member.head[0] not in "[{":
        raise BadInputError(f"{member.name}: the file is cut off in the middle of its last row")
