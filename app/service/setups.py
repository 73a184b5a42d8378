"""The catalogue, and a set-up as a stranger may choose it: by shipped name or by value."""

from typing import Any, Literal

from racereferee.catalogue import Shelf
from racereferee.domain.mode import Mode
from racereferee.referee import Referee
from racereferee.reports import Row
from racereferee.service import bodies
from racereferee.service.guard import router_for

public = router_for(None, "catalogue")


@public.get("/catalogue/{kind}")
def catalogue(kind: Literal["modes", "tracks", "vehicles"]) -> list[Row]:
    return [{"id": shipped_id} for shipped_id in Referee.catalogue(kind).ids]


def chosen(body: bodies.Setup, default_mode: Mode) -> dict[str, Any]:
    """Values and never names, because the facade would look for a name on this machine's disk."""
    modes = Referee.catalogue("modes")
    return {
        "mode": _value(modes, body.mode or default_mode.id, body.mode_toml),
        "track": _value(Referee.catalogue("tracks"), body.track, body.track_toml),
        "vehicle": _value(Referee.catalogue("vehicles"), body.vehicle, body.vehicle_toml),
        "laps": body.laps,
        "seed": body.seed,
    }


def _value(shelf: Shelf[Any], name: str | None, toml: str | None) -> Any:
    shipped = shelf.shipped(name) if name else None
    return shelf.written(toml, shipped) if toml else shipped
