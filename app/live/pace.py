"""When a live race runs its next frame."""

import gc
import sys
import time
from collections.abc import Callable, Iterable

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.live.seat import RemoteSeat

Pace = Callable[[int, Iterable[RemoteSeat]], None]
"""Is given the frame and the seats still racing, and returns when that frame is due."""

_MOST_CATCH_UP_S = 0.1
_PATIENCE_S = 2.0
_THREAD_TURN_S = 0.0005


def favour_live_races() -> None:
    """For a process that only serves. Both settings hold for all of it."""
    # A frame gives up the interpreter several times, and by default waits 5 ms to get it back.
    sys.setswitchinterval(_THREAD_TURN_S)
    # A full collection would walk everything that is loaded, for the length of several frames.
    gc.freeze()


class RealTime:
    """Sixty frames a second, whoever has answered."""

    def __init__(self) -> None:
        self._due_s = 0.0

    def __call__(self, _frame: int, _seats: Iterable[RemoteSeat]) -> None:
        now_s = time.monotonic()
        # After a stall the lost time is given up: a burst of frames would be driven blind.
        self._due_s = max(self._due_s + 1 / FRAMES_PER_SECOND, now_s - _MOST_CATCH_UP_S)
        time.sleep(max(self._due_s - now_s, 0.0))


def in_step(frame: int, seats: Iterable[RemoteSeat]) -> None:
    """As fast as the connected drivers answer, for tests and for races between programs."""
    for seat in seats:
        seat.wait_for_answer(frame, _PATIENCE_S)
