"""The race that `referee drive` sets up for one person."""

from collections.abc import Sequence

import attrs

from racereferee.catalogue.race_plan import PlannedEntry, RacePlan
from racereferee.domain.errors import BadInputError
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.live.ghost import Ghost
from racereferee.recording.grid import named_drivers


def practice_plan(plan: RacePlan, ghost: Ghost | None, drivers: Sequence[str] = ()) -> RacePlan:
    """Return the plan with bots to fill the field, or with a ghost's set-up as its default."""
    rivals = (PlannedEntry(name=name, driver=str(one)) for name, one in named_drivers(drivers))
    plan = attrs.evolve(plan, entries=(*plan.entries, *rivals))
    if ghost is None:
        field = 0 if plan.entries else (plan.mode or CIRCUIT).default_drivers - 1
        return attrs.evolve(plan, bots=field if plan.bots is None else plan.bots)
    setup = ghost.setup
    if plan.track not in (None, setup.track):
        raise BadInputError(f"the ghost was driven on {setup.track.id}; leave out --track")
    mode = plan.mode or setup.mode
    return attrs.evolve(
        plan,
        mode=mode,
        track=setup.track,
        vehicle=plan.vehicle or setup.entries[ghost.car].vehicle,
        seed=setup.seed if plan.seed is None else plan.seed,
        bots=mode.min_drivers - 1 if plan.bots is None else plan.bots,
    )
