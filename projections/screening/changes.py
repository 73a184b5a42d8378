"""Finds how many steering changes two traces share: the same old value, new value and moment."""

import numpy as np
from numpy.typing import NDArray

from racereferee.projections.screening.steering import FRAME_MS, Trace

COPIED_SHARE = 0.5
FEWEST_CHANGES = 16
_DOUBTFUL_SHARE = COPIED_SHARE / 4
_SIEVE_BITS = 17
_TABLE_BITS = 13
_SAME_MOMENT_MS = 8
_MOST_PAIRS = 2_000_000


def change_keys(trace: Trace) -> NDArray[np.int64]:
    """Return one number for each change, made of its old and new value."""
    values = trace.values.astype(np.int64)
    return values[:-1] * 2**16 + values[1:]


def shared_changes(one: Trace, other: Trace) -> float:
    """Return the share of the shorter list of changes that the other trace has too."""
    shared = _share_on_own_clocks(one, other)
    is_doubtful = _DOUBTFUL_SHARE < shared < COPIED_SHARE and _could_share_changes(one, other)
    if is_doubtful and any(_frames_of_changes(trace) is None for trace in (one, other)):
        # Edits of less than a frame part two runs on their own clock, and not at 60 Hz.
        at_60_hz = (Trace.at_60_hz(trace.frames()) for trace in (one, other))
        return max(shared, _share_on_own_clocks(*at_60_hz))
    return shared


class Changes:
    """One trace's changes in a hash table, which rules out most other traces quickly."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._frames = trace, _frames_of_changes(trace)
        slots = _slots(change_keys(trace), _TABLE_BITS).astype(np.uint16)
        if self._frames is not None:
            self._frames = self._frames[slots.argsort(kind="stable")]
        self._counts = np.bincount(slots, minlength=1 << _TABLE_BITS)
        self._ends = self._counts.cumsum()

    def may_be_copied(self, other: Trace) -> bool:
        """Return False only if `shared_changes` is sure not to show a copy."""
        ours, theirs = self._frames, _frames_of_changes(other)
        if ours is None or theirs is None:
            return _could_share_changes(self._trace, other)
        slots = _slots(change_keys(other), _TABLE_BITS).astype(np.intp)
        counts, needed = self._counts[slots], COPIED_SHARE * min(len(ours), len(theirs))
        if counts.sum() > _MOST_PAIRS:
            return _could_share_changes(self._trace, other)
        if np.count_nonzero(counts) < needed:
            return False
        # The commonest changes make most of the pairs, so they are taken as shared.
        rank = len(counts) - 1 - int(needed / 2)
        common = counts > np.partition(counts, rank)[rank]
        counts[common] = 0
        partners = (self._ends[slots] - counts.cumsum()).repeat(counts)
        partners += np.arange(len(partners))
        lags = ours[partners] - (theirs - theirs[-1]).repeat(counts)
        return bool(np.count_nonzero(common) + np.bincount(lags).max(initial=0) >= needed)


def _frames_of_changes(trace: Trace) -> NDArray[np.int64] | None:
    """Return the frame of each change, or None unless the trace is at 60 Hz."""
    frames = (trace.times_ms / FRAME_MS + 0.5).astype(np.int64)
    # A frame's time is rounded down to a whole millisecond, so by 0, 1/3 or 2/3.
    rounded_ms = frames * FRAME_MS - trace.times_ms
    on_frames = rounded_ms.min() > -0.1 and rounded_ms.max() < 0.9
    return frames[1:] if on_frames and (frames[1:] > frames[:-1]).all() else None


def _could_share_changes(one: Trace, other: Trace) -> bool:
    """Check quickly whether two traces have enough changes in common, at any moments."""
    fewer, more = sorted((change_keys(one), change_keys(other)), key=len)
    present = np.zeros(1 << _SIEVE_BITS, np.bool_)
    present[_slots(more)] = True
    return bool(np.count_nonzero(present[_slots(fewer)]) > _DOUBTFUL_SHARE * len(fewer))


def _slots(keys: NDArray[np.int64], bits: int = _SIEVE_BITS) -> NDArray[np.uint32]:
    return (keys.astype(np.uint32) * np.uint32(0x9E3779B1)) >> np.uint32(32 - bits)


def _share_on_own_clocks(one: Trace, other: Trace) -> float:
    """Return the share of changes that match, at the offset that most of them agree on."""
    if len(one.values) > len(other.values):
        one, other = other, one
    ours, theirs = change_keys(one), change_keys(other)
    if len(ours) < FEWEST_CHANGES:
        return 0.0
    order = np.argsort(theirs)
    first, last = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    # Hours on a keyboard pair each change with thousands, so an even sample stands for them all.
    sample = np.arange(0, len(ours), 1 + int((last - first).sum()) // _MOST_PAIRS)
    first, counts = first[sample], (last - first)[sample]
    if not counts.any():
        return 0.0
    own = np.repeat(sample, counts)
    partner = order[np.arange(len(own)) + np.repeat(first - (counts.cumsum() - counts), counts)]
    offsets = one.times_ms[1:][own] - other.times_ms[1:][partner]
    ranked = np.sort(offsets)
    starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
    agreeing = np.searchsorted(ranked, ranked[starts] + _SAME_MOMENT_MS, "right") - starts
    best = ranked[starts[agreeing.argmax()]]
    matched = own[(best <= offsets) & (offsets <= best + _SAME_MOMENT_MS)]
    return (1 + int(np.count_nonzero(np.diff(matched)))) / len(sample)
