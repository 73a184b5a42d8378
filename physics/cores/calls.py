"""What every core does, and the one calling convention of compiled code.

Each entry point is exported under its own name, as `void name(int64 *call)`. The call holds the
arguments in order: an integer is one word, and an array is its address and then its shape. The
result replaces the first word.
"""

import ctypes
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

from racereferee.physics.cores.names import CoreName

Array = NDArray[Any]
"""Writable and contiguous. Compiled code checks neither its type nor its bounds."""
AnyArray = TypeVar("AnyArray", bound=Array)
EntryPoint = Callable[..., int]
Call = ctypes.c_int64 * 32


class Core(Protocol):
    """Runs entry points for one race, on one thread at a time."""

    @property
    def name(self) -> CoreName: ...

    def keep(self, array: AnyArray) -> AnyArray:
        """Return an array to use in place of one that many calls will take. It saves copying."""
        return array

    def run(self, entry: EntryPoint, *arguments: Array | int) -> int: ...


class PythonCore(Core):
    """Interprets the source."""

    name = CoreName.PYTHON

    def run(self, entry: EntryPoint, *arguments: Array | int) -> int:
        return entry(*arguments)


def address_of(array: Array) -> int:
    # Several times quicker than `array.ctypes.data`, and it refuses a strided or read-only array.
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.size else 0
