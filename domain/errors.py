"""The errors that a user can cause. Each message names the cause and, where it can, the fix."""


class RefereeError(Exception):
    """Base of every error that is not a bug."""


class BadInputError(RefereeError):
    """A file, argument or value cannot be used."""


class RefusedError(RefereeError):
    """The rules do not allow this command now. Nothing was recorded."""


class StoreError(RefereeError):
    """The database failed, which says nothing about the command or the race."""
