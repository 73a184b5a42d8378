"""The inputs table: one row per car and frame, in grid order, from frame 0."""

import csv
import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeVar

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import INPUT_BYTES, Button, Inputs
from racereferee.domain.setup.mode import MAX_CARS
from racereferee.files.cells import inert, original, parse_number
from racereferee.files.table import MAX_ROWS_ABOVE_HEADER, Column, Table, parse_table, table_in
from racereferee.files.text import MEGABYTE, as_text, codec_name, detect_encoding, open_bytes
from racereferee.replay.log.blocks import MAX_FRAMES

MAX_INPUTS_BYTES = 32_000 * MEGABYTE
MAX_PIPED_BYTES = 500 * MEGABYTE
_END_BYTES = 1 << 16
_MAX_CACHED_CELLS = 10_000
_CONTROLS = ("steer", "throttle", "brake")
_BUTTONS = tuple(button.name.lower() for button in Button)
_COLUMNS = (
    Column("frame", ("tick", "frame_no", "frame_number", "frame_index")),
    Column("driver", ("name", "driver_name", "player", "car")),
    Column("steer", ("steering", "wheel")),
    Column("throttle", ("gas", "accelerator", "accel")),
    Column("brake", ("brakes", "braking")),
    *(Column(name, required=False) for name in _BUTTONS),
)
_PRESSED = {
    **dict.fromkeys(("true", "yes", "y", "on", "x", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "off", "", "falsch", "faux", "falso"), False),
}

_Row = tuple[int, tuple[str, ...]]
_Cell = TypeVar("_Cell")


@attrs.frozen
class InputsTable:
    """Every car's inputs for every frame."""

    drivers: tuple[str, ...]
    """In grid order."""
    records: bytes
    """`INPUT_BYTES` for each car, frame after frame."""

    @property
    def frames(self) -> int:
        return len(self.records) // (INPUT_BYTES * len(self.drivers))


def read_inputs(path: Path, encoding: str | None = None) -> InputsTable:
    """Read an inputs table. Frame 0 sets the grid, and every later frame must repeat it."""
    with open_bytes(path, MAX_INPUTS_BYTES, MAX_PIPED_BYTES) as file:
        if _last_frame(file, encoding) >= MAX_FRAMES:
            raise BadInputError(f"{path}: a race has at most {MAX_FRAMES:,} frames")
        return _inputs_in(table_in(file, str(path), _COLUMNS, encoding=encoding))


