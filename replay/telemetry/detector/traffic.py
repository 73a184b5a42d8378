"""All cars on one clock, so that they can be compared: where each was, and whether it raced."""

import numpy as np

from racereferee.domain.race.timesheet import Ending
from racereferee.physics.road import road_for
from racereferee.replay.telemetry.course import Column, Course, Mask, Path
from racereferee.replay.telemetry.detector.series import between, wrapped
from racereferee.replay.telemetry.recording import Whole

STEP_MS = 250
_RETIRING_MS = 5000
"""What ends a car's race can still be going on for this long after it is out."""


class Traffic:
    """Each table has a row for each car, and a column for each `STEP_MS` from the start.

    A car is `running` until it takes the flag or retires. It is `racing` if it is also on the
    track, with no safety car or red flag.
    """

    def __init__(self, course: Course) -> None:
        self.course, self.road, self.paths = course, road_for(course.track), course.paths
        self.time_ms = np.arange(0, max(course.end_ms, 0) + _RETIRING_MS, STEP_MS)
        shape = len(self.paths), len(self.time_ms)
        self.distance_m = np.zeros(shape)
        self.known, self.in_pits, self.running = (np.zeros(shape, bool) for _ in range(3))
        for car, path in enumerate(self.paths):
            self.distance_m[car] = between(self.time_ms, path.time_ms, path.distance_m)
            self.known[car], self.in_pits[car] = _state_at(path, self.time_ms)
            self.running[car] = self.known[car]
            if path.out_ms is not None:
                self.running[car] &= self.time_ms <= path.out_ms + _RETIRING_MS * self.retired(car)
        self.racing = self.running & ~self.in_pits
        for period in course.periods:
            self.racing &= (self.time_ms < period.from_ms) | (self.time_ms > period.to_ms)

    def retired(self, car: int) -> bool:
        return self.course.cars[car].ending is Ending.RETIRED

    def name(self, car: int) -> str:
        """Return a car's name for a sentence, in which a bare number would read badly."""
        driver = self.course.cars[car].driver
        return f"#{driver}" if driver.isdecimal() else driver

    def step(self, time_ms: int) -> int:
        """Return the column that is nearest to a time."""
        return min(max((time_ms + STEP_MS // 2) // STEP_MS, 0), len(self.time_ms) - 1)

    def steps(self, from_ms: int, to_ms: int) -> slice:
        return slice(self.step(from_ms), self.step(to_ms) + 1)

    def gaps_m(self, car: int, steps: slice, others: int | slice = slice(None)) -> Column:
        """Return how far ahead on the road other cars are, whatever laps they are on."""
        return self.short_way_m(self.distance_m[others, steps] - self.distance_m[car, steps])

    def short_way_m(self, change_m: Column) -> Column:
        return wrapped(change_m, self.road.length_m) if self.road.closed else change_m

    def along_m(self, car: int, time_ms: int) -> int:
        return int(self.road.on_lap_m(float(self.distance_m[car, self.step(time_ms)])))

    def lap(self, car: int, time_ms: int) -> int:
        """Return the lap that a car was on, by its timed laps where they have times."""
        laps = self.course.cars[car].laps
        ends_ms = [lap.elapsed_ms for lap in laps if lap.elapsed_ms is not None]
        if not self.road.closed or (laps and len(ends_ms) == len(laps)):
            return 1 + sum(end_ms < time_ms for end_ms in ends_ms)
        return 1 + int(max(self.distance_m[car, self.step(time_ms)], 0) // self.road.length_m)


def _state_at(path: Path, time_ms: Whole) -> tuple[Mask, Mask]:
    """Return whether a car's place is known at these times, and whether it is in the pits."""
    after = np.minimum(np.searchsorted(path.time_ms, time_ms, "right"), len(path.time_ms) - 1)
    inside = (time_ms >= path.time_ms[0]) & (time_ms <= path.time_ms[-1])
    return inside & ~path.after_gap[after], path.in_pits[np.maximum(after - 1, 0)]
