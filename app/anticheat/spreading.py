"""Shares a long job between this process and helpers. A short job starts no helper."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from racereferee.domain.errors import BadInputError
from racereferee.physics.cores.choosing import expect_heavy_work

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALONE_S = 1.0
"""About what starting a helper costs."""
_MANY_ITEMS = 200
"""So many races take longer than that, even if each is short."""
_BATCHES_PER_WORKER = 50
_IDLE_S = 60
"""A helper ends after so long with no work, as it must if this process has been killed."""
_QUEUED = 3
"""The batches that each helper is given ahead, so that it never waits for this process."""


class Workers:
    """This process and its helpers, by default one worker for each core. Use it in `with`."""

    def __init__(self, count: int | None) -> None:
        if count is not None and count < 1:
            raise BadInputError(f"workers is {count}, and must be at least 1")
        self._count = count or _cores()
        self._helpers: Any = None
        """Once they have started, they stay for every later call."""
        self._size = 0
        self._warming: list[Future[Any]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._helpers:
            self._helpers.shutdown(kill_workers=True)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Yield `work(item)` for each item, in order. `work` may be done twice for an item."""
        alone_until = time.monotonic() + _ALONE_S
        if len(items) >= _MANY_ITEMS:
            if self._count > 1 and not self._helpers:
                # A helper's first item loads its code. Nothing waits for that.
                self._start(self._count - 1)
                self._warming = [self._helpers.submit(work, items[0]) for _ in range(self._size)]
            expect_heavy_work()
        for done, item in enumerate(items):
            left = len(items) - done
            if not self._helpers and min(self._count, left) > 1 and time.monotonic() >= alone_until:
                self._start(min(self._count, left) - 1)
            if self._helpers and (not self._warming or any(one.done() for one in self._warming)):
                yield from self._shared(work, items[done:])
                return
            yield work(item)

    def _start(self, helpers: int) -> None:
        import loky

        self._size = helpers
        self._helpers = loky.ProcessPoolExecutor(
            helpers, timeout=_IDLE_S, initializer=expect_heavy_work
        )

    def _shared(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Keep the helpers supplied with batches, and do each other batch here."""
        workers = self._size + 1
        size = 1 + len(items) // (workers * _BATCHES_PER_WORKER)
        due: deque[Future[list[Result]]] = deque()
        for first in range(0, len(items), size):
            batch, left = items[first : first + size], (len(items) - first) / size
            # Near the end no batch waits in a queue, so that all finish together.
            room = self._size * (_QUEUED if left > _QUEUED * workers else 1)
            if left > 1 and sum(not one.done() for one in due) < room:
                due.append(self._helpers.submit(_each, work, batch))
            else:
                due.append(Future())
                due[-1].set_result(_each(work, batch))
            while due and due[0].done():
                yield from due.popleft().result()
        for one in due:
            yield from one.result()


def _cores() -> int:
    import loky

    return int(loky.cpu_count())


def _each(work: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [work(item) for item in batch]
