"""Finds plug-ins among the installed packages, by entry point. No file can bring one."""

import inspect
import traceback
from collections.abc import Callable
from functools import cache, wraps
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from racereferee.domain.errors import RefereeError, UnknownVersionError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENGINES, MODES, READERS = "racereferee.engines", "racereferee.modes", "racereferee.readers"
_VERBS = ("__init__", "prepare", "advance", "order", "save", "restore", "sample", "view")


class BrokenPluginError(UnknownVersionError):
    """A plug-in is installed and does not work. A race that needs it cannot be verified."""


@cache
def installed(group: str) -> dict[str, "EntryPoint"]:
    """Return a group's plug-ins by name, without loading any."""
    from importlib.metadata import entry_points

    return {one.name: one for one in sorted(entry_points(group=group), key=lambda one: one.name)}


def load(plugin: "EntryPoint", kind: type, *, subclass: bool = False) -> Any:
    """Import a plug-in, which must be a `kind`, or with `subclass` a subclass of it."""
    try:
        found = plugin.load()
    except (Exception, SystemExit) as error:  # noqa: BLE001 (another's code can raise anything)
        raise broken(plugin.name, error) from None
    if not (
        isinstance(found, type) and issubclass(found, kind) if subclass else isinstance(found, kind)
    ):
        raise BrokenPluginError(f"the plug-in {plugin.name} is broken: it is no {kind.__name__}")
    return _guarded(plugin.name, found) if subclass else found


@cache
def _guarded(name: str, engine: type) -> type:
    """Make an engine's crash a `BrokenPluginError`. It must never pass for a mismatch."""
    if inspect.isabstract(engine):
        lacking = ", ".join(sorted(vars(engine)["__abstractmethods__"]))
        raise BrokenPluginError(f"the plug-in {name} is broken: it has no {lacking}")

    def guard(verb: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(verb)
        def guarded(*arguments: Any, **named: Any) -> Any:
            try:
                return verb(*arguments, **named)
            except RefereeError:
                raise
            except (Exception, SystemExit) as error:
                at = traceback.extract_tb(error.__traceback__)[-1]
                place = f"{PurePath(at.filename).name}, line {at.lineno}"
                raise BrokenPluginError(f"{broken(name, error)} ({place})") from error

        return guarded

    return type(engine.__name__, (engine,), {one: guard(getattr(engine, one)) for one in _VERBS})


def broken(name: str, error: BaseException) -> BrokenPluginError:
    return BrokenPluginError(f"the plug-in {name} is broken: {type(error).__name__}: {error}")
