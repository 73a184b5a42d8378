"""A track as it is written and recorded. `physics.road` derives whatever is left out.

Distances run along the centre line from the first point, which is the start line. An offset is
measured from the centre line, positive to the right.
"""

import math
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

import attrs

from racereferee.domain.validation import Fault, Shared, counted, within

MIN_LENGTH_M = 60.0
MAX_LENGTH_M = 100_000.0
MAX_POINTS = 50_000
MAX_FEATURES = 256
SECTION_FIELDS = ("walls", "surfaces", "puddles", "ramps", "speed_bands", "pickups", "hazards")
_MAX_COORDINATE_M = 10_000_000.0


class TrackKind(StrEnum):
    CIRCUIT = "circuit"
    """A loop: the last point joins the first."""
    STAGE = "stage"
    """Point to point, from the first point to the last."""
    ARENA = "arena"
    """A walled floor along the centre line, with no laps."""


class Side(StrEnum):
    LEFT = "left"
    RIGHT = "right"


@attrs.frozen
class Point:
    """A point of the centre line, and the pavement's width to each side of it."""

    x_m: float = within(-_MAX_COORDINATE_M, _MAX_COORDINATE_M)
    y_m: float = within(-_MAX_COORDINATE_M, _MAX_COORDINATE_M)
    right_m: float = within(1.5, 200, 6.0)
    left_m: float = within(1.5, 200, 6.0)

    def distance_m(self, other: "Point") -> float:
        east_m, north_m = other.x_m - self.x_m, other.y_m - self.y_m
        return math.sqrt(east_m * east_m + north_m * north_m)


@attrs.frozen(kw_only=True)
class Gate:
    """A line that every lap must pass. With no `half_width_m` it spans wall to wall.

    Where a gate has a `corner_speed_mps`, a bot within `corridor_m` of the centre line brakes for
    it from `approach_m` before, or sooner if it has to.
    """

    at_m: float = within(0, MAX_LENGTH_M)
    half_width_m: float | None = within(1, 250, None)
    corner_speed_mps: float | None = within(3, 150, None)
    corridor_m: float = within(1, 250, 6.2)
    approach_m: float = within(0, 1000, 55.0)


@attrs.frozen(kw_only=True)
class Signal:
    """A traffic light that shows green, then red, over and over from the start."""

    at_m: float = within(0, MAX_LENGTH_M)
    green_s: float = within(1, 600, 20.0)
    red_s: float = within(1, 600, 5.0)


@attrs.frozen(kw_only=True)
class PitLane:
    """A paved lane beside a circuit, from before the start line to after it."""

    side: Side = Side.RIGHT
    before_line_m: float = within(20, 1000, 120.0)
    after_line_m: float = within(20, 1000, 120.0)


@attrs.frozen(kw_only=True)
class Section:
    from_m: float = within(0, MAX_LENGTH_M)
    to_m: float = within(0, MAX_LENGTH_M)

    def conflicts(self) -> Iterator[Fault]:
        if not self.from_m < self.to_m:
            yield Fault("to_m", "must be greater than from_m")


@attrs.frozen(kw_only=True)
class Surface(Section):
    dirt_coverage: float = within(0, 1, 1.0)


@attrs.frozen(kw_only=True)
class Wall(Section):
    """A section whose walls stand nearer or further than the track's `run_off_m`."""

    run_off_m: float = within(0, 50, 0.0)


@attrs.frozen(kw_only=True)
class Patch(Section):
    """A rectangle on the road."""

    offset_m: float = within(-200, 200, 0.0)
    half_width_m: float = within(0.5, 250, 250.0)


@attrs.frozen(kw_only=True)
class Puddle(Patch):
    depth_mm: float = within(0.1, 50, 6.0)


@attrs.frozen(kw_only=True)
class Ramp(Patch):
    """A ramp that rises from the road at `from_m` to `height_m` at `to_m`, and ends in a drop."""

    height_m: float = within(0.1, 8, 1.5)

    def conflicts(self) -> Iterator[Fault]:
        if not self.to_m - self.from_m >= 2 * self.height_m:
            yield Fault("to_m", "a ramp must be at least twice as long as it is high")


@attrs.frozen(kw_only=True)
class SpeedBand(Patch):
    acceleration_mps2: float = within(0.1, 60, 20.0)
    camera_lead_m: float = within(0, 100, 12.0)


@attrs.frozen(kw_only=True)
class Pickup(Patch):
    """A patch that refills nitrous that recharges by pickup, and arms a car in a combat mode."""


