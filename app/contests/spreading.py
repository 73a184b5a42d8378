"""Drives heats side by side, on this machine's cores or on Dask."""

import signal
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from tempfile import TemporaryDirectory

import loky

from racereferee.contests.heats import Heat, drive_heat

Driven = Generator[tuple[int, bytes], None, None]

_IDLE_S = 10
"""A helper ends after so long with no work, as it must if this process has been killed."""


def on_cores(heats: Sequence[Heat], workers: int | None) -> Driven:
    """Yield each heat's index and `.race` file as soon as it ends, so that a stop loses least."""
    if (count := min(workers or loky.cpu_count(), len(heats))) <= 1:
        yield from enumerate(map(drive_heat, heats))
        return
    # A helper that is stopped cannot clear up, so its files are in a folder of this process's.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        helpers = loky.ProcessPoolExecutor(count, timeout=_IDLE_S, initializer=_leave_ctrl_c)
        waiting, running = enumerate(heats), dict[Future[bytes], int]()
        try:
            while True:
                for index, heat in islice(waiting, count - len(running)):
                    running[helpers.submit(drive_heat, heat, scratch)] = index
                if not running:
                    return
                # On Windows, Ctrl-C cannot end a wait that has no limit.
                for ended in wait(running, 0.5, FIRST_COMPLETED).done:
                    yield running.pop(ended), ended.result()
        finally:
            helpers.shutdown(kill_workers=True)


def on_dask(heats: Sequence[Heat], scheduler: str) -> Driven:
    from racereferee.anticheat.cluster import connected

    with connected(scheduler) as cluster:
        sent = [cluster.submit(partial(drive_heat, one)) for one in heats]
        yield from enumerate(map(cluster.result, sent))


def _leave_ctrl_c() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)
