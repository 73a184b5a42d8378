"""Shares a long job among processes. A short job does not start them."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALONE_S = 1.0
"""About what starting the workers costs."""
_BATCHES_PER_WORKER = 50


def spread(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int | None
) -> Iterator[Result]:
    """Yield `work(item)` for each item, in order. By default there is a worker for each core."""
    import loky

    workers = min(workers or loky.cpu_count(), len(items))
    done, alone_until = 0, time.monotonic() + _ALONE_S
    while done < len(items) and (workers == 1 or time.monotonic() < alone_until):
        yield work(items[done])
        done += 1
    if left := items[done:]:
        batch = 1 + len(left) // (workers * _BATCHES_PER_WORKER)
        pool = loky.ProcessPoolExecutor(workers)
        try:
            yield from pool.map(work, left, chunksize=batch)
        finally:
            pool.shutdown(kill_workers=True)
