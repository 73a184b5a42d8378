"""The lap floor for a race's plan."""

import attrs

from racereferee.catalogue.race_plan import RacePlan
from racereferee.domain.setup.shipped_modes import TIME_TRIAL
from racereferee.domain.validation import require_valid
from racereferee.physics.floor import lap_floor
from racereferee.recording.grid import grid_for


@attrs.frozen
class FloorReport:
    """The time that no clean lap can beat, and the set-up that it is for."""

    floor_ms: int
    sectors_ms: tuple[int, ...]
    track: str
    vehicle: str
    mode: str
    cars: int


def floor_for(plan: RacePlan) -> FloorReport:
    """Return the floor for the plan's first car, which by default is alone in a time trial."""
    mode = plan.mode or TIME_TRIAL
    bots = plan.bots if plan.bots is not None or plan.entries else mode.min_drivers
    setup = grid_for(attrs.evolve(plan, mode=mode, bots=bots)).setup
    require_valid(setup, "the race's set-up")
    floor, vehicle = lap_floor(setup, 0), setup.entries[0].vehicle
    return FloorReport(
        floor.lap_ms, floor.sectors_ms, setup.track.id, vehicle.id, mode.id, len(setup.entries)
    )
