"""The Frames seam: what the viewer, the tower, telemetry and evidence read of a race's driving."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Observation
from racereferee.domain.suggestions import did_you_mean
from racereferee.physics.engine import Body
from racereferee.physics.road import Road
from racereferee.replay.frames.channels import BODY_CHANNELS, CHANNELS
from racereferee.replay.frames.derived import derived, with_sources

Column = NDArray[Any]


class FrameSource(Protocol):
    """A race's driving, read a window at a time: an engine's replay, or Frames in memory.

    Time is counted in frames of the race's clock, 60 to a second, whatever the source's own rate.
    """

    @property
    def road(self) -> Road: ...
    @property
    def bodies(self) -> Sequence[Body]: ...
    @property
    def frame_count(self) -> int: ...

    def sample(
        self, frame_numbers: ArrayLike, channels: Sequence[str], only: int | None = None
    ) -> "Frames":
        """Return those of `channels` that it has, at rising frames, for all bodies or one."""

    def sample_all(self, channels: Sequence[str]) -> "Frames":
        """Return the same at every frame."""


@attrs.frozen(kw_only=True, eq=False)
class Frames:
    """A road, the bodies on it, and channels with a row for each sample and a column for each body.

    >>> from racereferee.domain.setup.shipped_tracks import shipped_track
    >>> from racereferee.physics.road import road_for
    >>> road = road_for(shipped_track("drag-strip"))
    >>> frames = Frames.at_rate(10, road, [Body()], x_m=[[0], [3], [6]], y_m=[[0], [0], [0]])
    >>> frames.sample([3], ["x_m", "speed_mps", "rpm"]).channels
    {'x_m': array([[1.5]]), 'speed_mps': array([[30.]])}
    """

    road: Road
    bodies: Sequence[Body]
    frame_numbers: Column
    """When each row was sampled."""
    channels: Mapping[str, Column]
    observations: Sequence[Observation] = ()
    """What the source itself reported in these frames, such as touches."""
    scenery: Mapping[str, Any] = attrs.field(factory=dict)

    @classmethod
    def at_rate(
        cls, rate_hz: float, road: Road, bodies: Sequence[Body], /, **channels: ArrayLike
    ) -> Self:
        """Make Frames of evenly spaced samples, from frame 0. Raises `BadInputError`."""
        tables = {name: np.asarray(values, np.float64) for name, values in channels.items()}
        rows = max((len(np.atleast_1d(table)) for table in tables.values()), default=0)
        if not (rows and 0 < rate_hz < np.inf):
            raise BadInputError("Frames need a rate above 0, and at least one sample")
        for name, table in tables.items():
            if name not in CHANNELS:
                raise BadInputError(f"there is no channel {name!r}; {did_you_mean(name, CHANNELS)}")
            columns = len(bodies) if name in BODY_CHANNELS else 1
            if table.shape != (rows, columns) or not np.isfinite(table).all():
                raise BadInputError(f"{name} must have {rows} rows of {columns} finite numbers")
        frame_numbers = np.arange(rows) * FRAMES_PER_SECOND / rate_hz
        return cls(road=road, bodies=bodies, frame_numbers=frame_numbers, channels=tables)

    @property
    def rate_hz(self) -> float:
        """Samples to a second. The last two may be closer than the rest."""
        first, second = self.frame_numbers[:2] if len(self.frame_numbers) > 1 else (0, 1)
        return float(FRAMES_PER_SECOND / (second - first))

    @property
    def every(self) -> int:
        """The frames from one sample to the next, to the nearest whole number."""
        return max(round(FRAMES_PER_SECOND / self.rate_hz), 1)

    @property
    def first_frame(self) -> int:
        return int(self.frame_numbers[0])

    @property
    def frame_count(self) -> int:
        """The frames from the start of the race to the last sample."""
        return int(self.frame_numbers[-1]) + 1

    def __getitem__(self, channel: str) -> Column:
        return self.channels[channel]

    def missing(self, channels: Iterable[str]) -> list[str]:
        """Return those of `channels` that are absent."""
        return [name for name in channels if name not in self.channels]

    def flag(self, channel: str) -> Column:
        """Return a channel as booleans. One that is absent is never set."""
        shape = len(self.frame_numbers), len(self.bodies)
        return self[channel].astype(bool) if channel in self.channels else np.zeros(shape, bool)

    def sample(
        self, frame_numbers: ArrayLike, channels: Sequence[str], only: int | None = None
    ) -> "Frames":
        wanted, own = np.asarray(frame_numbers), self.frame_numbers
        places = np.interp(wanted, own, np.arange(len(own)))
        # A sample more on each side lets a speed be derived from positions.
        near = slice(max(int(places[0]) - 1, 0), int(places[-1]) + 3)
        tables = {n: self[n][near] for n in with_sources(channels) if n in self.channels}
        found = derived(tables, own[near], channels)
        return attrs.evolve(
            self,
            bodies=self.bodies if only is None else [self.bodies[only]],
            frame_numbers=wanted,
            channels={
                name: _between_rows(name, of_body(name, table, only), places - near.start)
                for name, table in found.items()
            },
            observations=[one for one in self.observations if wanted[0] <= one.frame <= wanted[-1]],
        )

    def sample_all(self, channels: Sequence[str]) -> "Frames":
        return self.sample(np.arange(self.frame_count), channels)


def of_body(channel: str, table: Column, only: int | None) -> Column:
    """Keep one body's column of a channel, if `only` names one."""
    return table[:, [only]] if only is not None and channel in BODY_CHANNELS else table


def _between_rows(channel: str, table: Column, places: Column) -> Column:
    rows = places.astype(np.intp)
    if not CHANNELS[channel].smooth:
        return table[rows]
    change = table[np.minimum(rows + 1, len(table) - 1)] - table[rows]
    if channel == "heading_rad":
        change = (change + np.pi) % (2 * np.pi) - np.pi
    return np.asarray(table[rows] + change * (places - rows)[:, None])