def _last_frame(file: BinaryIO, encoding: str | None) -> float:
    """Read only the two ends of a long table, so that one too long is refused at once."""
    size = file.seek(0, os.SEEK_END)
    if size < MAX_FRAMES:
        return 0
    # A multiple of four falls between characters in UTF-16 and UTF-32 too.
    file.seek((size - _END_BYTES) // 4 * 4)
    tail = file.read()
    file.seek(0)
    ends = io.BytesIO(file.read(_END_BYTES) + tail)
    with suppress(BadInputError, UnicodeError):  # Reading it in full reports the fault.
        text = as_text(ends, codec_name(encoding or detect_encoding(ends)), "replace").read()
        lines = text.strip().split("\n")
        short = "\n".join([*lines[: MAX_ROWS_ABOVE_HEADER + 1], lines[-1]]).encode()
        for _, (frame, *_) in deque(parse_table(short, "", _COLUMNS).rows(), maxlen=1):
            return parse_number(frame) or 0
    return 0


def _inputs_in(table: Table) -> InputsTable:
    grid, rows = _grid_and_rows(table)
    steers, throttles, brakes = (_CellCache(_control_reader(table, name)) for name in _CONTROLS)
    buttons = _CellCache[tuple[str, ...]](lambda line, cells: _button_bits(table, line, cells))
    records = bytearray()
    frame, frame_text, car, line = 0, "0", 0, 0
    for line, cells in rows:
        if cells[0] != frame_text or cells[1] != grid[car]:
            _require_place(table, (line, cells), grid, frame, car)
        try:
            record = steers[cells[2]], throttles[cells[3]], brakes[cells[4]], buttons[cells[5:]]
        except KeyError:
            record = (
                steers.read(line, cells[2]),
                throttles.read(line, cells[3]),
                brakes.read(line, cells[4]),
                buttons.read(line, cells[5:]),
            )
        records.extend(record)
        car += 1
        if car == len(grid):
            frame, frame_text, car = frame + 1, str(frame + 1), 0
            if frame > MAX_FRAMES:
                raise table.error(line, f"a race has at most {MAX_FRAMES:,} frames")
    if car:
        raise table.error(line, f"the file ends with no row for {grid[car]!r} in frame {frame}")
    return InputsTable(tuple(map(original, grid)), bytes(records))


def write_inputs(out: TextIO, drivers: Sequence[str], blocks: Iterable[bytes]) -> None:
    """Write `blocks` of whole frames as a table that reads back the same."""
    names = [_quoted(inert(driver)) for driver in drivers]
    every_byte = [Inputs.unpacked(bytes([byte] * INPUT_BYTES)) for byte in range(256)]
    steers = [_shortest(inputs.steer) for inputs in every_byte]
    pedals = [_shortest(inputs.throttle) for inputs in every_byte]
    buttons = [",".join(f"{getattr(one, name):d}" for name in _BUTTONS) for one in every_byte]
    out.write(",".join(column.name for column in _COLUMNS) + "\n")
    rows_before, cars = 0, len(drivers)
    for block in blocks:
        records = zip(*[iter(block)] * INPUT_BYTES, strict=True)
        lines = [
            f"{row // cars},{names[row % cars]},"
            f"{steers[steer]},{pedals[throttle]},{pedals[brake]},{buttons[bits]}\n"
            for row, (steer, throttle, brake, bits) in enumerate(records, start=rows_before)
        ]
        out.write("".join(lines))
        rows_before += len(lines)


class _CellCache(dict[_Cell, int]):
    """The byte for each cell's text. A long table repeats a few values many times."""

    def __init__(self, parse: Callable[[int, _Cell], int]) -> None:
        self._parse = parse

    def read(self, line: int, cell: _Cell) -> int:
        byte = self[cell] if cell in self else self._parse(line, cell)
        if len(self) < _MAX_CACHED_CELLS:
            self[cell] = byte
        return byte


def _grid_and_rows(table: Table) -> tuple[list[str], Iterator[_Row]]:
    rows = table.rows()
    grid: list[str] = []
    seen: list[_Row] = []
    for line, cells in rows:
        seen.append((line, cells))
        frame, driver = table.number(line, "frame", cells[0]), cells[1]
        if frame and not grid:
            raise table.error(line, f"the table starts at frame {cells[0]}, and must start at 0")
        if frame:
            break
        if not driver:
            raise table.error(line, "the driver has no name")
        if driver in grid:
            raise table.error(line, f"{driver!r} is given twice in frame 0")
        if len(grid) == MAX_CARS:
            raise table.error(line, f"a race has at most {MAX_CARS} drivers")
        grid.append(driver)
    if not grid:
        raise BadInputError(f"{table.source}: there are no rows below the header")
    return grid, chain(seen, rows)


def _require_place(table: Table, row: _Row, grid: list[str], frame: int, car: int) -> None:
    line, (frame_cell, driver, *_) = row
    found = table.number(line, "frame", frame_cell)
    if not found.is_integer() or found < 0:
        raise table.error(line, f"frame is {frame_cell}, and must be a whole number from 0")
    if driver not in grid:
        raise table.error(line, f"{driver!r} has no row in frame 0, which sets the grid")
    if (found, grid.index(driver)) < (frame, car):
        raise table.error(line, f"{driver!r} is given twice in frame {found:.0f}")
    if (found, grid.index(driver)) > (frame, car):
        raise table.error(
            line,
            f"there is a gap: {grid[car]!r} has no row for frame {frame}; "
            "each frame needs one row per driver, in the order of frame 0",
        )


def _control_reader(table: Table, name: str) -> Callable[[int, str], int]:
    def read(line: int, cell: str) -> int:
        control: dict[str, Any] = {name: table.number(line, name, cell)}
        try:
            return Inputs(**control).packed()[_CONTROLS.index(name)]
        except BadInputError as error:
            raise table.error(line, f"out of range: {error}") from None

    return read


def _button_bits(table: Table, line: int, cells: tuple[str, ...]) -> int:
    bits = 0
    for button, name, cell in zip(Button, _BUTTONS, cells, strict=True):
        pressed = _PRESSED.get(cell.casefold(), parse_number(cell))
        if pressed not in (0, 1):
            raise table.error(line, f"{name} is {cell[:40]!r}, and must be 0 or 1")
        bits |= button if pressed else 0
    return bits


def _shortest(value: float) -> str:
    """Return a value to four decimals, which is enough to round back to the same input."""
    return f"{round(value, 4):g}"


def _quoted(cell: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([cell])
    return line.getvalue().removesuffix("\r\n")
