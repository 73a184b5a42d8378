"""The commands for the stewards. Each command's fields are among those of its event."""

from typing import TypeVar

import attrs

from racereferee.domain.penalties import Sanction
from racereferee.domain.race import steward_events as events
from racereferee.domain.race.events import Cause
from racereferee.domain.race.steward_events import Stamp


@attrs.frozen
class Request:
    stamp: Stamp


R = TypeVar("R", bound=Request)


@attrs.frozen
class FileProtest(Request):
    against: int
    incident: int | None = None
    lap: int | None = None
    links: tuple[str, ...] = ()
    received: str | None = None
    accepted_by: str = ""
    accepted_because: str = ""


@attrs.frozen
class FileAppeal(Request):
    ruling: str


@attrs.frozen
class MakeStatement(Request):
    case: str


@attrs.frozen
class Withdraw(Request):
    case: str


@attrs.frozen
class Rule(Request):
    """Make a ruling. With no `case` it is the stewards' own. On appeal it replaces the old one."""

    sanctions: tuple[Sanction, ...] = ()
    case: str = ""
    uphold: bool = False
    incident: int | None = None
    rule: str = ""
    evidence: str = ""
    review: bool = False


@attrs.frozen
class Revoke(Request):
    penalty: str
    review: bool = False


@attrs.frozen
class Finalize(Request):
    """Make the results final."""


@attrs.frozen
class Void(Request):
    """Declare the race void."""


@attrs.frozen
class Seal:
    at: str
    public_key: bytes
    signature: bytes


STEWARD_COMMANDS: dict[type[Cause], type[Request | Seal]] = {
    events.ProtestFiled: FileProtest,
    events.AppealFiled: FileAppeal,
    events.StatementMade: MakeStatement,
    events.CaseWithdrawn: Withdraw,
    events.RulingMade: Rule,
    events.PenaltyRevoked: Revoke,
    events.ResultsFinalized: Finalize,
    events.RaceVoided: Void,
    events.RaceSealed: Seal,
}
