"""Makes a race's plan from its TOML file and the caller's choices."""

from pathlib import Path
from typing import Any

import attrs

from racereferee.catalogue.garages import Garages
from racereferee.catalogue.lookup import Reference, find_track
from racereferee.catalogue.mode_packs import ModeFinder
from racereferee.catalogue.race_plan import RacePlan, read_race_plan
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import Difficulty
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Vehicle


def planned(
    garages: Garages,
    file: Reference | None = None,
    *,
    mode: Mode | Reference | None = None,
    track: Track | Reference | None = None,
    vehicle: Vehicle | Reference | None = None,
    difficulty: str | None = None,
    modes: ModeFinder | None = None,
    **fields: Any,
) -> RacePlan:
    """Return the file's plan with each choice that is not None. `fields` holds the rest.

    A mode's plug-in is activated here, unless the caller gives `modes` so as to do that itself.
    """
    find_mode = modes or ModeFinder()
    if not isinstance(mode, Mode | None):
        mode = find_mode(mode)
    plan = RacePlan(mode=mode)
    if file is not None:
        plan = read_race_plan(Path(file), mode=mode, vehicles=garages.vehicle, modes=find_mode)
    if not modes and (plugin := find_mode.plugin):
        plugin.load()
        plugin.activate(garages.location)
        plugin.require_active()
    choices: dict[str, Any] = fields | {
        "track": track if isinstance(track, Track | None) else find_track(track),
        "vehicle": vehicle if isinstance(vehicle, Vehicle | None) else garages.vehicle(vehicle),
        "difficulty": None if difficulty is None else difficulty_named(difficulty),
    }
    return attrs.evolve(plan, **{name: one for name, one in choices.items() if one is not None})


def difficulty_named(name: str) -> Difficulty:
    try:
        return Difficulty(name.casefold())
    except ValueError:
        levels = ", ".join(Difficulty)
        raise BadInputError(f"there is no difficulty {name!r}; choose from {levels}") from None
