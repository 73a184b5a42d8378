"""Sums, medians and interpolation that come out the same on every machine."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from racereferee.replay.telemetry.course import Column, Mask
from racereferee.replay.telemetry.recording import Whole

Numbers = NDArray[Any]


def whole(values: ArrayLike) -> Whole:
    rounded: Whole = np.rint(values).astype(np.int64)
    return rounded


def norm(x: Numbers, y: Numbers) -> Column:
    size: Column = np.sqrt(x * x + y * y)
    return size


def unit(x: Numbers, y: Numbers) -> tuple[Column, Column]:
    """Return vectors scaled to a length of 1. One with no length stays as it is."""
    size = np.maximum(norm(x, y), 1e-9)
    return x / size, y / size


def running_total(steps: Numbers) -> Column:
    """Return 0 and then the total after each step, added in thousandths."""
    totals: Column = np.concatenate([[0], np.cumsum(whole(steps * 1000))]) / 1000
    return totals


def travelled_m(x_m: Column, y_m: Column) -> Column:
    return running_total(norm(np.diff(x_m), np.diff(y_m)))


def quantile(values: ArrayLike, share: float = 0.5) -> float:
    """Return the value with `share` of the others below it. There must be at least one."""
    ordered = np.sort(values, axis=None)
    return float(ordered[min(int(share * len(ordered)), len(ordered) - 1)])


def total(values: Numbers) -> float:
    return math.fsum(values.tolist())


def quantiles_by(group: Whole, values: Whole, groups: int, share: float) -> tuple[Whole, Whole]:
    """Return each group's quantile, and its size. A group with no values has a quantile of 0."""
    sizes = np.bincount(group, minlength=groups)
    if not len(values):
        return sizes, sizes
    least, span = values.min(), values.max() - values.min() + 1
    ordered = np.sort(group * span + values - least)
    rows = np.cumsum(sizes) - sizes + np.minimum((share * sizes).astype(np.int64), sizes - 1)
    return np.where(sizes > 0, ordered[rows] % span + least, 0), sizes


def between(wanted: ArrayLike, places: Numbers, values: Numbers) -> Column:
    """Interpolate in a straight line between rising `places`, and hold the ends."""
    after = np.minimum(np.searchsorted(places, wanted, "right"), len(places) - 1)
    before = np.maximum(after - 1, 0)
    place, value = places[before], values[before]
    share = (wanted - place) / np.maximum(places[after] - place, 1e-9)
    found: Column = value + (values[after] - value) * np.clip(share, 0, 1)
    return found


def value_at(wanted: float, places: Numbers, values: Numbers) -> float:
    return float(between(wanted, places, values))


def smoothed(values: Numbers, reach: int, *, closed: bool = False) -> Column:
    """Return the mean of each value and `reach` more on each side, to a thousandth.

    An open series is carried straight on past its ends.
    """
    reach, thousandths = min(reach, len(values) - 1), whole((values - values[0]) * 1000)
    if closed:
        before, after = thousandths[len(values) - reach :], thousandths[:reach]
    else:
        before = -thousandths[reach:0:-1]
        after = 2 * thousandths[-1] - thousandths[-2 : -2 - reach : -1]
    totals, count = np.cumsum(np.concatenate([[0], before, thousandths, after])), 2 * reach + 1
    mean: Column = (totals[count:] - totals[:-count]) / (1000 * count) + values[0]
    return mean


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Return where each run of True begins, and the row after it."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def last_true(mask: Mask) -> Whole:
    """Return, for each row, the last True row up to it. Before any, it is the first True row."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), np.argmax(mask)))


def on_loop(values: Whole, period: int) -> Whole:
    """Return `values % period`, which numpy works out several times more slowly."""
    return values - values // period * period


def wrapped(change: Any, period: float) -> Any:
    """Return a change round a loop, the short way."""
    return change - np.rint(change / period) * period


def neighbours(after_gap: Mask, reach: int) -> tuple[Whole, Whole]:
    """Return the rows `reach` before and after each, or nearer ones where a gap is in between."""
    rows = np.arange(len(after_gap))
    first = np.maximum.accumulate(np.where(after_gap, rows, 0))
    last = np.minimum.accumulate(np.where(np.append(after_gap[1:], True), rows, len(rows))[::-1])
    return np.maximum(rows - reach, first), np.minimum(rows + reach, last[::-1])


def curve(share: Numbers, start: Numbers, end: Numbers, leaving: Numbers, arriving: Numbers) -> Any:
    """Return a point on a cubic between two values, given its slopes over the whole step."""
    change = end - start
    bend = (leaving - change) * (1 - share) - (arriving - change) * share
    return start + share * (change + (1 - share) * bend)
