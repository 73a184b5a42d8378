"""Lays a caller's choices over a race's TOML file."""

from pathlib import Path
from typing import Any

import attrs

from racereferee.catalogue.garages import Garages
from racereferee.catalogue.lookup import Reference, find_mode, find_track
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
    **plain: Any,
) -> RacePlan:
    """`plain` holds further fields of the plan. Whatever is None leaves the file's choice."""
    if not isinstance(mode, Mode | None):
        mode = find_mode(mode)
    plan = RacePlan(mode=mode)
    if file is not None:
        plan = read_race_plan(Path(file), mode=mode, vehicles=garages.vehicle)
    choices: dict[str, Any] = plain | {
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
