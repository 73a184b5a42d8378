"""Spreads an audit over the workers of a Dask scheduler. Each race travels as a file's bytes."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

from racereferee.anticheat.cluster import Cluster, connected
from racereferee.anticheat.examining import Examination, examine, failed_by
from racereferee.anticheat.sources import Source
from racereferee.domain.errors import BadInputError
from racereferee.domain.league.lap_flags import LeagueLimits

_TASKS_AHEAD_PER_THREAD = 4
_MOST_IN_A_TASK = 32
_TASK_BYTES = 1 << 20

_Files = list[tuple[str, bytes] | Examination]
"""Each race's name and bytes, or else why it could not be read."""


def examined_by(scheduler: str, races: list[Source], limits: LeagueLimits) -> Iterator[Examination]:
    """Yield an examination of each of `races`, in order."""
    with connected(scheduler) as cluster:
        most_ahead = cluster.threads() * _TASKS_AHEAD_PER_THREAD
        ahead: deque[tuple[_Files, Any]] = deque()
        for batch in _batches(races, min(1 + len(races) // (4 * most_ahead), _MOST_IN_A_TASK)):
            ahead.append((batch, cluster.submit(partial(_examine_all, batch, limits))))
            if len(ahead) >= most_ahead:
                yield from _results(cluster, limits, *ahead.popleft())
        for task in ahead:
            yield from _results(cluster, limits, *task)


def _results(
    cluster: Cluster, limits: LeagueLimits, batch: _Files, future: Any
) -> Iterator[Examination]:
    from distributed import KilledWorker

    try:
        yield from cluster.result(future)
    except KilledWorker:
        if len(batch) == 1:
            yield Examination(cannot_verify="each worker that examined it stopped")
            return
        # Alone, the race that is to blame takes no other with it.
        for alone in ([file] for file in batch):
            again = cluster.submit(partial(_examine_all, alone, limits))
            yield from _results(cluster, limits, alone, again)


def _batches(races: list[Source], most: int) -> Iterator[_Files]:
    """Read the races in batches, since a task costs Dask more than a ghost run costs a worker."""
    batch: _Files = []
    size = 0
    for race in races:
        try:
            batch.append((race.name, content := race.content()))
            size += len(content)
        except BadInputError as error:
            batch.append(failed_by(error))
        if len(batch) == most or size >= _TASK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _examine_all(batch: _Files, limits: LeagueLimits) -> list[Examination]:
    return [one if isinstance(one, Examination) else examine(*one, limits) for one in batch]
