"""A contest's heats: who starts where, and driving one of them."""

import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import attrs

from racereferee.catalogue.race_plan import RacePlan
from racereferee.contests import protocol, sandbox
from racereferee.contests.entries import Program
from racereferee.contests.isolation import IsolatedDriver, Limits, watchdog
from racereferee.domain.errors import RefusedError
from racereferee.domain.inputs import FULL_BRAKE
from racereferee.physics.road import road_for
from racereferee.recording.grid import Grid, grid_for
from racereferee.recording.ordering import Call, ControlView
from racereferee.recording.racing import readied, run_race
from racereferee.replay.log.race_log import stored_log
from racereferee.replay.log.store import Store
from racereferee.replay.progress import unreported
from racereferee.replay.racefile.format import ZSTD_LEVEL, race_file_bytes


@attrs.frozen(kw_only=True)
class Heat:
    """All that any process, on any machine, needs to drive one heat."""

    title: str
    plan: RacePlan
    entries: Sequence[Program]
    """In grid order."""
    limits: Limits = Limits()
    trust: bool = False
    hidden: Sequence[Path] = ()

    def grid(self) -> Grid:
        """Return the grid, with drivers who stand still in place of the entries."""
        return grid_for(self.plan, {one.name: lambda _: FULL_BRAKE for one in self.entries})


def grids(entries: Sequence[Program], turn: int, turns: int, most: int) -> Iterator[list[Program]]:
    """Yield the grids of one of a contest's `turns`, in each of which every entry races once.

    The grid moves up by an equal step each turn. More than `most` entries are split, in a
    different way each turn.
    """
    count = len(entries)
    if count <= most:
        step = turn if turns >= count else turn * count // turns
        yield [*entries[step % count :], *entries[: step % count]]
    else:
        drawn, groups = random.Random(turn).sample(entries, count), ceil(count / most)
        yield from (drawn[group::groups] for group in range(groups))


def require_sandbox_or_trust(trust: bool) -> str | None:
    """Return why there is no sandbox, if there is none and the entries are trusted."""
    if (why := sandbox.why_no_sandbox()) and not trust:
        raise RefusedError(
            f"{why}, so an entry could read your files and use the network. Install bubblewrap "
            "(Linux only), or give --trust if you trust every entry"
        )
    return why


def drive_heat(heat: Heat, scratch: str | None = None) -> bytes:
    """Race each entry in a process of its own, and return the `.race` file."""
    contain, grid = not require_sandbox_or_trust(heat.trust), heat.grid()
    setup, drivers = grid.setup, dict[str, IsolatedDriver]()

    def retire_the_faulty(_: ControlView) -> Iterator[Call]:
        for name in [name for name in racing if drivers[name].problem]:
            racing.remove(name)
            yield Call("retire", name, reason=drivers[name].problem or "")

    with ExitStack() as stack:
        home = Path(
            stack.enter_context(TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True))
        )
        for place, entry in enumerate(heat.entries):
            (folder := home / str(place)).mkdir()
            entry.unpack(folder)
            command = (
                sandbox.contained(entry, folder, heat.hidden)
                if contain
                else sandbox.command_for(entry, folder)
            )
            driver = IsolatedDriver(command, folder, heat.limits)
            drivers[entry.name] = stack.enter_context(closing(driver))
        racing, seated = list(drivers), attrs.evolve(grid, controls=tuple(drivers.values()))
        race = readied(heat.title, seated, unreported, orders=retire_the_faulty)
        stack.enter_context(watchdog(list(drivers.values())))
        road = road_for(setup.track)
        for place, (name, driver) in enumerate(drivers.items()):
            greeting = protocol.greeting(name, setup.seed, setup.ruleset.laps, road)
            driver.greet(greeting, starting=len(drivers) - place)
        run_race(path := home / "heat.db", "heat", race, unreported)
        with Store(path) as store:
            return race_file_bytes(stored_log(store, "heat"), ZSTD_LEVEL)
