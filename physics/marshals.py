"""Times a race on a road, for an engine that only moves the cars."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum

import attrs

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import NO_CAR, LapMark, Observation, Retirement, Seen
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.setup.ruleset import MAX_LAPS
from racereferee.physics.road import Road

_FRAME_MS = 1000 / FRAMES_PER_SECOND
_MOVED_ON_M = 5.0


class Status(IntEnum):
    RUNNING = 0
    FINISHED = 1
    RETIRED = 2


@attrs.define
class Car:
    """One car. An engine reads and writes the first six fields, and the marshals keep the rest."""

    x_m: float
    y_m: float
    heading_rad: float
    velocity_x_mps: float = 0
    velocity_y_mps: float = 0
    yaw_rate_rps: float = 0
    """Anticlockwise, like the heading."""
    steer: float = 0
    throttle: float = 0
    brake: float = 0
    """These three are the driver's inputs for this frame."""
    ghosted: float = 0
    """1 if other cars must pass through it in this frame."""
    off_pavement: float = 0
    station: float = 0
    distance_m: float = 0
    offset_m: float = 0
    laps: float = 0
    lap_start_ms: float = 0
    lap_marks: float = 0
    sectors: float = 0
    sector_start_ms: float = 0
    furthest_m: float = -math.inf
    furthest_frame: float = 0
    status: float = Status.RUNNING
    ordered_out: float = 0

    @property
    def speed_mps(self) -> float:
        return math.hypot(self.velocity_x_mps, self.velocity_y_mps)


@attrs.define
class Clock:
    frame: float = 0
    final_lap: float = 0
    flag_frame: float = math.inf
    red_flag: float = 0
    over: float = 0


