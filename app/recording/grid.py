"""Turns a race's plan into its set-up, and says who drives each car."""

from collections.abc import Mapping, Sequence
from itertools import count

import attrs

from racereferee.catalogue.lookup import find_track, find_vehicle
from racereferee.catalogue.race_plan import PlannedEntry, RacePlan
from racereferee.domain.errors import BadInputError
from racereferee.domain.modes.scenery import with_scenery
from racereferee.domain.setup.mode import Mode
from racereferee.domain.setup.race_setup import DEFAULT_SEED, Device, Difficulty, Entry, RaceSetup
from racereferee.domain.setup.shipped_modes import CIRCUIT
from racereferee.domain.setup.track import TrackKind
from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import require_valid
from racereferee.files.inputs_table import InputsTable
from racereferee.physics.engine import engine_named
from racereferee.recording.drivers import Driver, load_driver

DEFAULT_DIFFICULTY = Difficulty.PRO

Drivers = Mapping[str, Driver | str] | Sequence[Driver | str]
"""Functions or references to them. In a sequence, a reference may begin with `NAME=`."""


@attrs.frozen
class Grid:
    setup: RaceSetup
    controls: tuple[Driver | Difficulty, ...] | InputsTable
    """A function or a bot's level for each car, or a table that drives them all."""
    warnings: tuple[str, ...] = ()
    """Each way in which the race differs from the one that was asked for."""


def grid_for(plan: RacePlan, drivers: Drivers, table: InputsTable | None) -> Grid:
    """Fill the grid: first the plan's entries, then `drivers`, then the bots."""
    require_valid(attrs.evolve(plan, track=None, mode=None), "the race")
    mode = plan.mode or CIRCUIT
    track, warnings = with_scenery(plan.track or find_track(mode.default_track), mode)
    vehicle = plan.vehicle or find_vehicle(mode.default_vehicle)
    laps = plan.laps
    if track.kind is TrackKind.STAGE:
        laps, instead = 1, f"{track.id} runs once, from point to point"
    elif track.kind is TrackKind.ARENA or mode.ruleset.games.pursuit:
        laps, instead = None, f"{mode.id} on {track.id} is played against the clock"
    if plan.laps not in (None, laps):
        warnings.append(f"the number of laps was not used: {instead}")
    if laps is not None:
        mode = attrs.evolve(mode, ruleset=attrs.evolve(mode.ruleset, laps=laps))
    controls: tuple[Driver | Difficulty, ...] | InputsTable
    if table:
        planned, controls = _from_table(plan, table), table
    else:
        seats = _seats(plan, mode, drivers)
        planned, controls = [entry for entry, _ in seats], tuple(control for _, control in seats)
    seed = DEFAULT_SEED if plan.seed is None else plan.seed
    setup = RaceSetup(mode=mode, track=track, entries=_entries(planned, vehicle), seed=seed)
    if plan.engine is not None:
        name, version = engine_named(plan.engine)
        setup = attrs.evolve(setup, engine=name, physics_version=version)
    return Grid(setup, controls, tuple(warnings))


def _from_table(plan: RacePlan, table: InputsTable) -> list[PlannedEntry]:
    """Return an entry for each driver in the table: the plan's entry of that name, if any."""
    by_name = {entry.name: entry for entry in plan.entries}
    return [by_name.get(name, PlannedEntry(name=name)) for name in table.drivers]


def _seats(
    plan: RacePlan, mode: Mode, drivers: Drivers
) -> list[tuple[PlannedEntry, Driver | Difficulty]]:
    level = plan.difficulty or DEFAULT_DIFFICULTY
    seats: list[tuple[PlannedEntry, Driver | Difficulty]] = [
        (
            entry,
            load_driver(entry.driver, plan.folder) if entry.driver else entry.difficulty or level,
        )
        for entry in plan.entries
    ]
    for name, driver in named_drivers(drivers):
        seats.append(
            (PlannedEntry(name=name), load_driver(driver) if isinstance(driver, str) else driver)
        )
    unasked = max(mode.min_drivers - len(seats), 0) if seats else mode.default_drivers
    bots = unasked if plan.bots is None else plan.bots
    seats += [(PlannedEntry(), level)] * bots
    bot_numbers = count(1)
    return [
        (entry if entry.name else attrs.evolve(entry, name=_name(control, bot_numbers)), control)
        for entry, control in seats
    ]


def named_drivers(drivers: Drivers) -> list[tuple[str | None, Driver | str]]:
    if isinstance(drivers, Mapping):
        return list(drivers.items())
    if isinstance(drivers, str):
        raise BadInputError(f"drivers must be a list, such as [{drivers!r}]")
    named: list[tuple[str | None, Driver | str]] = []
    for driver in drivers:
        if isinstance(driver, str):
            name, _, reference = driver.rpartition("=")
            named.append((name.strip() or None, reference))
        else:
            named.append((None, driver))
    return named


def _name(control: Driver | Difficulty, bot_numbers: "count[int]") -> str:
    if isinstance(control, Difficulty):
        return f"Bot {next(bot_numbers)}"
    return getattr(control, "__name__", type(control).__name__)


def _entries(planned: Sequence[PlannedEntry], vehicle: Vehicle) -> tuple[Entry, ...]:
    chosen = {entry.number for entry in planned}
    free_numbers = (number for number in count(1) if number not in chosen)
    entries: dict[str, Entry] = {}
    for entry in planned:
        number = next(free_numbers) if entry.number is None else entry.number
        name = entry.name or ""
        while name in entries:
            name += f" #{number}"
        entries[name] = Entry(
            name=name,
            number=number,
            vehicle=entry.vehicle_or(vehicle),
            assists=entry.assists,
            dial=entry.dial,
            specialist=entry.specialist,
            team=entry.team,
            car_class=entry.car_class,
            device=entry.device or Device.BOT,
            device_maker=entry.device_maker,
        )
    return tuple(entries.values())
