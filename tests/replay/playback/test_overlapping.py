import threading

import pytest

from racereferee.replay.playback.overlapping import overlapped


def job(number, started, fails=False):
    started.append((number, threading.current_thread()))
    yield number
    if fails:
        raise KeyError(number)


def test_jobs_run_in_order_on_one_other_thread_which_then_ends():
    started = []
    assert list(overlapped(job(number, started) for number in range(9))) == list(range(9))
    (thread,) = {thread for _, thread in started}
    assert not thread.is_alive()


def test_an_error_comes_after_all_earlier_results_and_no_later_job_starts():
    started, seen = [], []
    with pytest.raises(KeyError, match="2"):
        seen.extend(overlapped(job(number, started, number == 2) for number in range(9)))
    assert seen == [number for number, _ in started] == [0, 1, 2]


@pytest.mark.parametrize(("failing", "error"), [(None, OSError), (2, KeyError)])
def test_a_job_that_cannot_be_read_fails_only_in_its_turn(failing, error):
    def jobs():
        yield from (job(number, [], number == failing) for number in range(3))
        raise OSError

    seen = []
    with pytest.raises(error):
        seen.extend(overlapped(jobs()))
    assert seen == [0, 1, 2]


def test_closing_early_ends_the_thread():
    started = []
    results = overlapped(job(number, started) for number in range(100))
    next(results)
    results.close()
    assert len(started) <= 3
    assert not started[0][1].is_alive()