class Marshals:
    """Follows each car along the road, and says what the referee must be told."""

    def __init__(self, setup: RaceSetup, road: Road) -> None:
        self._road, self._rules = road, setup.ruleset
        self._stations = list(zip(*(one.tolist() for one in (road.x_m, road.y_m)), strict=True))
        self._laps = (self._rules.laps or MAX_LAPS) if road.closed else 1
        self._ends_m = [*(one * road.scale for one in setup.track.sector_splits_m), road.length_m]
        self.start_frame = self._rules.countdown_s * FRAMES_PER_SECOND

    def on_the_grid(self, place: int) -> Car:
        road, shared = self._road, not self._rules.contact
        back_m, aside_m = (6, 0) if shared else (6 + 8 * place, 2 if place % 2 else -2)
        (x_m, y_m), (east, north) = (road.point_at(on - back_m, aside_m) for on in (0, 1))
        car = Car(x_m, y_m, math.atan2(north - y_m, east - x_m), distance_m=-back_m)
        car.station = max((road.on_lap_m(-back_m) - road.first_station_m) // road.spacing_m, 0)
        self._locate(car)
        return car

    def watch(self, clock: Clock, cars: Sequence[Car]) -> Iterator[Observation]:
        """Yield what is seen in the frame that the cars have just driven."""
        if clock.frame == self.start_frame:
            yield self.seen(clock, Seen.RACE_STARTED)
        for index, car in enumerate(cars):
            before_m, was_off = car.distance_m, car.off_pavement
            self._locate(car)
            if car.status == Status.RUNNING and clock.frame >= self.start_frame:
                if car.off_pavement and not was_off:
                    car.lap_marks = int(car.lap_marks) | LapMark.EXCURSION
                    yield self.seen(clock, Seen.TRACK_LIMITS, index, car)
                yield from self._crossings(clock, index, car, before_m)
                yield from self._ending(clock, index, car)
        if clock.frame < self.start_frame:
            return
        clock.over = all(car.status for car in cars)
        last_lap = max(car.laps for car in cars) + 1 >= self._laps or self._time_is_up(clock)
        if not clock.final_lap and (last_lap or clock.over):
            clock.final_lap = 1
            yield self.seen(clock, Seen.FINAL_LAP)
        if clock.over:
            yield self.seen(clock, Seen.RACE_FINISHED)

    def seen(
        self, clock: Clock, kind: Seen, index: int = NO_CAR, car: Car | None = None
    ) -> Observation:
        time_ms = round((clock.frame + 1 - self.start_frame) * _FRAME_MS)
        lap, along_m = (car.laps + 1, self._road.on_lap_m(car.distance_m)) if car else (0, 0)
        return Observation(int(clock.frame), kind, index, int(lap), time_ms, int(along_m), 0, 0, 0)

    def _locate(self, car: Car) -> None:
        """Walk from the car's last station to its nearest, so that it stays on its own road."""
        road, at, place = self._road, int(car.station), (car.x_m, car.y_m)
        if not math.isfinite(car.x_m + car.y_m + car.heading_rad + car.speed_mps):
            # No station is nearest to such a place, and the walk would never end.
            raise ValueError("a car's position, heading or velocity is not a finite number")
        for step in (1, -1):
            while True:
                on = (
                    (at + step) % road.stations
                    if road.closed
                    else min(max(at + step, 0), road.stations)
                )
                if math.dist(self._stations[on], place) >= math.dist(self._stations[at], place):
                    break
                at = on
        east_m, north_m = car.x_m - self._stations[at][0], car.y_m - self._stations[at][1]
        east, north = road.tangent_x.item(at), road.tangent_y.item(at)
        along_m = road.first_station_m + at * road.spacing_m + east_m * east + north_m * north
        moved_m = along_m - car.distance_m
        car.distance_m += math.remainder(moved_m, road.length_m) if road.closed else moved_m
        car.station, car.offset_m = at, east_m * north - north_m * east
        car.off_pavement = not -road.left_m.item(at) - 1 < car.offset_m < road.right_m.item(at) + 1

    def _crossings(
        self, clock: Clock, index: int, car: Car, before_m: float
    ) -> Iterator[Observation]:
        line_m = car.laps * self._road.length_m + self._ends_m[int(car.sectors)]
        if car.distance_m < line_m:
            return
        late_ms = _FRAME_MS * min((car.distance_m - line_m) / (car.distance_m - before_m or 1), 1)
        here = self.seen(clock, Seen.SECTOR, index, car)
        here = here._replace(time_ms=round(here.time_ms - late_ms))
        car.sectors += 1
        yield here._replace(
            subject=int(car.sectors), amount=here.time_ms - int(car.sector_start_ms)
        )
        car.sector_start_ms = here.time_ms
        if car.sectors < len(self._ends_m):
            return
        lap_ms = here.time_ms - int(car.lap_start_ms)
        yield here._replace(kind=Seen.LAP, amount=lap_ms, detail=int(car.lap_marks))
        car.laps, car.sectors, car.lap_marks, car.lap_start_ms = car.laps + 1, 0, 0, here.time_ms
        flagged = clock.flag_frame <= clock.frame and self._rules.flag_ends_race
        if car.laps >= self._laps or flagged or self._time_is_up(clock):
            car.status, clock.flag_frame = Status.FINISHED, min(clock.flag_frame, clock.frame)
            yield here._replace(kind=Seen.CAR_FINISHED)

    def _ending(self, clock: Clock, index: int, car: Car) -> Iterator[Observation]:
        rules, frame = self._rules, clock.frame
        if car.distance_m > car.furthest_m + _MOVED_ON_M:
            car.furthest_m, car.furthest_frame = car.distance_m, frame
        last_frame = min(
            self.start_frame + rules.time_limit_s * FRAMES_PER_SECOND,
            clock.flag_frame + rules.finish_window_s * FRAMES_PER_SECOND,
        )
        reasons = {
            Retirement.ORDERED: car.ordered_out,
            Retirement.STALLED: frame
            > car.furthest_frame + rules.stalled_after_s * FRAMES_PER_SECOND,
            Retirement.OUT_OF_TIME: frame >= last_frame,
        }
        if car.status == Status.RUNNING and (why := next(filter(reasons.get, reasons), None)):
            car.status = Status.RETIRED
            yield self.seen(clock, Seen.CAR_RETIRED, index, car)._replace(detail=why)
        elif car.status == Status.RUNNING and clock.red_flag:
            car.status = Status.FINISHED
            yield self.seen(clock, Seen.CAR_FINISHED, index, car)._replace(lap=int(car.laps))

    def _time_is_up(self, clock: Clock) -> bool:
        return 0 < self._rules.duration_s * FRAMES_PER_SECOND <= clock.frame - self.start_frame
