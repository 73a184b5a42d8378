"""The catalogue, and a set-up as a stranger may choose it: by shipped name or by value."""

from typing import Any, Literal

from racereferee.api.parts import Api
from racereferee.catalogue.lookup import Catalogue
from racereferee.domain.setup.mode import Mode
from racereferee.races.reports import Row
from racereferee.service import bodies
from racereferee.service.guard import router_for

public = router_for(None, "catalogue")


@public.get("/catalogue/{kind}")
def catalogue(kind: Literal["modes", "tracks", "vehicles"]) -> list[Row]:
    return [{"id": shipped_id} for shipped_id in Api.catalogue(kind).ids]


def chosen(body: bodies.Setup, default_mode: Mode) -> dict[str, Any]:
    """Values and never names, because the facade would look for a name on this machine's disk."""
    modes = Api.catalogue("modes")
    return {
        "mode": _value(modes, body.mode or default_mode.id, body.mode_toml),
        "track": _value(Api.catalogue("tracks"), body.track, body.track_toml),
        "vehicle": _value(Api.catalogue("vehicles"), body.vehicle, body.vehicle_toml),
        "laps": body.laps,
        "seed": body.seed,
    }


def _value(catalogue: Catalogue[Any], name: str | None, toml: str | None) -> Any:
    shipped = catalogue.shipped(name) if name else None
    return catalogue.written(toml, shipped) if toml else shipped
