"""Finds plug-ins among the installed packages, by entry point. No file can bring one."""

from functools import cache
from typing import TYPE_CHECKING, Any

from racereferee.domain.errors import UnknownVersionError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENGINES, MODES, READERS = "racereferee.engines", "racereferee.modes", "racereferee.readers"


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
    return found


def broken(name: str, error: BaseException) -> BrokenPluginError:
    return BrokenPluginError(f"the plug-in {name} is broken: {type(error).__name__}: {error}")
