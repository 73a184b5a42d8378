"""Made-up race days with a known truth: garages, grids, flags and pit stops, with no engine.

It keeps to the detector's own arithmetic, so that a seed gives the same samples on every machine.
"""

from typing import NamedTuple

import attrs
import numpy as np

from racereferee.domain.race.recorded import Accuracy, RecordedCar, Source
from racereferee.domain.race.timesheet import Ending, TimedCar, TimedLap
from racereferee.domain.setup.shipped_tracks import shipped_track
from racereferee.physics.road import road_for
from racereferee.replay.telemetry.detector.series import between, running_total, whole, wrapped
from racereferee.replay.telemetry.recording import Recording, Samples

GAME = Accuracy(rate_hz=20, error_m=0.02, lateral=True, heading=False)
FEED = Accuracy(rate_hz=4, error_m=3, lateral=False, heading=False)
"""As Formula One's: every car on one line, and time stamps that jitter."""
NAMES = ("Ada Brandt", "Ben Okafor", "Cleo Marsh", "Dev Anand", "Eva Lindqvist", "Finn Doyle")
_STEP_M, _PULL_MPS2, _SLOT_M = 0.5, 8.0, 8.0
_LANE_M, _LANE_ASIDE_M, _LANE_MPS, _SLOW = 160.0, 14.0, 20.0, 0.55


@attrs.frozen(kw_only=True)
class Day:
    track: object = attrs.field(factory=lambda: shipped_track("ring-road"))
    accuracy: Accuracy = FEED
    cars: int = 6
    laps: int = 6
    seed: int = 1
    early_s: float = 0
    """With any, the cars leave their garages for the grid, wait, and do a formation lap."""
    practice_laps: int = 0
    """At full speed, between the garages and the grid."""
    safety_car: tuple[float, float] | None = None
    """From and to which distance, in laps."""
    rolling: bool = False
    """The formation lap runs on into the race."""
    red_flag_lap: int | None = None
    """The field waits in the pit lane after it, and goes round to a standing restart."""
    from_pit_lane: bool = False
    """The last car starts there."""
    slowest: float = 0.95
    """The last car's pace."""
    retires_at: float | None = None
    """Where the second car stops, in laps."""
    in_lap: bool = True


class Driven(NamedTuple):
    recording: Recording
    start_ms: int
    official: list[TimedCar]


class _Car:
    """A car's day: how fast it may go at each distance, and where it stops."""

    def __init__(self, day, road, place, random):
        self.place, lap_m, out = place, road.length_m, 2 + day.practice_laps
        slot_m, garage_m = -_SLOT_M * (place + 1), 20.0 + 5 * place
        first_m = garage_m - out * lap_m if day.early_s else slot_m - lap_m * day.rolling
        late = day.from_pit_lane and place == day.cars - 1
        first_m = _LANE_M - 10 if late else first_m
        self.at_m = np.arange(first_m, (day.laps + 2) * lap_m, _STEP_M)
        paces = 1 - 0.004 * place - random.randint(0, 200, day.laps + 4 + out) / 10_000
        pace = paces[whole(np.floor(self.at_m / lap_m)) + out]
        self.mps = (
            _usual_mps(road, self.at_m) * pace * (day.slowest if place == day.cars - 1 else 1)
        )
        self.road, self.aside, self.stops = road, np.zeros(len(self.at_m)), {}
        self.slow(-2 * lap_m, -100.0 if day.rolling else slot_m)
        if late:
            self.pit(0)
        elif day.early_s:
            self.pit(-out)
            self.stops[self.row(slot_m - lap_m)] = "formation"
        if not day.rolling:
            self.stops[0 if late else self.row(slot_m)] = "start"
        if day.safety_car:
            self.slow(*(laps * lap_m for laps in day.safety_car))
        if red := day.red_flag_lap:
            self.slow((red - 0.6) * lap_m, (red + 1) * lap_m + slot_m)
            self.pit(red)
            self.stops[self.row(red * lap_m + _LANE_M + slot_m)] = "red flag"
            self.stops[self.row((red + 1) * lap_m + slot_m)] = "restart"
        elif day.laps > 3:
            self.pit(lap := 2 + place % 2)
            self.stops[self.row(lap * lap_m + garage_m)] = "tyres"
        self.garage_m, self.delay_s, self.waits = garage_m, 0.2 + 6 * late, {}

    def row(self, at_m):
        return min(int(np.searchsorted(self.at_m, at_m)), len(self.at_m) - 1)

    def slow(self, from_m, to_m):
        self.mps[self.row(from_m) : self.row(to_m)] *= _SLOW

    def pit(self, lap):
        beyond_m = abs(self.at_m - lap * self.road.length_m) - _LANE_M
        self.aside = np.maximum(self.aside, np.clip(1 - beyond_m / 50, 0, 1))
        self.mps[beyond_m < 0] = np.minimum(self.mps[beyond_m < 0], _LANE_MPS)

    def end_at(self, at_m):
        rows = self.row(at_m) + 1
        self.at_m, self.mps, self.aside = self.at_m[:rows], self.mps[:rows], self.aside[:rows]
        self.stops = {row: why for row, why in self.stops.items() if row < rows}

    def drive(self):
        """Work out when it reaches each distance, if it waits nowhere."""
        square, gain = self.mps * self.mps, 2 * _PULL_MPS2 * self.at_m
        square[[0, *self.stops, -1]] = 0
        square = np.minimum.accumulate(square - gain) + gain
        square = np.minimum.accumulate((square + gain)[::-1])[::-1] - gain
        mps = np.sqrt(np.maximum(square, 0))
        self.time_s = running_total(2000 * _STEP_M / np.maximum(mps[1:] + mps[:-1], 1)) / 1000

    def passes_s(self, at_m):
        return between(at_m, self.at_m, self.time_s)


