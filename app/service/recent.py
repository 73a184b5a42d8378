"""A short-lived cache of slow answers that many ask for at once, as at the end of a race."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import anyio
from starlette.concurrency import run_in_threadpool

Answer = TypeVar("Answer")

FRESH_S = 60
"""A verdict is about the store as it is, so none is kept for long."""
_MOST_KEPT = 8


class Recent:
    def __init__(self, turns: anyio.Semaphore) -> None:
        self._turns = turns
        self._answers: dict[Hashable, asyncio.Task[Any]] = {}
        self._made_s: dict[Hashable, float] = {}

    async def answer(self, question: Hashable, work: Callable[[], Answer]) -> Answer:
        """Return `work()`, run once for all who ask the same. It waits its turn to replay."""
        now_s = time.monotonic()
        for index, (old, made_s) in enumerate(reversed(list(self._made_s.items()))):
            if index >= _MOST_KEPT or now_s - made_s >= FRESH_S:
                del self._made_s[old], self._answers[old]
        if question not in self._answers:
            self._answers[question] = asyncio.create_task(self._compute(question, work))
        answer: Answer = await asyncio.shield(self._answers[question])
        return answer

    async def _compute(self, question: Hashable, work: Callable[[], Answer]) -> Answer:
        try:
            async with self._turns:
                answer = await run_in_threadpool(work)
        except BaseException:
            del self._answers[question]
            raise
        self._made_s[question] = time.monotonic()
        return answer
