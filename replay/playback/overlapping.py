"""Runs work on a second thread, a little ahead of whoever uses its results."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from threading import Event
from typing import TypeVar

Result = TypeVar("Result")
_JOBS_AHEAD = 2


def overlapped(jobs: Iterable[Iterable[Result]]) -> Generator[Result, None, None]:
    """Yield what each job yields, and raise any error, just as `chain.from_iterable` would.

    The caller's thread takes the jobs from `jobs`. The second thread runs them, in order.
    """
    ahead: deque[Future[tuple[list[Result], Exception | None]]] = deque()
    thread, stopped = ThreadPoolExecutor(1), Event()

    def run(job: Iterable[Result]) -> tuple[list[Result], Exception | None]:
        results: list[Result] = []
        try:
            results.extend(() if stopped.is_set() else job)
        except Exception as error:  # noqa: BLE001 (it is raised in its turn)
            stopped.set()
            return results, error
        return results, None

    try:
        unread = _ending_in_any_error(jobs)
        ahead.extend(thread.submit(run, job) for job in islice(unread, _JOBS_AHEAD))
        while ahead:
            results, error = ahead.popleft().result()
            ahead.extend(thread.submit(run, job) for job in islice(unread, 1))
            yield from results
            if error:
                raise error
    finally:
        stopped.set()
        thread.shutdown()


def _ending_in_any_error(jobs: Iterable[Iterable[Result]]) -> Iterator[Iterable[Result]]:
    """Yield the jobs. If reading them fails, yield one more that raises the error."""

    def failing(error: Exception) -> Iterator[Result]:
        yield from ()
        raise error

    try:
        yield from jobs
    except Exception as error:  # noqa: BLE001 (it is raised in its turn)
        yield failing(error)
