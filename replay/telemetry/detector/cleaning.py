"""Each car's samples without their faults: wild points, stale repeats and jittering times."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from racereferee.domain.race.recorded import Accuracy
from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.detector.series import (
    last_true,
    neighbours,
    norm,
    quantile,
    quantiles_by,
    smoothed,
    travelled_m,
    unit,
    whole,
)
from racereferee.replay.telemetry.recording import ABSENT, Recording, Samples, Whole

STANDING_MPS = 1.0
_FASTEST_MPS = 170.0
_SHORTEST_GAP_MS = 2000
_JITTER_MS = 300
"""How wrong a poor source's time for a sample can be."""
_JITTER_REACH_MS = 1300


@attrs.frozen(kw_only=True, eq=False)
class Trace:
    """One car's cleaned samples, on the source's clock."""

    key: str
    time_ms: Whole
    x_m: Column
    y_m: Column
    after_gap: Mask
    speed_mps: Column
    way_x: Column
    way_y: Column
    """The way that it moves, or last moved, as a unit vector."""
    heading_x: Column
    heading_y: Column
    samples: Samples

    def rows_at(self, time_ms: ArrayLike) -> tuple[Whole, Mask]:
        """Return the last row at or before each time, and whether the car's place is known then."""
        after = np.searchsorted(self.time_ms, time_ms, "right")
        rows = np.maximum(after - 1, 0)
        bridged = (after > 0) & ~np.append(self.after_gap[1:], True)[rows]
        return rows, bridged | (self.time_ms[rows] == time_ms)


def held(samples: Samples, channel: str) -> Whole | None:
    """Return a channel with each missing value held from the one before, or None if it has none."""
    values = samples.channels.get(channel)
    if values is None or not (known := values != ABSENT).any():
        return None
    return values if known.all() else values[last_true(known)]


def cleaned(recording: Recording) -> list[Trace]:
    """Return a trace for each car that has two samples or more."""
    accuracy = recording.known_source.accuracy
    kept = {}
    for key in dict.fromkeys([*(car.key for car in recording.cars), *recording.samples]):
        if key in recording.samples and (own := _sound(recording.samples[key], accuracy)):
            kept[key] = own
    gaps = [_gaps(own, accuracy) for own in kept.values()]
    times = _steadied(list(kept.values()), gaps, accuracy)
    return [
        _trace(key, own, time_ms, after_gap, accuracy)
        for (key, own), time_ms, after_gap in zip(kept.items(), times, gaps, strict=True)
    ]


def _places_m(samples: Samples) -> tuple[Column, Column]:
    return samples.channels["x_mm"] / 1000, samples.channels["y_mm"] / 1000


def _steps(samples: Samples, rows: int = 1) -> tuple[Column, Whole]:
    """Return the metres and the milliseconds from each sample to the one `rows` after it."""
    (x_m, y_m), time_ms = _places_m(samples), samples.time_ms
    step_m = norm(x_m[rows:] - x_m[:-rows], y_m[rows:] - y_m[:-rows])
    return step_m, time_ms[rows:] - time_ms[:-rows]


def _too_far(step_m: Column, step_ms: Whole, accuracy: Accuracy) -> Mask:
    slack_ms = _JITTER_MS if accuracy.error_m > 0.1 else 30
    return step_m > _FASTEST_MPS * (step_ms + slack_ms) / 1000 + 4 * accuracy.error_m


