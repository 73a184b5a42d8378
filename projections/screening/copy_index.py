"""Finds which runs are worth comparing in full, by fingerprints that survive a shift or noise.

An exact mark hashes a few steering changes in a row. A loose mark hashes the gaps between a few
swings of the smoothed steering. Neither holds a time, so an offset cannot hide a copy.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from racereferee.projections.screening.likeness import Likeness, change_keys, likeness, smoothed
from racereferee.projections.screening.steering import FRAME_MS, Signal, Trace

CANDIDATES = 4
"""How many other runs each run is compared with in full."""
_NEIGHBOURS = 6
"""How many runs each is paired with under one mark, so that a common mark stays cheap."""
_CHANGES_IN_A_MARK = 4
_FEWEST_EXACT_MARKS = 64
_CHANGES_PER_EXACT_MARK = 32
_SCALES = ((7, 4), (15, 4), (31, 8))
"""Frames to smooth over, and frames to round a gap to."""
_SWINGS_IN_A_MARK = (4, 7)
_TRIPLETS = (*combinations(range(1, 5), 2), (2, 5), (3, 5), (3, 6), (3, 7), (4, 7), (4, 8))
"""How many swings after its first a triplet's other two come."""
_TRIPLET_ROUNDING_FRAMES = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Marks = NDArray[np.int64]


def marks_of(trace: Trace) -> Marks:
    gaps = np.rint(np.diff(trace.times_ms, append=trace.length_ms)[1:] / FRAME_MS).astype(np.int64)
    exact = _distinct(_hashed_runs(change_keys(trace) + (gaps << 34), _CHANGES_IN_A_MARK))
    # Two runs keep the same ones, since each keeps its smallest.
    found = [exact[: max(_FEWEST_EXACT_MARKS, len(exact) // _CHANGES_PER_EXACT_MARK)]]
    steer = trace.frames()
    for frames, rounding in _SCALES:
        at, rising = _swings(steer, frames)
        gaps = (np.diff(at) // rounding * 2 + rising[1:]) * 64 + frames
        found += [_hashed_runs(gaps, swings - 1) for swings in _SWINGS_IN_A_MARK]
    # Noise adds or hides a swing of a smooth driver, so the broadest are also taken with skips.
    found += [_triplets(at, rising, second, third) for second, third in _TRIPLETS]
    return _distinct(np.concatenate(found))


def copies_among(
    traces: Sequence[Trace], owners: Sequence[Hashable], mapped: Callable[..., Iterable[Any]] = map
) -> Iterator[tuple[int, int, Likeness]]:
    """Yield each copy as the earlier run, the later run and their likeness.

    Runs of one owner are never copies. `mapped` does the work of `map`, perhaps in parallel.
    """
    if len(traces) < 2:
        return
    numbers: dict[Hashable, int] = {}
    owned_by = np.array([numbers.setdefault(owner, len(numbers)) for owner in owners])
    pairs = _candidates(list(mapped(marks_of, traces)), owned_by)
    compared = mapped(_compared, [(traces[later], traces[earlier]) for earlier, later in pairs])
    for (earlier, later), found in zip(pairs, compared, strict=True):
        if found.is_copy:
            yield earlier, later, found


def _compared(pair: tuple[Trace, Trace]) -> Likeness:
    return likeness(*pair)


def _candidates(marks: list[Marks], owned_by: NDArray[np.int64]) -> list[tuple[int, int]]:
    """Choose the pairs to compare. Each shared mark is a vote, and a rare one counts for more."""
    runs = len(marks)
    mark, run = np.concatenate(marks), np.repeat(np.arange(runs), [len(one) for one in marks])
    order = np.argsort(mark, kind="stable")
    mark, run = mark[order], run[order]
    _, holders = np.unique(mark, return_counts=True)
    weight = 1 / np.repeat(holders, holders)
    pairs, weights = [], []
    for step in range(1, _NEIGHBOURS + 1):
        at = np.flatnonzero(mark[step:] == mark[:-step])
        at = at[owned_by[run[at]] != owned_by[run[at + step]]]
        pairs.append(run[at + step] * runs + run[at])
        weights.append(weight[at])
    pair, voter = np.unique(np.concatenate(pairs), return_inverse=True)
    votes = np.bincount(voter, np.concatenate(weights))
    later, earlier = np.divmod(pair[np.lexsort((-votes, pair // runs))], runs)
    best = np.arange(len(later)) - np.searchsorted(later, later) < CANDIDATES
    return list(zip(earlier[best].tolist(), later[best].tolist(), strict=True))


def _swings(steer: Signal, frames: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Find where the steering steeply crosses its own slower average, and in which direction."""
    quick = smoothed(smoothed(steer, frames), frames)
    band = quick - smoothed(quick, 4 * frames + 1)
    at = np.flatnonzero((band[:-1] < 0) != (band[1:] < 0))
    slope = band[at + 1] - band[at]
    steep = np.abs(slope) > 0.6 * np.diff(band).std() + 1e-9
    return at[steep], slope[steep] > 0


def _triplets(at: NDArray[np.intp], rising: NDArray[np.bool_], second: int, third: int) -> Marks:
    first = np.arange(len(at) - third)
    key = rising[first].astype(np.int64)
    for start, end in ((first, first + second), (first + second, first + third)):
        key = (key << 24) + (at[end] - at[start]) // _TRIPLET_ROUNDING_FRAMES * 2 + rising[end]
    return _hashed_runs(key, 1)


def _distinct(marks: Marks) -> Marks:
    """Sort marks and drop repeats. `np.unique` takes several times as long."""
    marks = np.sort(marks)
    return np.concatenate([marks[:1], marks[1:][marks[1:] != marks[:-1]]])


def _hashed_runs(numbers: NDArray[np.int64], length: int) -> Marks:
    """Return one hash for each `length` numbers in a row."""
    if len(numbers) < length:
        return np.zeros(0, np.int64)
    hashes = np.zeros(len(numbers) - length + 1, np.uint64)
    for first in range(length):
        hashes += numbers[first : first + len(hashes)].view(np.uint64)
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes.view(np.int64)
