"""Each quick test that spares a full one never changes the answer."""

import numpy as np
import pytest

from racereferee.projections.screening.changes import COPIED_SHARE, Changes, shared_changes
from racereferee.projections.screening.likeness import deviation
from racereferee.projections.screening.steering import (
    Trace,
    busiest_second,
    inhuman_input,
    inhuman_steering,
)


@pytest.mark.parametrize("steps", [1, 4, 127])
def test_a_trace_that_shares_half_its_changes_is_never_ruled_out_and_most_others_are(steps):
    chance, answers = np.random.default_rng(steps), []
    for edited in np.linspace(0, 1, 120):
        steer = chance.integers(-steps, steps + 1, 900).repeat(chance.integers(1, 3, 900)) / steps
        copy = steer[chance.integers(60) : len(steer) - chance.integers(600)].copy()
        edits = chance.random(len(copy)) < edited
        copy[edits] = chance.integers(-steps, steps + 1, edits.sum()) / steps
        pair = [Trace.at_60_hz(steer), Trace.at_60_hz(copy)]
        for one, other in (pair, pair[::-1]):
            is_copy = shared_changes(one, other) >= COPIED_SHARE
            answers.append((is_copy, Changes(one).may_be_copied(other)))
    assert (True, False) not in answers
    assert answers.count((True, True)) > 40
    assert answers.count((False, False)) > 40


@pytest.mark.parametrize("hertz", [30, 60, 100, 333])
def test_reversals_are_counted_whenever_they_would_be_flagged(hertz):
    flagged, times_s = 0, np.arange(3 * hertz) / hertz
    for swings_per_s in np.linspace(6, 8.5, 150):
        trace = Trace.of(1000 * times_s, np.sign(np.sin(2 * np.pi * swings_per_s * times_s + 1)))
        assert inhuman_steering(trace) == inhuman_input(busiest_second(trace))
        flagged += len(inhuman_steering(trace))
    assert 0 < flagged < 150


def test_the_deviation_is_numpys_to_the_last_bit():
    for length in (1, 2, 129, 3601):
        signal = np.random.default_rng(length).normal(0.3, 1, length)
        assert deviation(signal) == signal.std()
