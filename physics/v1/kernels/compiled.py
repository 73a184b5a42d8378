"""The decorators that say which functions are compiled, and how.

They only take notes, so every kernel stays plain Python and no compiler is imported.
`scripts/core` reads the notes when it builds the cores.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

AnyFunction = Callable[..., Any]
Function = TypeVar("Function", bound=AnyFunction)


class Body(NamedTuple):
    """What compiled code runs where the source calls a function."""

    source: AnyFunction
    inlined: bool


BODIES: dict[AnyFunction, Body] = {}
ENTRY_POINTS: list[AnyFunction] = []


def kernel(function: Function) -> Function:
    """Let compiled code call and inline a function."""
    BODIES[function] = Body(function, inlined=True)
    return function


def subroutine(function: Function) -> Function:
    """Make a kernel that is called and not inlined, because it is large or seldom reached."""
    BODIES[function] = Body(function, inlined=False)
    return function


def compiled_as(twin: AnyFunction) -> Callable[[Function], Function]:
    """Make compiled code call the kernel `twin` in place of the decorated function."""

    def note(function: Function) -> Function:
        BODIES[function] = BODIES[twin]
        return function

    return note


def entry_point(function: Function) -> Function:
    """Make a subroutine that a core can run. It takes arrays and integers, and returns an integer.

    Each parameter is annotated as `Memory`, `InputArray`, `HashArray` or `int`.
    """
    ENTRY_POINTS.append(function)
    return subroutine(function)
