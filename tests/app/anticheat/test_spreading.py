import os
import time

import pytest

from racereferee import BadInputError
from racereferee.anticheat.spreading import Workers


def test_a_long_job_is_shared_in_order_with_one_helper_that_starts_once(tmp_path):
    here, sign = os.getpid(), tmp_path / "helper"

    def work(number):
        if os.getpid() != here:
            sign.touch()
        while number == 1 and not sign.exists():
            time.sleep(0.01)
        time.sleep(0.002)
        return number, os.getpid()

    with Workers(2) as workers:
        first, second = (list(workers.map(work, range(count))) for count in (300, 20))
    assert [number for number, _ in first + second] == [*range(300), *range(20)]
    assert {pid for _, pid in first} == {pid for _, pid in second} > {here}
    assert len({pid for _, pid in first}) == 2


def test_a_short_job_and_one_worker_start_no_helper():
    for count, items in ((4, 20), (1, 300)):
        with Workers(count) as workers:
            assert set(workers.map(lambda _: os.getpid(), range(items))) == {os.getpid()}


def test_no_workers_at_all_is_refused():
    with pytest.raises(BadInputError, match="at least 1"):
        Workers(0)
