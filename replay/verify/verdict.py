"""The answer that `verify` gives."""

from enum import StrEnum

import attrs

from racereferee.domain.race.lifecycle import Level, Phase


class Outcome(StrEnum):
    VERIFIED = "verified"
    MISMATCH = "mismatch"
    CANNOT_VERIFY = "cannot_verify"
    """This release cannot check the race. That is neither a pass nor an accusation."""


@attrs.frozen(kw_only=True)
class Verdict:
    verdict: Outcome
    level: Level = Level.PHYSICS
    phase: Phase | None = None
    """The phase in which the verified log stops. It shows a log that was cut short."""
    sealed: bool = False
    """Whether the log ends in a true seal. Anyone can make one, so check whose it is."""
    sealed_by: str | None = None
    head: str | None = None
    frames: int | None = None
    cars: int | None = None
    final_hash: str | None = None
    first_bad_frame: int | None = None
    reason: str | None = None
    source_read: bool | None = None
    """Whether the result file was read again. None if the race has none.

    False for the drivers' file. Only a known head or key then shows that its result is true.
    """
    notes: tuple[str, ...] = ()
    """What a steward should know of a race that verifies, such as that it was misread."""
    core: str | None = attrs.field(default=None, eq=False)
    """The core that ran the last frames: `portable`, `native` or `python`. None if none ran."""
