"""The states of a mode plug-in, and the moves between them."""

from collections.abc import Iterable
from enum import StrEnum

import attrs

from racereferee.domain.errors import RefusedError


class PluginState(StrEnum):
    UNREGISTERED = "Unregistered"
    REGISTERED = "Registered"
    LOADING = "Loading"
    ACTIVE = "Active"
    SUSPENDED = "Suspended"
    FAILED = "Failed"


MOVES = {
    PluginState.UNREGISTERED: (PluginState.REGISTERED,),
    PluginState.REGISTERED: (PluginState.LOADING,),
    PluginState.LOADING: (PluginState.ACTIVE, PluginState.FAILED),
    PluginState.ACTIVE: (PluginState.SUSPENDED, PluginState.FAILED),
    PluginState.SUSPENDED: (PluginState.ACTIVE,),
    PluginState.FAILED: (),
}


@attrs.frozen
class PluginSwitched:
    """A store's owner suspended a mode plug-in, or made it active again."""

    name: str
    suspended: bool


def moved(name: str, now: PluginState, then: PluginState) -> PluginState:
    """Return `then`, if a plug-in can go there from `now`."""
    if then not in MOVES[now]:
        allowed = " or ".join(MOVES[now]) or "no other state"
        raise RefusedError(f"{name} is {now} and cannot become {then}; it can become {allowed}")
    return then


def suspended_in(recorded: Iterable[PluginSwitched]) -> set[str]:
    return {name for name, off in {one.name: one.suspended for one in recorded}.items() if off}
