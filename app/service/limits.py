"""The upper limits on everything that a client can send."""

import math
import time
from functools import cache
from uuid import uuid4

import attrs
from limits.storage import MemoryStorage

from racereferee.files.text import MEGABYTE

_LONGEST_WINDOW_S = 365 * 24 * 3600


@attrs.frozen(kw_only=True)
class ServiceLimits:
    """The sizes and rates that the service accepts. Pass it to `Referee.service(limits=...)`.

    >>> ServiceLimits(writes_per_s=20).burst_s
    10
    """

    body_bytes: int = 2 * MEGABYTE
    upload_bytes: int = 64 * MEGABYTE
    message_bytes: int = 1024
    """The size of one WebSocket message."""
    messages_per_s: float = 240
    """For each driver's WebSocket."""
    writes_per_s: float = 5
    """For each token holder."""
    requests_per_s: float = 50
    """For each address."""
    burst_s: float = 10
    """Each rate allows this many seconds' worth at once."""
    streams: int = 500
    """Event streams and WebSockets that are open together."""
    streams_per_address: int = 32
    replays_at_once: int = 2
    """Requests that run the physics at the same time. Others wait their turn."""


@cache
def _counters() -> MemoryStorage:
    """Return the storage that all rates share. Each storage starts up to 100 threads a second."""
    return MemoryStorage()


class Rate:
    """A rate limit for each key: a burst's worth of hits in a window that opens at the first hit.

    A key is forgotten when its window ends, so memory does not grow with the keys ever seen.
    """

    def __init__(self, per_s: float, burst_s: float) -> None:
        # The library's limiters take whole hits and seconds. Its counters take any length of time.
        self._hits, self._prefix = _counters(), uuid4().hex
        self._most = max(per_s * burst_s, 1)
        self._window_s = max(burst_s, 1 / per_s) if per_s else _LONGEST_WINDOW_S

    def allows(self, key: str = "") -> bool:
        """Count one hit, and return whether it is within the limit."""
        return self._hits.incr(self._prefix + key, self._window_s) <= self._most

    def wait_s(self, key: str) -> int:
        """Return the whole seconds until a key's window ends."""
        return max(math.ceil(self._hits.get_expiry(self._prefix + key) - time.time()), 1)
