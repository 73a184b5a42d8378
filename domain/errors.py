"""The errors that a user can cause. Each message names the cause and, where it can, the fix."""

from collections.abc import Iterable
from typing import Self


class RefereeError(Exception):
    """Base of every error that is not a bug."""


class BadInputError(RefereeError):
    """A file, argument or value cannot be used."""


class RefusedError(RefereeError):
    """The rules do not allow this command now. Nothing was recorded."""


class StoreError(RefereeError):
    """The database failed, which says nothing about the command or the race."""


class UnknownVersionError(BadInputError):
    """The data comes from a later release, or needs an engine that is not installed."""

    @classmethod
    def of(cls, what: str, version: int, known: Iterable[object]) -> Self:
        """Make the error for a version of the physics, the rules or a reader."""
        return cls(
            f"it needs {what} version {version}, and this release knows only "
            f"version {' and '.join(map(str, known))}; a later release may know it"
        )

    @classmethod
    def naming(cls, what: str) -> Self:
        """Make the error for an event, a field or a value."""
        return cls(f"this release does not know {what}; a later release may know it")