@attrs.frozen(kw_only=True)
class Hazard(Patch):
    """A patch that wrecks the cars on it when a driver sets it off with a power play."""


@attrs.frozen(kw_only=True, cache_hash=True)
class Track(Shared):
    id: str
    name: str = ""
    kind: TrackKind = TrackKind.CIRCUIT
    points: tuple[Point, ...] = counted(2, MAX_POINTS)
    run_off_m: float = within(0, 50, 8.0)
    sector_ends_m: tuple[float, ...] = within(0, MAX_LENGTH_M, ())
    """Where each sector but the last ends. Left empty, the lap is cut into three."""
    gates: tuple[Gate, ...] = counted(0, MAX_FEATURES, ())
    pit_lane: PitLane | None = None
    """Left out, a circuit gets one on the side with more room."""
    walls: tuple[Wall, ...] = counted(0, MAX_FEATURES, ())
    surfaces: tuple[Surface, ...] = counted(0, MAX_FEATURES, ())
    puddles: tuple[Puddle, ...] = counted(0, MAX_FEATURES, ())
    ramps: tuple[Ramp, ...] = counted(0, MAX_FEATURES, ())
    speed_bands: tuple[SpeedBand, ...] = counted(0, MAX_FEATURES, ())
    pickups: tuple[Pickup, ...] = counted(0, MAX_FEATURES, ())
    hazards: tuple[Hazard, ...] = counted(0, MAX_FEATURES, ())
    speed_traps_m: tuple[float, ...] = within(0, MAX_LENGTH_M, ())
    signals: tuple[Signal, ...] = counted(0, MAX_FEATURES, ())

    @property
    def closed(self) -> bool:
        return self.kind is TrackKind.CIRCUIT

    @property
    def path(self) -> tuple[Point, ...]:
        """The points in driving order, with a circuit's first point again at the end."""
        return self.points + self.points[:1] if self.closed else self.points

    @property
    def length_m(self) -> float:
        # Added in order, because `sum` rounds differently from Python 3.12 on.
        length_m = 0.0
        for start, end in pairwise(self.path):
            length_m += start.distance_m(end)
        return length_m

    @property
    def sector_splits_m(self) -> tuple[float, ...]:
        return self.sector_ends_m or (self.length_m / 3, 2 * self.length_m / 3)

    def conflicts(self) -> Iterator[Fault]:
        if self.closed and len(self.points) < 3:
            yield Fault("points", f"a circuit needs at least 3 points, not {len(self.points)}")
            return
        length_m = self.length_m
        if not MIN_LENGTH_M <= length_m <= MAX_LENGTH_M:
            yield Fault(
                "points",
                f"the centre line is {length_m:.0f} m long, and must be from "
                f"{MIN_LENGTH_M:.0f} to {MAX_LENGTH_M:.0f} m",
            )
            return
        yield from self._reversals()
        yield from self._misplaced_features(length_m)
        if (lane := self.pit_lane) and not self.closed:
            yield Fault("pit_lane", "only a circuit has a pit lane")
        elif lane and lane.before_line_m + lane.after_line_m > length_m / 2:
            yield Fault("pit_lane", "must be no longer than half a lap")

    def _reversals(self) -> Iterator[Fault]:
        legs = [
            (number, end.x_m - start.x_m, end.y_m - start.y_m)
            for number, (start, end) in enumerate(pairwise(self.path), start=1)
            if (start.x_m, start.y_m) != (end.x_m, end.y_m)
        ]
        for (_, ax, ay), (number, bx, by) in pairwise(legs + legs[:1] if self.closed else legs):
            if ax * bx + ay * by < -0.9 * math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by)):
                yield Fault(f"points[{number}]", "the centre line doubles back on itself here")

    def _misplaced_features(self, length_m: float) -> Iterator[Fault]:
        lines_m = {
            "sector_ends_m": list(self.sector_ends_m),
            "speed_traps_m": list(self.speed_traps_m),
            "gates": [gate.at_m for gate in self.gates],
            "signals": [signal.at_m for signal in self.signals],
        }
        for name, places_m in lines_m.items():
            if len(places_m) > MAX_FEATURES:
                yield Fault(name, f"has more than {MAX_FEATURES} items")
            if not all(near < far for near, far in pairwise([0.0, *places_m, length_m])):
                yield Fault(name, f"must be in driving order, between 0 and {length_m:.1f} m")
        for name in SECTION_FIELDS:
            for number, section in enumerate(getattr(self, name), start=1):
                if section.from_m >= length_m:
                    yield Fault(f"{name}[{number}]", f"starts past the end, {length_m:.1f} m")
