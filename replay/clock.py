"""The wall clock. The domain reads no clock, so its callers pass it the time."""

from datetime import UTC, datetime


def now() -> str:
    """Return the time in UTC, in ISO 8601, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")
