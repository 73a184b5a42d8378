"""The decorators that turn plain Python functions into machine code."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import lower_builtin, lower_cast, register_jitable, type_callable

from racereferee.physics.v1.kernels.cache import keep_machine_code

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED = bool(numba.config.DISABLE_JIT)
# Kernels allocate nothing and guard their own divisions, so neither needs checking at run time.
_JIT_OPTIONS = {"_nrt": False, "error_model": "numpy"}


@lower_cast(numba.types.IntEnumMember, numba.types.Float)  # type: ignore[untyped-decorator]
def _enum_to_float(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Let kernels store enums in cells and compare them with cells, which are all floats."""
    return context.cast(builder, value, source.dtype, target)


def kernel(function: Function) -> Function:
    """Let compiled code call and inline a function. From Python it is still plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_JIT_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """Make a kernel that is called and not inlined, because it is large or seldom reached."""
    return cast(Function, register_jitable(forceinline=False, **_JIT_OPTIONS)(function))


def compile_as(
    function: Callable[..., Any], returns: Any, takes: tuple[Any, ...], emit: Callable[..., Any]
) -> None:
    """In compiled code, replace each call of `function` with what `emit` builds."""

    @functools.wraps(function)
    def typer(*_arguments: Any) -> Any:
        return returns

    type_callable(function)(lambda _context: typer)
    lower_builtin(function, *takes)(emit)


def entry_point(*source_folders: Path) -> Callable[[Function], Function]:
    """Make a kernel that Python calls. Its machine code is cached by a digest of the sources."""

    def compile_lazily(function: Function) -> Function:
        dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
        if not INTERPRETED:
            keep_machine_code(dispatcher, source_folders)
        return cast(Function, dispatcher)

    return compile_lazily


def has_machine_code(entry: Any) -> bool:
    """Return whether an entry point can run at once, with no compile."""
    if INTERPRETED or entry.signatures:
        return True
    folder = entry.stats.cache_path
    return bool(folder) and any(Path(folder).glob("*.nbc"))
