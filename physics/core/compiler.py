"""How plain Python functions become machine code, and where that code is kept."""

import functools
import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import lower_builtin, lower_cast, register_jitable, type_callable

from racereferee.domain import damage, envelope, inputs, observations

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED = bool(numba.config.DISABLE_JIT)
# Kernels allocate nothing and guard their own divisions, so neither needs checking at run time.
_JIT_OPTIONS = {"_nrt": False, "error_model": "numpy"}


@lower_cast(numba.types.IntEnumMember, numba.types.Float)  # type: ignore[untyped-decorator]
def _enum_to_float(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Every cell is a float, so let kernels store enums in cells and compare them with cells."""
    return context.cast(builder, value, source.dtype, target)


def kernel(function: Function) -> Function:
    """A function that compiled code may call, and inlines. From Python it is still plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_JIT_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """A kernel that is large or seldom reached, and so is called instead of inlined."""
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
    """A kernel that Python calls. Its machine code is cached under a digest of the sources."""

    def compile_lazily(function: Function) -> Function:
        dispatcher: Any = numba.njit(nogil=True, error_model="numpy")(function)
        folder = _cache_folder(source_folders)
        if not INTERPRETED and _is_writable(folder):
            config: Any = numba.config
            users_setting, config.CACHE_DIR = config.CACHE_DIR, str(folder)
            try:
                dispatcher.enable_caching()
            finally:
                config.CACHE_DIR = users_setting
        return cast(Function, dispatcher)

    return compile_lazily


def has_machine_code(entry: Any) -> bool:
    """Whether calling an entry point will start at once, with no compile."""
    if INTERPRETED or entry.signatures:
        return True
    folder = entry.stats.cache_path
    return bool(folder) and any(Path(folder).glob("*.nbc"))


def _cache_folder(source_folders: Iterable[Path]) -> Path:
    # numba notices a change only in the file that defines a function, not in those it calls.
    sources = [path for folder in source_folders for path in sorted(folder.rglob("*.py"))]
    sources += [Path(str(module.__file__)) for module in (damage, envelope, inputs, observations)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    root = os.environ.get("REFEREE_CACHE") or platformdirs.user_cache_dir("race-referee")
    return Path(root) / "physics" / digest[:24]


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