def _sound(samples: Samples, accuracy: Accuracy) -> Samples | None:
    """Drop the samples that have no place, a wild place, or a stale one."""
    placed = (samples.channels["x_mm"] != ABSENT) & (samples.channels["y_mm"] != ABSENT)
    samples = samples if placed.all() else samples.where(placed)
    if len(samples.time_ms) > 2:
        jump = _too_far(*_steps(samples), accuracy)
        # A wild run is a few samples that the car could neither reach nor come back from.
        piece = np.concatenate([[0], np.cumsum(jump)])
        if jump.any():
            samples = samples.where(np.bincount(piece)[piece] > min(3, len(piece) // 8))
    if len(samples.time_ms) > 2:
        samples = samples.where(~_stale(samples))
    return samples if len(samples.time_ms) > 1 else None


def _stale(samples: Samples) -> Mask:
    """Mark repeats of a place that the car left too fast to have stood at."""
    step_m, step_ms = _steps(samples)
    fresh = np.concatenate([[True], step_m > 0])
    rows = np.flatnonzero(fresh)
    left_m, left_ms = step_m[rows[1:] - 1], step_ms[rows[1:] - 1]
    came_mps = np.concatenate([[np.inf], left_m[:-1] * 1000 / np.diff(samples.time_ms[rows])[:-1]])
    # From rest, a car covers at most this much in one step.
    sudden = left_m > 0.2 + 10 * (left_ms / 1000) * (left_ms / 1000)
    frozen = np.append(sudden & (came_mps[: len(sudden)] > 5) & (rows[:-1] > 0), False)
    stale: Mask = ~fresh & frozen[np.cumsum(fresh) - 1]
    return stale


def _gaps(samples: Samples, accuracy: Accuracy) -> Mask:
    """Mark each sample that follows a silence or a jump."""
    step_m, step_ms = _steps(samples)
    silence = step_ms > max(_SHORTEST_GAP_MS, min(4 * quantile(step_ms), 15_000))
    # A jump to the garage can be short, but the car then stands at once.
    next_m = np.append(step_m[1:], np.inf)
    put_down = (step_m > 15 + 30 * step_ms / 1000) & (next_m < 0.02 * step_m)
    return np.concatenate([[False], silence | put_down | _too_far(step_m, step_ms, accuracy)])


def _steadied(cars: list[Samples], gaps: list[Mask], accuracy: Accuracy) -> list[Whole]:
    """Return each car's times, less the error that all cars with the same stamp share.

    A stamp that is late makes every moving car seem to fall behind its own smooth progress.
    """
    if accuracy.error_m <= 0.1 or not cars:
        return [own.time_ms for own in cars]
    stamps = np.sort(np.concatenate([own.time_ms for own in cars]))
    stamps = stamps[np.diff(stamps, prepend=stamps[0] - 1) > 0]
    rows = [np.searchsorted(stamps, own.time_ms) for own in cars]
    errors = [_time_errors(own, after_gap) for own, after_gap in zip(cars, gaps, strict=True)]
    group = np.concatenate([at[usable] for at, (_, usable) in zip(rows, errors, strict=True)])
    error_ms = np.concatenate([own_ms[usable] for own_ms, usable in errors])
    shared_ms, sizes = quantiles_by(group, error_ms, len(stamps), 0.5)
    if accuracy.lateral:  # Its stamps may be right, so the cars must agree that they are not.
        company = sizes[group] >= 4
        left_ms, was_ms = abs(error_ms - shared_ms[group])[company], abs(error_ms)[company]
        if not company.any() or 2 * quantile(left_ms, 0.75) >= quantile(was_ms, 0.75):
            return [own.time_ms for own in cars]
    return [_rising(stamps[at] + shared_ms[at]) for at in rows]


def _time_errors(samples: Samples, after_gap: Mask) -> tuple[Whole, Mask]:
    """Return what each time lacks for the car's progress to be smooth, and where that is known."""
    time_ms, gone_m = samples.time_ms, travelled_m(*_places_m(samples))
    reach = min(max(round(_JITTER_REACH_MS / quantile(np.diff(time_ms))), 2), 100)
    before, after = neighbours(after_gap, reach)
    speed = (gone_m[after] - gone_m[before]) / np.maximum(time_ms[after] - time_ms[before], 1)

    def rough(values: Column) -> Column:
        once = values - smoothed(values, reach)
        return once - smoothed(once, reach)  # Twice, so that steady braking leaves nothing.

    error_ms = rough(gone_m) / np.maximum(speed, 0.001) - rough(time_ms / 1.0)
    whole_window = after[after] - before[before] == 4 * reach
    return whole(error_ms), whole_window & (speed > 0.01) & (abs(error_ms) < 3 * _JITTER_MS)


def _rising(time_ms: Whole) -> Whole:
    rows = np.arange(len(time_ms))
    return np.maximum.accumulate(time_ms - rows) + rows


def _trace(key: str, own: Samples, time_ms: Whole, after_gap: Mask, accuracy: Accuracy) -> Trace:
    x_m, y_m = _places_m(own)
    # Far enough each way that noise moves a speed by about 0.2 m/s, and never beyond half a second.
    reach_ms = min(max(3500 * accuracy.error_m, 30), 500)
    before, after = neighbours(after_gap, max(round(reach_ms / quantile(np.diff(time_ms))), 1))
    east_m, north_m = x_m[after] - x_m[before], y_m[after] - y_m[before]
    chord_m = norm(east_m, north_m)
    speed_mps = chord_m * 1000 / np.maximum(time_ms[after] - time_ms[before], 1)
    if (stated := own.channels.get("speed_mmps")) is not None:
        speed_mps = np.where(stated == ABSENT, speed_mps, abs(stated) / 1000)
    moved = last_true((speed_mps > STANDING_MPS) & (chord_m > min(8 * accuracy.error_m, 1)))
    way_x, way_y = unit(east_m[moved], north_m[moved])
    east, north = held(own, "heading_x"), held(own, "heading_y")
    heading_x, heading_y = (way_x, way_y) if east is None or north is None else unit(east, north)
    return Trace(
        key=key,
        time_ms=time_ms,
        x_m=x_m,
        y_m=y_m,
        after_gap=after_gap,
        speed_mps=speed_mps,
        way_x=way_x,
        way_y=way_y,
        heading_x=heading_x,
        heading_y=heading_y,
        samples=own,
    )
