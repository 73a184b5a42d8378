"""Users' own drivers: Python functions that see a frame and return inputs.

Loading or calling one runs its code with this process's rights. Nothing here is a sandbox.
"""

import importlib
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import Inputs

if TYPE_CHECKING:
    from racereferee.physics.driver_view import DriverView

Driver = Callable[["DriverView"], Inputs]


def load_driver(driver: Driver | str, folder: Path = Path()) -> Driver:
    return load_function(driver, "the driver", folder) if isinstance(driver, str) else driver


def load_function(reference: str, what: str, folder: Path = Path()) -> Callable[..., Any]:
    """Load `MODULE:FUNCTION` or `FILE.py:FUNCTION`, looking in `folder` first."""
    module, _, function = reference.rpartition(":")
    if not module or not function:
        raise BadInputError(f"{what} {reference!r} must be written as MODULE:FUNCTION")
    source = folder / module if module.endswith(".py") else None
    if source and not source.is_file():
        raise BadInputError(f"cannot load {what} {reference}: there is no file {source}")
    # The folder stays on the path, since the driver may import its neighbours as it runs.
    home = str((source.parent if source else folder).resolve())
    if home not in sys.path:
        sys.path.insert(0, home)
    importlib.invalidate_caches()
    try:
        names = runpy.run_path(str(source)) if source else vars(importlib.import_module(module))
    except (Exception, SystemExit) as error:  # noqa: BLE001 (a user's module can raise anything)
        raise BadInputError(f"cannot load {what} {reference}: {_described(error)}") from None
    found: Callable[..., Any] | None = names.get(function)
    if not callable(found):
        raise BadInputError(f"cannot load {what} {reference}: {module} has no such function")
    return found


def inputs_from(driver: Driver, view: "DriverView") -> bytes:
    """Return a driver's packed inputs, or raise `BadInputError` with how it failed."""
    try:
        inputs = driver(view)
        if isinstance(inputs, Inputs):
            return Inputs.packed(inputs)
    except BadInputError:
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001 (the race must go on)
        raise BadInputError(_described(error)) from None
    raise BadInputError(f"returned {type(inputs).__name__}, not racereferee.Inputs")


def _described(error: BaseException) -> str:
    words = traceback.format_exception_only(error)[-1].strip()
    # Points at the innermost line that is not the loader's.
    places = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename not in (__file__, importlib.__file__) and frame.filename[0] != "<"
    ]
    if isinstance(error, SyntaxError) and error.filename:
        places.append(f" ({Path(error.filename).name}, line {error.lineno})")
    return (words + "".join(places[-1:])).encode(errors="replace").decode()
