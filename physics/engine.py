"""The engine seam: what the referee asks of any physics, and the table of engines that it knows."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from racereferee.domain.errors import UnknownVersionError
from racereferee.domain.setup.race_setup import BUILTIN_ENGINE

ENGINES: dict[tuple[str, int], Callable[..., Any]] = {(BUILTIN_ENGINE, 1): import_module}


def require_engine(name: str, version: int) -> None:
    """Raise `UnknownVersionError` unless this engine is in the table."""
    if (name, version) not in ENGINES:
        known = [str(one) for its_name, one in sorted(ENGINES) if its_name == name]
        if not known:
            raise UnknownVersionError(f"it needs the engine {name!r}, which is not installed")
        raise UnknownVersionError.of("physics", version, known)
