"""A Dask cluster whose workers have the same release as this process."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from racereferee import anticheat, domain, files, physics, projections, replay
from racereferee.domain.errors import BadInputError, RefusedError
from racereferee.domain.setup import race_setup as setup

PATIENCE_S = 30
"""How long to wait for the scheduler to answer, and for it to have a worker."""
_POLL_S = 1.0

Result = TypeVar("Result")


def build() -> str:
    """Return a name for the physics and all other code that a replay runs."""
    return f"physics {setup.PHYSICS_VERSION}, build {_source_digest()}"


@contextmanager
def connected(scheduler: str) -> Iterator["Cluster"]:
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
        yield Cluster(client, scheduler)
    except (OSError, distributed.client.FutureCancelledError):
        raise BadInputError(
            f"the Dask scheduler at {scheduler} was lost; start it, and try again"
        ) from None
    finally:
        client.close()


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.threads()
        for worker, theirs in client.run(build, on_error="return").items():
            _require_same(f"the worker {worker}", theirs, build())

    def submit(self, work: Callable[[], object]) -> Any:
        """Start some work. Its arguments travel inside it, as Dask would search them for tasks."""
        with warnings.catch_warnings(action="ignore"):  # Dask warns of a large task.
            return self._client.submit(partial(_there, work, build()), pure=False)

    def result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_POLL_S)
            except TimeoutError:
                self.threads()

    def threads(self) -> int:
        """Wait for a worker and return the number of threads. Dask itself would wait for ever."""
        give_up_at = time.monotonic() + PATIENCE_S
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > give_up_at:
                raise BadInputError(
                    f"the scheduler has no workers; start one with `dask worker {self._address}`"
                )
            time.sleep(_POLL_S / 10)
        return int(threads)


def _there(work: Callable[[], Result], wanted: str) -> Result:
    # Asked for each task, since a worker can join at any time.
    _require_same("a worker that joined late", build(), wanted)
    return work()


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
