"""The catalogue's route, and the set-up that a request chooses by shipped name or by value."""

from typing import Any, Literal

from racereferee.api.facade import Api
from racereferee.catalogue.lookup import Catalogue
from racereferee.domain.setup.mode import Mode
from racereferee.service import bodies
from racereferee.service.answers import Json, Named
from racereferee.service.guard import router_for

public = router_for(None, "catalogue")


@public.get("/catalogue/{kind}")
def catalogue(kind: Literal["modes", "tracks", "vehicles"]) -> Json[list[Named]]:
    return [{"id": shipped_id} for shipped_id in Api.catalogue(kind).ids]


def chosen(body: bodies.Setup, default_mode: Mode) -> dict[str, Any]:
    """Return a request's set-up as values. Given a name, the API would look for it on disk."""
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
