"""Progress reports from slow work."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""A callback that takes a description of the work, and the share done (0 to 1) or None."""


def unreported(_work: str, _share: float | None) -> None:
    """Ignore a progress report."""
