"""Spreads an audit over the workers of a Dask scheduler. Each race travels as a file's bytes."""

import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from racereferee import anticheat, domain, files, physics, projections, replay
from racereferee.anticheat.examining import Examination, examine, failed_by
from racereferee.anticheat.sources import Source
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.league.lap_flags import LeagueLimits
from racereferee.domain.setup import race_setup as setup

PATIENCE_S = 30
"""How long to wait for the scheduler to answer, and for it to have a worker."""
_TASKS_AHEAD_PER_THREAD = 4
_MOST_IN_A_TASK = 32
_TASK_BYTES = 1 << 20
_POLL_S = 1.0

_Files = list[tuple[str, bytes] | Examination]
"""Each race's name and bytes, or else why it could not be read."""


def build() -> str:
    """Return a name for the physics and all other code that an examination runs."""
    return f"physics {setup.PHYSICS_VERSION}, build {_source_digest()}"


def examined_by(scheduler: str, races: list[Source], limits: LeagueLimits) -> Iterator[Examination]:
    """Yield an examination of each of `races`, in order."""
    try:
        import distributed
    except ImportError:
        raise BadInputError(
            "--scheduler needs Dask. In the checkout, run: pip install '.[dask]'"
        ) from None
    connect: Callable[..., Any] = distributed.Client
    try:
        client = connect(scheduler, timeout=PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInputError(
            f"cannot reach a Dask scheduler at {scheduler!r}: {error}. "
            "Give the address that `dask scheduler` prints"
        ) from None
    try:
        yield from _Cluster(client, scheduler, limits).examined(races)
    except (OSError, distributed.client.FutureCancelledError):
        raise BadInputError(
            f"the Dask scheduler at {scheduler} was lost; start it, and audit again"
        ) from None
    finally:
        client.close()


class _Cluster:
    def __init__(self, client: Any, address: str, limits: LeagueLimits) -> None:
        self._client, self._address, self._limits = client, address, limits

    def examined(self, races: list[Source]) -> Iterator[Examination]:
        most_ahead = self._threads() * _TASKS_AHEAD_PER_THREAD
        for worker, theirs in self._client.run(build, on_error="return").items():
            _require_same(f"the worker {worker}", theirs, build())
        ahead: deque[tuple[_Files, Any]] = deque()
        for batch in _batches(races, min(1 + len(races) // (4 * most_ahead), _MOST_IN_A_TASK)):
            ahead.append((batch, self._submit(batch)))
            if len(ahead) >= most_ahead:
                yield from self._results(*ahead.popleft())
        for task in ahead:
            yield from self._results(*task)

    def _submit(self, batch: _Files) -> Any:
        # Dask would search a list for its own tasks, so the batch travels inside the function.
        task = partial(_examine_there, batch, self._limits, build())
        with warnings.catch_warnings(action="ignore"):  # Dask warns of a large task.
            return self._client.submit(task, pure=False)

    def _results(self, batch: _Files, future: Any) -> list[Examination]:
        from distributed import KilledWorker

        while True:
            try:
                return list(future.result(timeout=_POLL_S))
            except TimeoutError:
                self._threads()
            except KilledWorker:
                if len(batch) == 1:
                    return [Examination(cannot_verify="each worker that examined it stopped")]
                # Alone, the race that is to blame takes no other with it.
                return [self._results([file], self._submit([file]))[0] for file in batch]

    def _threads(self) -> int:
        """Wait for a worker and return the number of threads. Dask itself would wait for ever."""
        give_up_at = time.monotonic() + PATIENCE_S
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > give_up_at:
                raise BadInputError(
                    f"the scheduler has no workers; start one with `dask worker {self._address}`"
                )
            time.sleep(_POLL_S / 10)
        return int(threads)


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


def _examine_there(batch: _Files, limits: LeagueLimits, wanted: str) -> list[Examination]:
    # Asked for each task, since a worker can join at any time.
    _require_same("a worker that joined late", build(), wanted)
    return [one if isinstance(one, Examination) else examine(*one, limits) for one in batch]


def _require_same(worker: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        has = theirs if isinstance(theirs, str) else "no Race Referee that can be loaded"
        raise RefusedError(
            f"{worker} has {has}, and this is {ours}; install the same release on every worker"
        )


@cache
def _source_digest() -> str:
    digest = sha256()
    for package in (anticheat, domain, files, physics, projections, replay):
        for path in sorted(Path(str(package.__file__)).parent.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
