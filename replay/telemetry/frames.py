"""A recorded race as a source of Frames. Each window is interpolated when it is asked for.

Evidence is measured from these, so positions and speeds keep to the detector's arithmetic.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from racereferee.domain.errors import BadInputError
from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.recorded import START_FRAME, Accuracy, frame_of_time
from racereferee.domain.race.timesheet import Ending, TimedCar
from racereferee.physics.engine import Body
from racereferee.physics.road import Road, road_for
from racereferee.replay.frames.derived import derived, with_sources
from racereferee.replay.frames.frames import Column, Frames, FrameSource
from racereferee.replay.telemetry.course import Course, Path
from racereferee.replay.telemetry.detector.cleaning import STANDING_MPS, held
from racereferee.replay.telemetry.detector.locating import stations_at
from racereferee.replay.telemetry.detector.series import between, curve, neighbours, norm, unit
from racereferee.replay.telemetry.recording import UNIT

_RUN_ON_MS = 3000
_GARAGE_MS = 5000
"""A car that is out of the race is in its garage once it has stood in the pits for this long."""
_FROM_SOURCE = {"throttle": UNIT, "brake": UNIT, "steer": UNIT, "gear": 1, "rpm": 1}
_MOTION = ("x_m", "y_m", "heading_x", "heading_y", "distance_m", "along_m", "speed_mps")
_STATES = ("laps", "lap_start_ms", "in_pits", "pitting", "waiting", "finished", "retired", "hidden")
_SIDEWAYS = ("forward_mps", "leftward_mps")


def frames_of(
    course: Course, accuracy: Accuracy, order: Sequence[int | None] | None = None
) -> FrameSource:
    """Return a course's Frames. `order` gives each body's path, or None for one with no data."""
    return _CourseFrames(course, accuracy, range(len(course.paths)) if order is None else order)


class _CourseFrames:
    def __init__(self, course: Course, accuracy: Accuracy, order: Sequence[int | None]) -> None:
        self.road = road_for(course.track)
        self._cars = [
            None if at is None else _Car(course.paths[at], course.cars[at], self.road, accuracy)
            for at in order
        ]
        self.bodies = [
            Body(length_m=car.path.length_m, width_m=car.path.width_m, release_frame=START_FRAME)
            if car
            else Body(release_frame=START_FRAME)
            for car in self._cars
        ]
        last_ms = max(int(path.time_ms[-1]) for path in course.paths)
        end_ms = max(min(course.end_ms + _RUN_ON_MS, last_ms), course.end_ms)
        self.frame_count = frame_of_time(end_ms) + 1
        given = {name for path in course.paths for name in path.samples.channels}
        self._has = {*_MOTION, *_SIDEWAYS, *_STATES, *(given & _FROM_SOURCE.keys())}
        if accuracy.lateral:
            self._has |= {"offset_m", "beyond_limits"} if course.edges_known else {"offset_m"}

    def sample(
        self, frame_numbers: ArrayLike, channels: Sequence[str], only: int | None = None
    ) -> Frames:
        wanted = np.asarray(frame_numbers)
        for frame in (wanted[0], wanted[-1]):
            if not 0 <= frame < self.frame_count:
                raise BadInputError(f"the race has frames 0 to {self.frame_count - 1}, not {frame}")
        time_ms = (wanted + 1 - START_FRAME) * 1000 / FRAMES_PER_SECOND
        cars = self._cars if only is None else [self._cars[only]]
        lacking = with_sources(name for name in channels if name not in self._has)
        tables: dict[str, Column] = {
            name: np.full((len(wanted), len(cars)), name == "hidden", _kind_of(name))
            for name in (*channels, *lacking)
            if name in self._has
        }
        for column, car in enumerate(cars):
            if car:
                window = _Window(car, time_ms)
                for name, table in tables.items():
                    table[:, column] = window.channel(name)
        return Frames(
            road=self.road,
            bodies=self.bodies if only is None else [self.bodies[only]],
            frame_numbers=wanted,
            channels=derived(tables, wanted, channels),
        )

    def sample_all(self, channels: Sequence[str]) -> Frames:
        return self.sample(np.arange(self.frame_count), channels)


def _kind_of(channel: str) -> type:
    return bool if channel in _STATES[2:] or channel == "beyond_limits" else float


class _Car:
    """What is worked out once for a car, at the rate of its own samples."""

    def __init__(self, path: Path, timed: TimedCar, road: Road, accuracy: Accuracy) -> None:
        self.path, self.timed, self.road, self.accuracy = path, timed, road, accuracy

    @cached_property
    def around(self) -> tuple[Column, Column]:
        """The rows before and after each sample, from which a slope is taken."""
        noisy = self.accuracy.error_m > 0.005 and self.accuracy.rate_hz > 15
        reach = round(self.accuracy.rate_hz / 15) if noisy else 1
        return neighbours(self.path.after_gap, reach)

    @cached_property
    def lap_ends_ms(self) -> Column:
        """The start, and the end of each lap. One that was not timed is placed by the path."""
        path, laps = self.path, self.timed.laps
        lines_m = np.arange(1, len(laps) + 1) * self.road.length_m
        passed_ms = between(lines_m, np.maximum.accumulate(path.distance_m), path.time_ms)
        ends_ms = [lap.elapsed_ms or round(ms) for lap, ms in zip(laps, passed_ms, strict=True)]
        return np.maximum.accumulate([0, *ends_ms])

    @cached_property
    def in_garage(self) -> Column:
        path = self.path
        before, after = neighbours(path.after_gap, len(path.time_ms))
        away = ~path.in_pits | (path.speed_mps > STANDING_MPS)
        moves = np.concatenate([[0], np.cumsum(away)])
        put_there = (moves[1:] == moves[before]) & (before > 0)
        if path.out_ms is None:
            return np.asarray(put_there)
        stays = moves[after + 1] == moves[:-1]
        return np.asarray(put_there | stays & (path.time_ms > path.out_ms + _GARAGE_MS))


class _Window:
    """One car's channels at some moments."""

    def __init__(self, car: _Car, time_ms: Column) -> None:
        self._car, self._path, self._time_ms = car, car.path, time_ms
        own_ms = car.path.time_ms
        self._row = np.maximum(np.searchsorted(own_ms, time_ms, "right") - 1, 0)
        following = np.minimum(self._row + 1, len(own_ms) - 1)
        self._next = np.where(car.path.after_gap[following], self._row, following)
        self._step_ms = own_ms[self._next] - own_ms[self._row]
        self._since_ms = time_ms - own_ms[self._row]
        self._share = np.clip(self._since_ms, 0, self._step_ms) / np.maximum(self._step_ms, 1)

    def channel(self, name: str) -> Column | float:
        if name not in _FROM_SOURCE:
            found: Column = getattr(self, name)
            return found
        if (values := held(self._path.samples, name)) is None:
            return 0.0
        return values[self._row] if name == "gear" else self._straight(values) / _FROM_SOURCE[name]

    def _straight(self, values: Column) -> Column:
        start = values[self._row]
        return np.asarray(start + (values[self._next] - start) * self._share)

    def _slope(self, values: Column, rows: Column) -> Column:
        """Return the change in a millisecond, around each of these samples."""
        (before, after), own_ms = (one[rows] for one in self._car.around), self._path.time_ms
        span_ms = np.maximum(own_ms[after] - own_ms[before], 1)
        return np.asarray((values[after] - values[before]) / span_ms)

    def _curved(self, values: Column) -> Column:
        start, end = values[self._row], values[self._next]
        # A slope is held to what this step can use, so that a car never rolls back from a stop.
        most = 3 * self._step_m
        leaving, arriving = (
            np.clip(self._slope(values, rows) * self._step_ms, -most, most)
            for rows in (self._row, self._next)
        )
        return np.asarray(curve(self._share, start, end, leaving, arriving))

    def _rate(self, values: Column) -> Column:
        start, end = self._slope(values, self._row), self._slope(values, self._next)
        return np.asarray(1000 * (start + (end - start) * self._share))

    @cached_property
    def _step_m(self) -> Column:
        x_m, y_m = self._path.x_m, self._path.y_m
        return norm(x_m[self._next] - x_m[self._row], y_m[self._next] - y_m[self._row])

    @cached_property
    def _heading(self) -> tuple[Column, Column]:
        return unit(self._straight(self._path.heading_x), self._straight(self._path.heading_y))

    @property
    def x_m(self) -> Column:
        return self._curved(self._path.x_m)

    @property
    def y_m(self) -> Column:
        return self._curved(self._path.y_m)

    @property
    def heading_x(self) -> Column:
        return self._heading[0]

    @property
    def heading_y(self) -> Column:
        return self._heading[1]

    @cached_property
    def distance_m(self) -> Column:
        return self._curved(self._path.distance_m)

    @property
    def along_m(self) -> Column:
        road = self._car.road
        return self.distance_m % road.length_m if road.closed else self.distance_m

    @cached_property
    def offset_m(self) -> Column:
        return self._straight(self._path.offset_m)

    @property
    def speed_mps(self) -> Column:
        return self._straight(self._path.speed_mps)

    @property
    def forward_mps(self) -> Column:
        east_mps, north_mps = self._rate(self._path.x_m), self._rate(self._path.y_m)
        return np.asarray(east_mps * self.heading_x + north_mps * self.heading_y)

    @property
    def leftward_mps(self) -> Column:
        east_mps, north_mps = self._rate(self._path.x_m), self._rate(self._path.y_m)
        return np.asarray(north_mps * self.heading_x - east_mps * self.heading_y)

    @property
    def beyond_limits(self) -> Column:
        road, path, (east, north) = self._car.road, self._path, self._heading
        at = stations_at(road, self.distance_m)
        askew = abs(east * road.tangent_y[at] - north * road.tangent_x[at])
        ahead = abs(east * road.tangent_x[at] + north * road.tangent_y[at])
        reach_m = (path.length_m * askew + path.width_m * ahead) / 2
        edge_m = np.where(self.offset_m > 0, road.right_m[at], road.left_m[at])
        return np.asarray((abs(self.offset_m) - reach_m > edge_m) & ~self.in_pits)

    @cached_property
    def laps(self) -> Column:
        return np.searchsorted(self._car.lap_ends_ms[1:], self._time_ms, "right")

    @property
    def lap_start_ms(self) -> Column:
        return self._car.lap_ends_ms[self.laps]

    @property
    def in_pits(self) -> Column:
        return self._path.in_pits[self._row]

    pitting = in_pits

    @property
    def waiting(self) -> Column:
        return self._time_ms <= 0

    @property
    def finished(self) -> Column:
        return self._out & (self._car.timed.ending is Ending.FINISHED)

    @property
    def retired(self) -> Column:
        return self._out & (self._car.timed.ending is not Ending.FINISHED)

    @property
    def _out(self) -> Column:
        return self._time_ms >= (np.inf if self._path.out_ms is None else self._path.out_ms)

    @property
    def hidden(self) -> Column:
        # A sample still counts in the frame that it falls in.
        unknown = (self._step_ms == 0) | (self._since_ms < 0)
        stale = unknown & (abs(self._since_ms) >= 1000 / FRAMES_PER_SECOND)
        return np.asarray(stale | self._car.in_garage[self._row])
