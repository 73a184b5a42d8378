"""Finds laps under the lap floor, from lap events alone. Only a replay says what one means."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from racereferee.domain.league.lap_flags import had_head_start
from racereferee.domain.race.events import Event, IncidentKind, IncidentNoted, LapCompleted
from racereferee.domain.setup.race_setup import BUILTIN_ENGINE, RaceSetup
from racereferee.domain.setup.track import TrackKind
from racereferee.domain.times import clock


class QuickLap(NamedTuple):
    lap: LapCompleted
    driver: str
    detail: str


def laps_under_the_floor(setup: RaceSetup, recorded: Sequence[Event]) -> Iterator[QuickLap]:
    """Yield each clean lap that beats its car's floor. `setup` must be valid."""
    from racereferee.physics.floor import lap_floor_ms

    # The floor is worked out from our own physics, and says nothing of another engine's.
    if setup.track.kind is TrackKind.ARENA or setup.engine != BUILTIN_ENGINE:
        return
    floors_ms: dict[int, int] = {}
    incidents = (event for event in recorded if isinstance(event, IncidentNoted))
    jumpers = {one.car for one in incidents if one.kind is IncidentKind.JUMP_START}
    for lap in (event for event in recorded if isinstance(event, LapCompleted)):
        whole = not had_head_start(lap, lap.car in jumpers)
        if lap.clean and whole and 0 <= lap.car < len(setup.entries):
            if lap.car not in floors_ms:
                floors_ms[lap.car] = lap_floor_ms(setup, lap.car)
            if lap.lap_ms < (floor_ms := floors_ms[lap.car]):
                took = f"lap {lap.lap} took {clock(lap.lap_ms)}"
                detail = f"{took}, under the floor of {clock(floor_ms)}"
                yield QuickLap(lap, setup.entries[lap.car].name, detail)
