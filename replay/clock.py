"""The wall time that goes on the record. The domain is handed it, and reads no clock."""

from datetime import UTC, datetime


def now() -> str:
    """In ISO 8601, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")
