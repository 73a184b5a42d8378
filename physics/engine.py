"""The engine seam: what the referee asks of any physics, and the table of engines that it knows.

An engine is opaque. It takes inputs and orders, and gives frame hashes, observations and channels.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

import attrs

from racereferee.domain.errors import BadInputError, RefusedError, UnknownVersionError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Order
from racereferee.domain.setup.race_setup import BUILTIN_ENGINE, Difficulty, RaceSetup
from racereferee.physics import installed

if TYPE_CHECKING:  # Reading a result looks in the table, and must not wait for numpy.
    from importlib.metadata import EntryPoint

    from racereferee.physics.block import BeforeFrame, Block, InputArray
    from racereferee.physics.driver_view import DriverView

Progress = Callable[[str, float | None], None]
ByDistance = Callable[[float], float]


@attrs.frozen(kw_only=True)
class Body:
    """A car's size and looks. The entries come first, in grid order, then police and traffic."""

    length_m: float = 4.8
    width_m: float = 2.0
    wheelbase_m: float = 2.8
    role: str = "racer"
    """`racer`, `cop` or `traffic`."""
    shape: str = "car"
    """`car`, `formula`, `bike` or `craft`."""
    release_frame: float = 0
    """The frame in which its own clock starts."""
    details: Mapping[str, float] = attrs.field(factory=dict)
    """More that the viewer can show, such as `redline_rpm`."""


class StandIn(Protocol):
    """A driver for a what-if. Each method overwrites its part of one car's four input bytes."""

    def steer(self, record: "InputArray", offset_m: ByDistance) -> None: ...
    def keep_speed(self, record: "InputArray", speed_mps: ByDistance) -> None: ...


class Engine(ABC):
    """One race in motion, made from its set-up. The same causes must give the same hashes.

    Five verbs are required: advance, order, save, restore and sample. The others are optional.
    """

    has_what_ifs = False
    """Whether `stand_in` and `pass_through` work."""

    def __init__(self, setup: RaceSetup) -> None:
        from racereferee.physics.road import road_for

        self.setup, self.road = setup, road_for(setup.track)

    @cached_property
    def bodies(self) -> Sequence[Body]:
        """The cars. By default they are the entries, at the sizes of their vehicles."""
        release_frame = self.setup.ruleset.countdown_s * FRAMES_PER_SECOND
        bases = (entry.vehicle.base.body for entry in self.setup.entries)
        return [
            Body(length_m=one.length_m, width_m=one.width_m, release_frame=release_frame)
            for one in bases
        ]

    @cached_property
    def scenery(self) -> Mapping[str, Any]:
        """What the viewer draws on the road, such as `patches` and `marks`."""
        return {}

    @property
    def core_name(self) -> str | None:
        """The core that runs its frames now, if it has a choice of cores."""
        return None

    @property
    @abstractmethod
    def frame(self) -> int:
        """The next frame to run. Frame 0 is the first of the countdown."""

    @property
    @abstractmethod
    def over(self) -> bool:
        """Whether the race has ended."""

    @abstractmethod
    def advance(self, inputs: "InputArray") -> "Block":
        """Run a frame for each row of `inputs`, or fewer if the race ends."""

    @abstractmethod
    def order(self, order: Order) -> None:
        """Act on an order from race control. The next frame reports what came of it."""

    @abstractmethod
    def save(self) -> bytes:
        """Return the whole state, between two frames."""

    @abstractmethod
    def restore(self, saved: bytes) -> None:
        """Go to a state that an engine with this set-up saved, or raise `BadInputError`."""

    @abstractmethod
    def sample(self, channels: Sequence[str]) -> Mapping[str, Any]:
        """Return each channel's present values, one for each body. Leave out any that it lacks."""

    def step_through(
        self,
        inputs: "InputArray",
        before_frame: "BeforeFrame | None",
        rows: Sequence[int],
        channels: Sequence[str],
    ) -> "Block":
        """Advance, calling `before_frame` on each row of inputs and sampling after each of `rows`.

        The five verbs are enough for this. An engine overrides it only to be quicker.
        """
        from racereferee.physics.block import Block

        blocks, sampled = [], set(rows)
        for row, given in enumerate(inputs.copy()):
            if self.over:
                break
            if before_frame:
                before_frame(given)
            block = self.advance(given[None])
            blocks.append(block.with_sample(self.sample(channels)) if row in sampled else block)
        return Block.joined(blocks)

    def prepare(self, progress: Progress) -> None:  # noqa: B027 (most have nothing to do)
        """Do any slow work that the first frame would otherwise wait for."""

    def seat_bots(self, levels: Sequence[Difficulty | None], progress: Progress) -> None:  # noqa: ARG002
        """From here on, let a bot overwrite the inputs of each car that has a level."""
        raise self._lacks("bots; drive every car with --inputs")

    def view(self, car: int) -> "DriverView":  # noqa: ARG002
        """Return what a car's driver is shown before the next frame."""
        raise self._lacks("view for a driver; drive every car with --inputs")

    def pit_stop(self, car: int) -> dict[str, Any] | None:  # noqa: ARG002
        """Return where a car is in a visit to the pits, for its live driver."""
        return None

    def racing_line_m(self) -> list[float]:
        """Return the racing line's offset at each station of the road, for a live driver."""
        return [0.0] * self.road.stations

    def stand_in(self, car: int) -> StandIn:  # noqa: ARG002
        """Return a driver who can follow a given line and speed in this car."""
        raise self._lacks("what-ifs")

    def pass_through(self, car: int) -> None:  # noqa: ARG002
        """Let a car pass through all others in the next frame."""
        raise self._lacks("what-ifs")

    def _lacks(self, what: str) -> RefusedError:
        return RefusedError(f"the engine {self.setup.engine!r} has no {what}")


