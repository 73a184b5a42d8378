"""Compares two steering traces in full. Pedals are left out, as everyone holds full throttle."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.projections.screening.steering import Signal, Trace, reversal_frames

COPIED_SHARE = 0.5
COPIED_CORRELATION = 0.99
COPIED_DIFFERENCE = 0.03
FEWEST_CHANGES = 16
_DOUBTFUL_SHARE = COPIED_SHARE / 4
_SIEVE_BITS = 17
_FEWEST_SWINGS = 6
_LEAST_OVERLAP = 0.7
_SAME_MOMENT_MS = 8
_MOST_PAIRS = 2_000_000
_JITTER_FRAMES = 15
_DRIFT_OF_A_COPY = ((0.03, 1.0), (0.045, 0.77), (0.2, 0.45))
"""Limits on the drift, and on its share of the difference. Resampling and noise add jitter."""


class Likeness(NamedTuple):
    shared_changes: float
    """The share of the shorter list of changes with the same old value, new value and moment."""
    correlation: float
    mean_difference: float
    offset_s: float
    is_copy: bool

    def __str__(self) -> str:
        return (
            f"{self.shared_changes:.0%} of steering changes are the same, correlation "
            f"{self.correlation:.3f}, mean difference {self.mean_difference:.3f}, "
            f"offset {self.offset_s:+.2f} s"
        )


def likeness(one: Trace, other: Trace) -> Likeness:
    if min(len(one.values), len(other.values)) <= FEWEST_CHANGES:
        return Likeness(0.0, 0.0, 1.0, 0.0, is_copy=False)
    ours, theirs = one.frames(), other.frames()
    shared = _shared_changes(one, other) if _could_share_changes(one, other) else 0.0
    if _DOUBTFUL_SHARE < shared < COPIED_SHARE and not (_is_at_60_hz(one) and _is_at_60_hz(other)):
        # Edits of less than a frame part two runs on their own clock, and not at 60 Hz.
        shared = max(shared, _shared_changes(Trace.at_60_hz(ours), Trace.at_60_hz(theirs)))
    lag = _best_lag(ours, theirs)
    ours, theirs = ours[max(lag, 0) :], theirs[max(-lag, 0) :]
    ours, theirs = ours[: len(theirs)], theirs[: len(ours)]
    spreads = float(ours.std()), float(theirs.std())
    covariance = float((ours - ours.mean()) @ theirs) / len(ours)
    correlation = covariance / (spreads[0] * spreads[1]) if min(spreads) > 1e-9 else 0.0
    difference = float(np.abs(ours - theirs).mean())
    close = correlation >= COPIED_CORRELATION or difference < COPIED_DIFFERENCE
    is_copy = shared >= COPIED_SHARE or (
        close
        and correlation > 0
        and _differs_only_by_noise(ours, theirs)
        and _has_enough_swings(ours)
    )
    if is_copy and not shared:
        shared = _shared_changes(one, other)
    return Likeness(shared, correlation, difference, lag / FRAMES_PER_SECOND, is_copy)


def smoothed(signal: Signal, frames: int) -> Signal:
    """Return the moving average over an odd number of frames."""
    edge = frames // 2
    sums = np.concatenate([signal[:1].repeat(edge + 1), signal, signal[-1:].repeat(edge)]).cumsum()
    return np.asarray((sums[frames:] - sums[:-frames]) / frames)


def change_keys(trace: Trace) -> NDArray[np.int64]:
    """Return one number for each change, made of its old and new value."""
    values = trace.values.astype(np.int64)
    return values[:-1] * 2**16 + values[1:]


def _differs_only_by_noise(ours: Signal, theirs: Signal) -> bool:
    """Tell a noisy copy from two smooth drivers, who slowly drift apart and back.

    Drift is what smoothing leaves of the difference, as a share of the steering's own spread.
    """
    difference = ours / ours.std() - theirs / theirs.std()
    drift = smoothed(difference, _JITTER_FRAMES).std()
    return any(drift <= min(most, share * difference.std()) for most, share in _DRIFT_OF_A_COPY)


def _has_enough_swings(steer: Signal) -> bool:
    """Rule out a trace of one corner, which looks the same whoever drives it."""
    swings = reversal_frames(smoothed(steer, 5), retreat=0.5 * float(steer.std()))
    return len(swings) >= _FEWEST_SWINGS


def _is_at_60_hz(trace: Trace) -> bool:
    return bool(np.array_equal(trace.times_ms, Trace.at_60_hz(trace.frames()).times_ms))


def _could_share_changes(one: Trace, other: Trace) -> bool:
    """Check quickly whether two traces have enough changes in common, at any moments."""
    fewer, more = sorted((change_keys(one), change_keys(other)), key=len)
    present = np.zeros(1 << _SIEVE_BITS, np.bool_)
    present[_slots(more)] = True
    return bool(np.count_nonzero(present[_slots(fewer)]) > _DOUBTFUL_SHARE * len(fewer))


def _slots(keys: NDArray[np.int64]) -> NDArray[np.uint32]:
    return (keys.astype(np.uint32) * np.uint32(0x9E3779B1)) >> np.uint32(32 - _SIEVE_BITS)


def _shared_changes(one: Trace, other: Trace) -> float:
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


def _best_lag(ours: Signal, theirs: Signal) -> int:
    """Return how many frames later `ours` runs, by least squares over most of the shorter."""
    needed = max(int(_LEAST_OVERLAP * min(len(ours), len(theirs))), 1)
    lags = np.arange(needed - len(theirs), len(ours) - needed + 1)
    span = len(ours) + len(theirs) - needed + 1
    size = min(odd << (span // odd).bit_length() for odd in (1, 3, 5))  # Quick for an FFT.
    products = np.fft.irfft(np.fft.rfft(ours, size) * np.fft.rfft(theirs, size).conj(), size)[lags]
    start, end = np.maximum(lags, 0), np.minimum(lags + len(theirs), len(ours))
    our_energy, their_energy = (np.append(0, np.cumsum(one * one)) for one in (ours, theirs))
    energy = our_energy[end] - our_energy[start]
    energy += their_energy[end - lags] - their_energy[start - lags]
    return int(lags[(products / (energy + 1e-6)).argmax()])
