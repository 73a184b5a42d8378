import math

import pytest
from limits.storage import MemoryStorage

from racereferee.service.limits import Rate


class Clock:
    now_s = 1000.0

    def time(self):
        return self.now_s


@pytest.fixture
def clock(monkeypatch):
    clock, counters = Clock(), MemoryStorage()
    monkeypatch.setattr("racereferee.service.limits._counters", lambda: counters)
    monkeypatch.setattr("limits.storage.memory.time", clock)
    monkeypatch.setattr("racereferee.service.limits.time", clock)
    return clock


@pytest.mark.parametrize(
    ("per_s", "burst_s", "at_once", "wait_s"), [(5, 10, 50, 10), (50, 0.1, 5, 1), (0.25, 0, 1, 4)]
)
def test_a_rate_allows_its_burst_and_says_when_to_come_back(clock, per_s, burst_s, at_once, wait_s):
    rate = Rate(per_s, burst_s)
    assert [rate.allows("a") for _ in range(at_once + 1)] == [True] * at_once + [False]
    assert rate.allows("b")
    assert Rate(per_s, burst_s).allows("a")
    assert rate.wait_s("a") == wait_s
    clock.now_s += wait_s
    assert rate.allows("a")


@pytest.mark.parametrize(("per_s", "allowed"), [(0, 1), (4, 400), (16, 1600), (math.inf, 1600)])
def test_over_time_a_client_gets_the_rate_and_no_more(clock, per_s, allowed):
    rate, count = Rate(per_s, 10), 0
    for _ in range(1600):
        count += rate.allows()
        clock.now_s += 1 / 16
    assert count == allowed


def test_a_client_is_forgotten_when_its_window_ends(clock):
    rate = Rate(5, 10)
    for address in range(1000):
        rate.allows(str(address))
    rate._hits.timer.join()
    clock.now_s += 10
    rate.allows("next")
    rate._hits.timer.join()
    assert len(rate._hits.storage) == 1
