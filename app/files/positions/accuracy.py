"""How good a table's positions are, judged from the positions alone.

Jitter shows between neighbouring samples. Slow drift does not, so it is looked for where cars
stand still, and in cars that pass through each other.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from racereferee.domain.errors import BadInputError
from racereferee.domain.race.recorded import Accuracy, RecordedCar
from racereferee.files.positions.columns import Floats
from racereferee.replay.telemetry.recording import ABSENT, Recording, Samples

Places = NDArray[np.complex128]

_DRIFT_M = 2.0
"""The usual error of a satellite fix."""
_STEADY_FIX_M = 0.5
"""A fix that holds steady for some seconds can still be off by this much, or more."""
_WANDER_S = 0.3
"""A step that is long enough to show an error that wanders, and too short for driving to."""
_USUAL_MM = (3500, 1600)
_MOVING_MPS = 3.0
_RUN_OUT_M = 400.0
_MAX_MOMENTS = 6000
_MAX_CARS_COMPARED = 32


class Trace(NamedTuple):
    """One car's times, and its places in metres as x + iy."""

    time_s: Floats
    place: Places

    @classmethod
    def of(cls, samples: Samples) -> "Trace":
        place = samples.channels["x_mm"] + 1j * samples.channels["y_mm"]
        return cls(samples.time_ms / 1000, place.astype(complex) / 1000)

    def at(self, time_s: Floats) -> Places:
        """Return where it was. NaN where no sample is near."""
        rows = np.interp(time_s, self.time_s, np.arange(len(self.time_s)), np.nan, np.nan)
        steps = np.append(np.diff(self.time_s), 0)
        known = steps[np.nan_to_num(rows).astype(int)] <= 3 * np.median(steps)
        place = np.interp(time_s, self.time_s, self.place)
        return np.asarray(np.where(known & ~np.isnan(rows), place, np.nan), complex)

    def velocity(self, time_s: Floats) -> Places:
        return (self.at(time_s + 0.25) - self.at(time_s - 0.25)) * 2


def estimate(
    samples: Mapping[str, Samples],
    cars: Sequence[RecordedCar],
    *,
    satellite: bool,
    stated_m: float = 0,
) -> tuple[Accuracy, list[str]]:
    """Return the accuracy, and a warning for each doubt. The error is at least `stated_m`."""
    traces = [Trace.of(one) for one in samples.values() if len(one.time_ms) > 1]
    if not traces:
        raise BadInputError("no car has more than one position")
    rate = rate_hz(samples.values())
    error_m = max(_jitter_m(traces, 1), _jitter_m(traces, max(round(rate * _WANDER_S), 1)))
    doubts, drift_m = [], _drift_m(traces, error_m)
    along_m, across_m = _near_each_other(traces[:_MAX_CARS_COMPARED])
    alongside = across_m[along_m < 1.5]
    lateral = len(alongside) < 5 or np.mean(alongside < 0.4) < 0.7
    length_m = min(car.length_mm or _USUAL_MM[0] for car in cars) / 1000
    width_m = min(car.width_mm or _USUAL_MM[1] for car in cars) / 1000
    inside = (along_m < 0.6 * length_m) & (across_m < 0.5 * width_m)
    if not lateral:
        doubts.append("every car is on one line, so nothing is said of contact or of room left")
        drift_m = _DRIFT_M
    elif inside.sum() >= max(0.03 * len(inside), 5):
        doubts.append("cars pass through each other")
        drift_m = max(drift_m or 0, _DRIFT_M)
    elif satellite:
        doubts.append("satellite positions drift")
        drift_m = _DRIFT_M if drift_m is None else max(drift_m, _STEADY_FIX_M)
    elif (drift_m or 0) > max(error_m, 0.1):
        doubts.append("cars that stand still drift")
    error_m = round(min(max(error_m, drift_m or 0, stated_m, 0.01), 1000), 3)
    if lateral:
        fix = f"so the error is taken as {error_m:.1f} m; if you know it, give --accuracy"
        doubts = [f"{doubt}, {fix}" for doubt in doubts]
    if (measured := _measured_share(traces, rate)) < 1:
        rate = round(max(rate * measured, 0.01), 2)
        doubts.append(f"most rows were filled in between others, so the rate is taken as {rate} Hz")
    headed = [
        one.channels.get("heading_x", np.array([ABSENT])) != ABSENT for one in samples.values()
    ]
    accuracy = Accuracy(
        rate_hz=rate,
        error_m=error_m,
        lateral=bool(lateral),
        heading=all(own.mean() > 0.9 for own in headed),
    )
    return accuracy, doubts


def require_possible_error(error_m: float | None) -> None:
    if error_m is not None and not 0 <= error_m <= 1000:
        raise BadInputError(f"the accuracy is {error_m}, and must be from 0 to 1000 metres")


def with_error(recording: Recording, error_m: float | None) -> Recording:
    """Return a recording with the error that the user has stated, if they have."""
    if error_m is None:
        return recording
    source = recording.known_source
    return attrs.evolve(
        recording,
        source=attrs.evolve(source, accuracy=attrs.evolve(source.accuracy, error_m=error_m)),
        warnings=tuple(one for one in recording.warnings if "--accuracy" not in one),
    )


def rate_hz(samples: Iterable[Samples]) -> float:
    """Return the rate of a usual car. Gaps do not count."""
    steps = [np.diff(one.time_ms) for one in samples if len(one.time_ms) > 1]
    usual_ms = [own[own <= 4 * np.median(own)].mean() for own in steps] or [1000]
    return round(max(1000 / float(np.percentile(usual_ms, 75, method="higher")), 0.01), 2)


