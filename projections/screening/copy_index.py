"""Finds which runs are worth comparing in full, by fingerprints that survive a shift or noise.

An exact mark hashes a few steering changes in a row. A loose mark hashes the gaps between a few
swings of the smoothed steering. Neither holds a time, so an offset cannot hide a copy.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from racereferee.projections.screening.changes import change_keys
from racereferee.projections.screening.likeness import Likeness, deviation, originals_of, smoothed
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
_TRIPLETS = np.array(
    [*combinations(range(1, 5), 2), (2, 5), (3, 5), (3, 6), (3, 7), (4, 7), (4, 8)]
)
"""How many swings after its first a triplet's other two come."""
_TRIPLET_ROUNDING_FRAMES = 3
_SPARSE = 4
"""A table of every pair of runs is used, unless it has this many cells for each vote."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Marks = NDArray[np.int64]


def marks_of(trace: Trace) -> Marks:
    ends_ms = np.concatenate([trace.times_ms[1:], [trace.length_ms]])
    gaps = np.rint((ends_ms[1:] - ends_ms[:-1]) / FRAME_MS).astype(np.int64)
    exact = _distinct(_hashed_runs(change_keys(trace) + (gaps << 34), _CHANGES_IN_A_MARK))
    # Two runs keep the same ones, since each keeps its smallest.
    found = [exact[: max(_FEWEST_EXACT_MARKS, len(exact) // _CHANGES_PER_EXACT_MARK)]]
    steer, gaps_by_scale = trace.frames(), []
    for frames, rounding in _SCALES:
        at, rising = _swings(steer, frames)
        gaps_by_scale.append(((at[1:] - at[:-1]) // rounding * 2 + rising[1:]) * 64 + frames)
    gaps = np.concatenate(gaps_by_scale)
    scales = gaps & 63
    for swings in _SWINGS_IN_A_MARK:
        marks = _hashed_runs(gaps, swings - 1)
        found.append(marks[scales[: len(marks)] == scales[swings - 2 :]])
    # Noise adds or hides a swing of a smooth driver, so the broadest are also taken with skips.
    return _distinct(np.concatenate([*found, _triplets(at, rising)]))


def copies_among(
    traces: Sequence[Trace],
    owners: Sequence[Hashable],
    mapped: Callable[..., Iterable[Any]] = map,
    most: int = CANDIDATES,
) -> Iterator[tuple[int, int, Likeness]]:
    """Yield each copy as the earlier run, the later run and their likeness.

    Runs of one owner are never copies. `mapped` does the work of `map`, perhaps in parallel.
    For each later run, the search stops after `most` originals.
    """
    if len(traces) < 2:
        return
    numbers: dict[Hashable, int] = {}
    owned_by = np.array([numbers.setdefault(owner, len(numbers)) for owner in owners])
    rivals = defaultdict(list)
    for earlier, later in _candidates(list(mapped(marks_of, traces)), owned_by):
        rivals[later].append(earlier)
    groups = [(traces[later], [traces[one] for one in its]) for later, its in rivals.items()]
    for later, found in zip(rivals, mapped(partial(_originals, most), groups), strict=True):
        for at, likeness in found:
            yield rivals[later][at], later, likeness


def _originals(most: int, group: tuple[Trace, list[Trace]]) -> list[tuple[int, Likeness]]:
    return list(islice(originals_of(*group), most))


def _candidates(marks: list[Marks], owned_by: NDArray[np.int64]) -> list[tuple[int, int]]:
    """Choose the pairs to compare. Each shared mark is a vote, and a rare one counts for more."""
    runs = len(marks)
    mark, run = np.concatenate(marks), np.repeat(np.arange(runs), [len(one) for one in marks])
    order = np.argsort(mark)
    mark = mark[order]
    mark = np.cumsum(np.diff(mark, prepend=mark[:1]) != 0)
    # Two quick sorts put each mark's runs in order sooner than one stable sort would.
    run = np.sort(mark * runs + run[order]) - mark * runs
    holders = np.bincount(mark)[mark]
    mark, run, weight = mark[holders > 1], run[holders > 1], 1 / holders[holders > 1]
    owner, pairs, weights = owned_by[run], [], []
    for step in range(1, _NEIGHBOURS + 1):
        (at,) = ((mark[step:] == mark[:-step]) & (owner[step:] != owner[:-step])).nonzero()
        pairs.append(run[step:][at] * runs + run[at])
        weights.append(weight[at])
    pair, votes = _totals(np.concatenate(pairs), np.concatenate(weights), runs * runs)
    ends = np.searchsorted(pair, np.arange(runs + 1) * runs).tolist()
    return [
        (earlier, later)
        for later, (start, end) in enumerate(pairwise(ends))
        for earlier in (pair[start + _best(votes[start:end])] % runs).tolist()
    ]


def _totals(
    keys: NDArray[np.int64], weights: Signal, limit: int
) -> tuple[NDArray[np.int64], Signal]:
    """Return the distinct keys, all below `limit`, in order, and the weights added up for each."""
    if limit > _SPARSE * len(keys):
        distinct, which = np.unique(keys, return_inverse=True)
        return distinct, np.asarray(np.bincount(which, weights), np.float64)
    totals = np.asarray(np.bincount(keys, weights), np.float64)
    return np.flatnonzero(totals), totals[totals > 0]


def _best(votes: Signal) -> NDArray[np.intp]:
    """Return where the most votes are, and of equals the first."""
    (at,) = (votes >= np.sort(votes)[-CANDIDATES:].min(initial=np.inf)).nonzero()
    return np.asarray(at[np.argsort(-votes[at], kind="stable")[:CANDIDATES]])


def _swings(steer: Signal, frames: int) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Find where the steering steeply crosses its own slower average, and in which direction."""
    quick = smoothed(smoothed(steer, frames), frames)
    band = quick - smoothed(quick, 4 * frames + 1)
    below, slopes = band < 0, band[1:] - band[:-1]
    (at,) = (below[:-1] != below[1:]).nonzero()
    slope = slopes[at]
    steep = np.abs(slope) > 0.6 * deviation(slopes) + 1e-9
    return at[steep], slope[steep] > 0


def _triplets(at: NDArray[np.intp], rising: NDArray[np.bool_]) -> Marks:
    first, kind = np.nonzero(np.arange(len(at))[:, None] + _TRIPLETS[:, 1] < len(at))
    second, third = first + _TRIPLETS[kind].T
    key = rising[first].astype(np.int64)
    for start, end in ((first, second), (second, third)):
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