def _usual_mps(road, at_m):
    bends = np.maximum(abs(road.curvature_per_m), 1e-6)
    return between(at_m % road.length_m, road.along_m, np.clip(np.sqrt(16 / bends), 12, 70))


def _run(day, cars):
    """Drive every car, holding the field together where it waits. Return when the race starts."""
    for car in cars:
        car.drive()
    waits_s = {"formation": day.early_s, "start": 8, "red flag": 600, "restart": 8, "tyres": 3}
    start_s = float(cars[0].passes_s(0.0))
    for why, wait_s in waits_s.items():
        there = [(car, row) for car in cars for row, one in car.stops.items() if one == why]
        go_s = max((car.time_s[row] for car, row in there), default=0) + wait_s
        start_s = go_s if why == "start" and there else start_s
        for car, row in there:
            held_s = wait_s if why == "tyres" else go_s + car.delay_s - car.time_s[row]
            car.time_s[row + 1 :] += held_s
            car.waits[row] = held_s
    return start_s


def driven(day):
    """Return a day's recording, when its race started, and the timekeepers' result."""
    road, random = road_for(day.track), np.random.RandomState(day.seed)
    cars, lap_m = [_Car(day, road, place, random) for place in range(day.cars)], road.length_m
    if day.retires_at:
        cars[1].end_at(day.retires_at * lap_m)
    _run(day, cars)
    lines_m = np.arange(1, day.laps + 1) * lap_m
    flag_s = min(car.passes_s(lines_m[-1]) for car in cars if car.at_m[-1] > lines_m[-1])
    counts = []
    for car in cars:
        passed_s = car.passes_s(lines_m[lines_m < car.at_m[-1]])
        counts.append(laps := min(int((passed_s < flag_s).sum()) + 1, len(passed_s)))
        if car.at_m[-1] > lines_m[-1]:
            car.slow(laps * lap_m + 100, np.inf)
            car.pit(laps + 1)
            car.end_at((laps + 1) * lap_m + car.garage_m if day.in_lap else laps * lap_m + 400)
    start_s = _run(day, cars)

    step_ms, end_s = round(1000 / day.accuracy.rate_hz), max(car.time_s[-1] for car in cars)
    true_ms = np.arange(-5000, 1000 * end_s + 10_000, step_ms, dtype=np.int64)
    jitter_ms = random.randint(-70, 71, len(true_ms)) * (not day.accuracy.lateral)
    zero_ms, samples, official = 1_700_000_000_000, {}, []
    for car, laps in zip(cars, counts, strict=True):
        places = _places(day, car, true_ms / 1000, random)
        samples[str(car.place + 1)] = Samples(zero_ms + true_ms + jitter_ms, places)
        ends_ms = whole(1000 * (car.passes_s(lines_m[:laps]) - start_s)).tolist()
        official.append(
            TimedCar(
                driver=NAMES[car.place] if car.place < len(NAMES) else f"Driver {car.place + 1}",
                number=car.place + 1,
                ending=Ending.RETIRED if day.retires_at and car.place == 1 else Ending.FINISHED,
                laps=tuple(map(TimedLap, np.diff(ends_ms, prepend=0).tolist(), ends_ms)),
            )
        )
    recording = Recording(
        source=Source(kind="made up", accuracy=day.accuracy, utc=True),
        cars=tuple(RecordedCar(key=str(one.number), number=one.number) for one in official),
        samples=samples,
    )
    return Driven(recording, zero_ms + round(1000 * start_s), official)


def _places(day, car, time_s, random):
    road, rows = car.road, np.array(sorted(car.waits), int)
    left_s = car.time_s[rows] + [car.waits[row] for row in rows]
    at_m = between(
        time_s, np.insert(car.time_s, rows + 1, left_s), np.insert(car.at_m, rows, car.at_m[rows])
    )
    aside = between(at_m, car.at_m, car.aside)
    weave_m = 3 * abs(wrapped(at_m / 300 + car.place / 3, 2)) - 1.5
    in_column = np.clip(2 - abs(wrapped(at_m, road.length_m)) / 100, 0, 1)
    weave_m += in_column * ((-1.5, 1.5)[car.place % 2] - weave_m)
    right_m = aside * _LANE_ASIDE_M + (1 - aside) * weave_m * day.accuracy.lateral
    x_m, y_m, ahead_x, ahead_y = (
        between(at_m % road.length_m, road.along_m, one)
        for one in (road.x_m, road.y_m, road.tangent_x, road.tangent_y)
    )
    noise_mm = random.randint(-35, 36, (2, len(at_m))) * day.accuracy.lateral
    return {
        "x_mm": whole(1000 * (x_m + ahead_y * right_m)) + noise_mm[0] + 700_000,
        "y_mm": whole(1000 * (y_m - ahead_x * right_m)) + noise_mm[1] - 250_000,
    }


def with_samples(recording, change):
    samples = {key: change(own) for key, own in recording.samples.items()}
    return attrs.evolve(recording, samples=samples)


def cut(recording, from_ms=-np.inf, to_ms=np.inf):
    """Return the part of a recording between two times on its own clock."""
    return with_samples(
        recording, lambda own: own.where((own.time_ms >= from_ms) & (own.time_ms <= to_ms))
    )


def paused(recording, at_ms, for_ms):
    """Return a recording in which every car freezes for a time, and nothing is sent."""
    return with_samples(
        recording, lambda own: Samples(own.time_ms + for_ms * (own.time_ms > at_ms), own.channels)
    )
