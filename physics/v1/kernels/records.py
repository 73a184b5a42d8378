"""Named fields over one flat array of float64 cells.

A `Record` subclass lists its fields as annotations. In Python an instance is a view whose
attributes read and write the array. In compiled code it is a bare pointer with constant offsets.
The same kernel source runs on both.
"""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

Memory = NDArray[np.float64]
CELL_BYTES = 8


class Record:
    """A view of the fields that start at one cell. Inherited fields come first, base by base."""

    STRIDE: ClassVar[int] = 1
    """Cells from one field to the next."""
    FIELDS: ClassVar[tuple[str, ...]] = ()
    _OFFSETS: ClassVar[dict[str, int]]

    def __init__(self, cells: Any, start: int) -> None:
        self.cells = cells
        self.start = start

    def __init_subclass__(cls) -> None:
        inherited = [name for base in cls.__bases__ for name in getattr(base, "FIELDS", ())]
        cls.FIELDS = (*inherited, *inspect.get_annotations(cls))
        if len(set(cls.FIELDS)) < len(cls.FIELDS):
            raise TypeError(f"{cls.__name__} has two fields with one name")
        cls._OFFSETS = {name: index * cls.STRIDE for index, name in enumerate(cls.FIELDS)}
        for name, offset in cls._OFFSETS.items():
            setattr(cls, name, _cell_property(offset))

    def fill(self, **values: float) -> None:
        for name, value in values.items():
            self.cells[self.start + self._OFFSETS[name]] = value


AnyRecord = TypeVar("AnyRecord", bound=Record)


def _cell_property(offset: int) -> property:
    def read(record: Record) -> Any:
        return record.cells[record.start + offset]

    def write(record: Record, value: float) -> None:
        record.cells[record.start + offset] = value

    return property(read, write)


LOCATORS: dict[Callable[..., Record], type[Record]] = {}
OPENERS: dict[Callable[..., Record], type[Record]] = {}
"""Each kernel that `locator` or `opener` made, with the kind of record that it returns."""


def locator(kind: type[AnyRecord]) -> Callable[[Record, int], AnyRecord]:
    """Make a kernel that returns the `kind` of record lying some cells after another record."""

    def locate(anchor: Record, cells: int) -> AnyRecord:
        return kind(anchor.cells, anchor.start + cells)

    LOCATORS[locate] = kind
    return locate


def opener(kind: type[AnyRecord]) -> Callable[[Memory], AnyRecord]:
    """Make a kernel that returns the `kind` of record at the start of an array."""

    def open_memory(memory: Memory) -> AnyRecord:
        return kind(memory.data, 0)

    OPENERS[open_memory] = kind
    return open_memory


class Cell(Record):
    value: float


cell_at = locator(Cell)


class Allocator:
    """Reserves space for records in an array, and then creates the array."""

    def __init__(self, head: type[Record]) -> None:
        self.cells = 0
        self.take(head, 1)

    def take(self, kind: type[Record], count: int) -> int:
        """Reserve `count` records at the start of a cache line, and return their first cell."""
        start = self.cells
        self.cells += -(-len(kind.FIELDS) * count // 8) * 8
        return start

    def memory(self) -> Memory:
        """Return the zeroed array."""
        return _aligned(np.zeros(self.cells + 8))


def aligned_copy(memory: Memory) -> Memory:
    copy = _aligned(np.empty(len(memory) + 8))
    copy[:] = memory
    return copy


def _aligned(padded: Memory) -> Memory:
    """Drop 8 cells from the ends, so that no vector load spans two cache lines."""
    skip = -padded.ctypes.data % 64 // CELL_BYTES
    return padded[skip : skip - 8]


def write_table(memory: Memory, start: int, kind: type[Record], **columns: Memory) -> None:
    """Fill consecutive records of `kind` from one array per field."""
    for name, column in columns.items():
        first = start + kind.FIELDS.index(name)
        memory[first :: len(kind.FIELDS)][: len(column)] = column
