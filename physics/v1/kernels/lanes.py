"""Vector instructions, which run one rule for a whole pack of cars at once.

Nothing here can change a result, only its speed. `scripts/core/intrinsics.py` holds what compiled
code does in place of each function.
"""

from collections.abc import Callable
from typing import Any

from racereferee.physics.v1.kernels.car import LANES
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.records import Cell

VECTOR_LOOPS: dict[Callable[..., None], Callable[..., None]] = {}
"""Each loop that `side_by_side` made, with its rule."""


def pick(condition: bool, if_true: float, if_false: float) -> float:
    """Choose a value with no branch. Unlike `a if c else b`, it always works out both."""
    return if_true if condition else if_false


def whole(value: float) -> int:
    """Return `int` of a number within 2**31. Few processors convert vectors to wider integers."""
    return int(value)


def any_lane(first: Cell) -> bool:
    """Return whether a field is other than 0 in any lane, given its cell in the first."""
    return any(first.cells[first.start : first.start + LANES])


def side_by_side(rule: Callable[..., None]) -> Callable[..., None]:
    """Turn `rule(lane, *given)` into a vector loop, `in_lanes(lanes_in_use, given)`.

    Compiled, it runs the lanes that are not in use as well, since they cost nothing. The rule may
    write only its own lane, and may not loop or call a subroutine.
    """

    def in_lanes(lanes_in_use: int, given: tuple[Any, ...]) -> None:
        for lane in range(lanes_in_use):
            rule(lane, *given)

    VECTOR_LOOPS[in_lanes] = kernel(rule)
    return in_lanes
