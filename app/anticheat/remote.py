"""Spreads an audit over the workers of a Dask scheduler. Each race travels as a file's bytes."""

import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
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
_RACES_AHEAD_PER_THREAD = 4
_POLL_S = 1.0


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
        yield from _Cluster(client, scheduler).examined(races, limits)
    except (OSError, distributed.client.FutureCancelledError):
        raise BadInputError(
            f"the Dask scheduler at {scheduler} was lost; start it, and audit again"
        ) from None
    finally:
        client.close()


class _Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def examined(self, races: list[Source], limits: LeagueLimits) -> Iterator[Examination]:
        most_ahead = self._threads() * _RACES_AHEAD_PER_THREAD
        for worker, theirs in self._client.run(build, on_error="return").items():
            _require_same(f"the worker {worker}", theirs, build())
        ahead: deque[Any] = deque()
        for race in races:
            try:
                task = (race.name, race.content(), limits, build())
            except BadInputError as error:
                ahead.append(failed_by(error))
                continue
            with warnings.catch_warnings(action="ignore"):  # Dask warns of a large task.
                ahead.append(self._client.submit(_examine_there, *task, pure=False))
            if len(ahead) >= most_ahead:
                yield self._result(ahead.popleft())
        yield from map(self._result, ahead)

    def _result(self, future: Any) -> Examination:
        from distributed import KilledWorker

        while not isinstance(future, Examination):
            try:
                future = future.result(timeout=_POLL_S)
            except TimeoutError:
                self._threads()
            except KilledWorker:
                return Examination(cannot_verify="each worker that examined it stopped")
        return future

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


def _examine_there(name: str, content: bytes, limits: LeagueLimits, wanted: str) -> Examination:
    # Asked for each race, since a worker can join at any time.
    _require_same("a worker that joined late", build(), wanted)
    return examine(name, content, limits)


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