ENGINES: dict[tuple[str, int], Callable[[RaceSetup], Engine] | str] = {
    (BUILTIN_ENGINE, 1): "racereferee.physics.builtin.engine:BuiltinEngine",
}
"""The engines of this package, by the name and version that a race records.

A text is imported on use. Another package adds an engine by an entry point named `NAME.vVERSION`.
"""


def start_engine(setup: RaceSetup, progress: Progress) -> Engine:
    """Return the engine that a set-up names, ready for frame 0."""
    engine = engine_class(setup.engine, setup.physics_version)(setup)
    engine.prepare(progress)
    return engine


def engine_class(name: str, version: int) -> Callable[[RaceSetup], Engine]:
    """Load an engine. Raises `UnknownVersionError` if it is missing, or is a broken plug-in."""
    require_engine(name, version)
    listed = ENGINES.get((name, version))
    found: Callable[[RaceSetup], Engine] = (
        resolve_name(listed)
        if isinstance(listed, str)
        else listed or installed.load(_plugged_in()[name, version], Engine, subclass=True)
    )
    return found


def require_engine(name: str, version: int) -> None:
    """Raise `UnknownVersionError` unless this engine is in the table, or is installed."""
    if (name, version) in ENGINES or (name, version) in _plugged_in():
        return
    if name == BUILTIN_ENGINE:
        raise UnknownVersionError.of("physics", version, _versions_of(name))
    raise UnknownVersionError(
        f"it needs version {version} of the engine {name!r}, which is not installed; install the "
        f"package that has the entry point {f'{name}.v{version}'!r} in {installed.ENGINES}"
    )


def engine_named(text: str) -> tuple[str, int]:
    """Find the engine that a user writes as `NAME:VERSION`, or as `NAME` for its newest version.

    `NAME.vVERSION`, as `plugins` lists it, is taken too.
    """
    name, _, version = re.sub(r"\.v(\d+)$", r":\1", text).partition(":")
    for one in reversed(_versions_of(name)):
        if version in ("", str(one)):
            return name, one
    known = ", ".join(f"{its_name}:{one}" for its_name, one in sorted({*ENGINES, *_plugged_in()}))
    raise BadInputError(f"there is no engine {text!r}; choose from {known}")


def plugged_in_as(entry_point: str) -> tuple[str, int]:
    """Return the name and version in an entry point's name, or raise `BrokenPluginError`."""
    parts = re.fullmatch(r"(.+)\.v([1-9]\d{0,3})", entry_point)
    if not parts or parts[1] == BUILTIN_ENGINE:
        raise installed.BrokenPluginError(
            f"the plug-in {entry_point} must be named like NAME.v1, and not {BUILTIN_ENGINE}"
        )
    return parts[1], int(parts[2])


def _plugged_in() -> dict[tuple[str, int], "EntryPoint"]:
    found = {}
    for name, plugin in installed.installed(installed.ENGINES).items():
        with suppress(installed.BrokenPluginError):
            found[plugged_in_as(name)] = plugin
    return found


def _versions_of(name: str) -> list[int]:
    # Looking through the installed packages takes time, and none can be the built-in engine.
    engines = {*ENGINES, *(() if name == BUILTIN_ENGINE else _plugged_in())}
    return sorted(version for its_name, version in engines if its_name == name)
