"""From what a steward types to the values that the domain decides on."""

from collections.abc import Mapping
from datetime import datetime

from racereferee.domain.errors import BadInputError
from racereferee.domain.penalties import PenaltyKind, Sanction
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import AppealFiled, ProtestFiled, Stamp
from racereferee.domain.suggestions import did_you_mean
from racereferee.replay.clock import now

Penalties = Mapping[str, int]
"""Each kind with its amount, such as `{"time": 5000, "warning": 0}`."""


def subject_of(race: Race, case_id: str) -> tuple[int | None, int | None]:
    """The car and the incident that a case is about."""
    casebook, cases = race.casebook, race.casebook.cases
    case, cars = cases.get(case_id), list[int | None]()
    while isinstance(case, AppealFiled):
        ruling = casebook.ruling(case.ruling)
        cars += [penalty.sanction.car for penalty in casebook.penalties_named(ruling.id)]
        if (case := cases.get(ruling.case)) is None:
            return next((car for car in cars if car is not None), None), ruling.incident
    if not isinstance(case, ProtestFiled):
        return None, None
    return next((car for car in cars if car is not None), case.against), case.incident


def sanctions_from(penalties: Penalties, car: int | None) -> tuple[Sanction, ...]:
    sanctions = []
    for name, amount in penalties.items():
        if name not in list(PenaltyKind):
            raise BadInputError(f"there is no penalty {name!r}; {did_you_mean(name, PenaltyKind)}")
        if type(amount) is not int:
            raise BadInputError(f"the amount for {name} must be a whole number, not {amount!r}")
        kind = PenaltyKind(name)
        sanctions.append(Sanction(None if kind is PenaltyKind.RESULT_AT_LAP else car, kind, amount))
    return tuple(sanctions)


def decision_id(text: str) -> str:
    if not text.strip():
        raise BadInputError("an id, such as P1, A1 or R1, must not be empty")
    return text.strip().upper()


def stamped(by: str, reason: str, request: str) -> Stamp:
    return Stamp(by.strip(), reason.strip(), now(), request)


def with_offset(time: datetime | str) -> str:
    try:
        parsed = datetime.fromisoformat(time.strip()) if isinstance(time, str) else time
        return (parsed if parsed.tzinfo else parsed.astimezone()).isoformat()
    except (ValueError, OverflowError):
        raise BadInputError(
            f"{time!r} is not a time; write it as 2030-05-17 21:30, or 2030-05-17T21:30+02:00"
        ) from None
