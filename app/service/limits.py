"""Everything that a client can send has an upper limit, and it stands here."""

import time
from collections import OrderedDict

import attrs

from racereferee.files.text import MEGABYTE

_CLIENTS_REMEMBERED = 10_000


@attrs.frozen(kw_only=True)
class ServiceLimits:
    body_bytes: int = 2 * MEGABYTE
    upload_bytes: int = 64 * MEGABYTE
    message_bytes: int = 1024
    """Of one WebSocket message."""
    messages_per_s: float = 240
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
    """Requests that run the physics. Others wait their turn."""


class Rate:
    """A token bucket for each key."""

    def __init__(self, per_s: float, burst_s: float) -> None:
        self._per_s, self._most = per_s, max(per_s * burst_s, 1.0)
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def allows(self, key: str = "") -> bool:
        now_s = time.monotonic()
        left, then_s = self._buckets.pop(key, (self._most, now_s))
        left = min(left + (now_s - then_s) * self._per_s, self._most)
        self._buckets[key] = (left - 1 if left >= 1 else left, now_s)
        if len(self._buckets) > _CLIENTS_REMEMBERED:
            self._buckets.popitem(last=False)
        return left >= 1
