"""The events that people add to a race once the driving is over. Each is a cause."""

from enum import StrEnum

import attrs

from racereferee.domain.penalties import Sanction
from racereferee.domain.race.events import Cause
from racereferee.domain.validation import added


@attrs.frozen
class Stamp:
    """Who made a decision, why and when."""

    by: str
    reason: str
    at: str
    """The time in ISO 8601, with its offset."""
    request: str = ""
    """The sender's own id for the command, so that a retry is applied once."""
    names: tuple[str, ...] = added(())
    """Other names that `by` stands for: each steward of a panel, and any second spelling."""
    exception: str = added("")
    """The conflict of interest that the league allowed."""


class Finding(StrEnum):
    PENALTY = "penalty"
    NO_ACTION = "no_action"
    UPHELD = "upheld"
    """This and the next two say what an appeal did to the ruling."""
    CHANGED = "changed"
    LIFTED = "lifted"


@attrs.frozen
class Decision(Cause):
    id: str
    """A letter for its kind and a count: P1 is the first protest."""
    stamp: Stamp


@attrs.frozen
class ProtestFiled(Decision):
    against: int
    incident: int | None
    lap: int | None
    links: tuple[str, ...]
    """Addresses of videos or pictures. They are stored, and never fetched."""
    received: str | None
    """When it reached the stewards, if that was not when it was recorded."""
    accepted_by: str
    """The steward who accepted a late protest."""
    accepted_because: str


@attrs.frozen
class AppealFiled(Decision):
    ruling: str


@attrs.frozen
class StatementMade(Decision):
    """A party gave their side of a case. The stamp's reason is the statement."""

    case: str


@attrs.frozen
class CaseWithdrawn(Decision):
    case: str


@attrs.frozen
class RulingMade(Decision):
    sanctions: tuple[Sanction, ...]
    case: str
    """The protest or appeal that it decides. Empty for the stewards' own decision."""
    uphold: bool
    incident: int | None
    rule: str
    evidence: str
    """The SHA-256 of the evidence shown."""
    review: bool
    finding: Finding


@attrs.frozen
class PenaltyRevoked(Decision):
    penalty: str
    """The id of one penalty, or of a ruling to revoke all its penalties."""
    review: bool


@attrs.frozen
class ResultsFinalized(Decision):
    """The results became final."""


@attrs.frozen
class RaceVoided(Decision):
    """The race was declared void, so it gives no places."""


@attrs.frozen
class RaceSealed(Cause):
    """An Ed25519 signature over the link before it, and so over the whole race."""

    at: str
    public_key: bytes
    signature: bytes
