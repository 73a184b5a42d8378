"""A recording made into a race: its road, its clock, each car's path and its laps."""

from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.race.recorded import NoteKind
from racereferee.domain.race.timesheet import TimedCar
from racereferee.domain.setup.track import Track
from racereferee.replay.telemetry.recording import Samples, Whole

Column = NDArray[np.float64]
Mask = NDArray[np.bool_]


@attrs.frozen(kw_only=True, eq=False)
class Path:
    """One car's cleaned samples. Places are those of `road_for(course.track)`."""

    key: str
    time_ms: Whole
    """Since the start, and negative before it."""
    x_m: Column
    y_m: Column
    heading_x: Column
    heading_y: Column
    """Where the source has no heading, this is the way that the car moves."""
    distance_m: Column
    """Along the centre line, from the start line, over all laps."""
    offset_m: Column
    """To the right of the centre line. It means nothing if the source has no lateral position."""
    speed_mps: Column
    in_pits: Mask
    after_gap: Mask
    """True where nothing is known between the sample before and this one."""
    samples: Samples
    """The source's own values for the same rows."""
    length_m: float
    width_m: float
    out_ms: int | None
    """When it took the flag or retired. None if it was still running as the recording ended."""


class Period(NamedTuple):
    """A time in which nobody races, so that a slow or standing car is no incident."""

    kind: NoteKind
    from_ms: int
    to_ms: int


@attrs.frozen(kw_only=True, eq=False)
class Course:
    track: Track
    edges_known: bool
    """Whether the track's widths are real, and not a guess from where the cars went."""
    start_ms: int
    """On the source's clock. Every other time here counts from it."""
    end_ms: int
    paths: tuple[Path, ...]
    cars: tuple[TimedCar, ...]
    """One for each of `paths`, with unique names."""
    periods: tuple[Period, ...] = ()
    warnings: tuple[str, ...] = ()


class Alignment(NamedTuple):
    """A course on the clock of an official result."""

    course: Course
    paths: list[int | None]
    """Each official car's row in the course's paths, or None if the recording lacks it."""
    disagreements: list[str]