def _jitter_m(traces: list[Trace], every: int) -> float:
    """Return how far a moving car's sample lies from the cubic through its four neighbours."""
    errors = []
    for trace in traces:
        time_s, place = trace.time_s[::every], trace.place[::every]
        middle = np.arange(2, len(time_s) - 2, len(time_s) // _MAX_MOMENTS + 1)
        miss, spread = place[middle], np.ones(len(middle))
        times = {step: time_s[middle + step] - time_s[middle] for step in (-2, -1, 1, 2)}
        for step, own in times.items():
            weight = np.prod([t / (t - own) for other, t in times.items() if other != step], axis=0)
            miss, spread = miss - weight * place[middle + step], spread + weight**2
        moving = abs(place[middle + 2] - place[middle - 2]) > _MOVING_MPS * (times[2] - times[-2])
        if moving.any():
            # With normal noise, three misses in four are under 1.665 times its deviation.
            errors.append(np.percentile((abs(miss) / np.sqrt(spread))[moving], 75) / 1.665)
    return float(np.percentile(errors, 75, method="higher")) if errors else 0


def _measured_share(traces: list[Trace], rate_hz: float) -> float:
    """Return the share of samples that were measured, if the rest were filled in or repeated.

    In a corner a true path bends at every sample. One that was filled in is mostly straight.
    """
    reach, bent = max(round(rate_hz / 2), 2), [np.empty(0, bool)]
    for time_s, place in traces:
        middle = np.arange(reach, len(place) - reach, len(place) // _MAX_MOMENTS + 1)
        expected_m = _bend_m(place, middle, reach) / reach**2
        span_s = time_s[middle + reach] - time_s[middle - reach]
        fast = abs(place[middle + reach] - place[middle - reach]) > 3 * _MOVING_MPS * span_s
        cornering = fast & (expected_m > 2 * _grain_m(place))
        jumps = (place[middle - 1] == place[middle]) != (place[middle] == place[middle + 1])
        bent.append((jumps | (_bend_m(place, middle, 1) > expected_m / 3))[cornering])
    rows = np.concatenate(bent)
    # A measured point that falls between two rows bends the path at both.
    return float(rows.mean()) / 2 if len(rows) > 100 and rows.mean() < 0.5 else 1


def _bend_m(place: Places, middle: NDArray[np.intp], reach: int) -> Floats:
    """Return how far each middle sample lies beside the line between two of its neighbours."""
    before, after = place[middle - reach], place[middle + reach]
    return np.asarray(abs(((place[middle] - before) * np.exp(-1j * np.angle(after - before))).imag))


def _grain_m(place: Places) -> float:
    """Return the step to which the positions were rounded."""
    return max(int(np.gcd.reduce(np.rint(1000 * np.diff(place.real)).astype(int))), 1) / 1000


def _drift_m(traces: list[Trace], jitter_m: float) -> float | None:
    """Return how far standing cars would wander in ten seconds. None if that cannot be seen."""
    speeds = []
    for time_s, place in traces:
        half = max(round(1 / float(np.median(np.diff(time_s)))), 1)
        spans = place[: len(place) // (2 * half) * 2 * half].reshape(-1, 2 * half)
        reach_m = abs(spans - spans[:, :1]).max(axis=1)
        # Once it has driven off, a car that seems to stand may be crawling out of a wreck.
        waiting = np.maximum.accumulate(reach_m) < 10 * _MOVING_MPS
        spans, reach_m = spans[waiting], reach_m[waiting]
        # Many receivers hold one fix while they stand, which shows nothing.
        if len(standing := spans[(reach_m > 0) & (reach_m < 1.5)]):
            moved = abs(standing[:, half:].mean(axis=1) - standing[:, :half].mean(axis=1))
            held = np.zeros(np.sum(reach_m == 0))
            usual = np.percentile(np.append(moved, held), 25, method="lower")
            if usual:
                speeds.append(max(usual - 3 * jitter_m * np.sqrt(2 / half), 0))
    return 10 * float(np.median(speeds)) if 2 * len(speeds) > len(traces) else None


def _near_each_other(traces: list[Trace]) -> tuple[Floats, Floats]:
    """Return the gaps along and across the road, whenever two cars race within five metres."""
    start_s, end_s = min(t.time_s[0] for t in traces), max(t.time_s[-1] for t in traces)
    end_s -= (end_s - start_s) / 4  # Games let cars that have finished pass through others.
    moments = np.linspace(start_s, end_s, min(int((end_s - start_s) * 5) + 2, _MAX_MOMENTS))
    places = np.array([trace.at(moments) for trace in traces])
    velocities = np.array([trace.velocity(moments) for trace in traces])
    speeds, gaps = abs(velocities), [np.empty(0, complex)]
    if (moving := speeds > _MOVING_MPS).any():
        # Games let slow cars pass through others, in the pit lane and after a reset.
        racing = speeds > 0.7 * np.median(speeds[moving])
        # Those that finish early run out through each other, long before the recording ends.
        driven_m = np.cumsum(np.where(moving, speeds, 0), axis=1) * (moments[1] - moments[0])
        racing &= driven_m <= np.maximum(driven_m[:, -1:] - _RUN_OUT_M, 0.75 * driven_m[:, -1:])
        for one, other in combinations(range(len(traces)), 2):
            gap = places[other] - places[one]
            near = racing[one] & racing[other] & (abs(gap) < 5)
            gaps.append(gap[near] * speeds[one, near] / velocities[one, near])
    turned = np.concatenate(gaps)
    return abs(turned.real), abs(turned.imag)
