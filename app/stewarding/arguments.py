"""Turns what a steward gives into the values that the domain decides on."""

import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from datetime import datetime
from numbers import Real
from types import FrameType

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.penalties import PenaltyKind, Sanction, has_amount
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import AppealFiled, ProtestFiled, Stamp
from racereferee.domain.suggestions import did_you_mean
from racereferee.replay.clock import now

_LIKELY_SECONDS = range(1, 1000)


@attrs.frozen(kw_only=True)
class Penalty:
    """What a ruling imposes, with each amount in the unit that its name gives.

    >>> penalty = Penalty(time_s=5, licence_points=2)
    >>> stewards.penalty("Ann", penalty, by="Sam", reason="cut the chicane").what
    'Ann: 5 s added, 2 licence points'
    """

    warning: bool = False
    time_s: float = 0
    places: int = 0
    laps: int = 0
    deleted_lap: int = 0
    score: int = 0
    drive_through: bool = False
    stop_go: bool = False
    dsq: bool = False
    championship_points: int = 0
    licence_points: int = 0
    grid_drop_places: int = 0
    qualifying_ban_rounds: int = 0
    race_ban_rounds: int = 0
    result_at_lap: int = 0


Penalties = Penalty | Mapping[str, int]
"""A mapping gives each kind its amount, with a time in milliseconds: `{"time": 5000}`."""


def amounts_of(penalties: Penalties) -> Mapping[str, int]:
    """Return each kind's amount, with a time in milliseconds. Warn of one that may be seconds."""
    if isinstance(penalties, Penalty):
        return dict(_amounts(penalties))
    time_ms = penalties.get("time")
    # The caller is above `Stewards` and its type check. Our own commands have stated the unit.
    if type(time_ms) is int and time_ms in _LIKELY_SECONDS and not _is_ours(sys._getframe(3)):  # noqa: SLF001
        warnings.warn(
            f"a time penalty is in milliseconds, so {time_ms} means {time_ms / 1000:g} s. "
            f"For seconds, give Penalty(time_s={time_ms})",
            stacklevel=4,
        )
    return penalties


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("racereferee.")


def _amounts(penalty: Penalty) -> Iterator[tuple[str, int]]:
    for name, amount in attrs.asdict(penalty).items():
        kind = re.sub("_(s|places|rounds)$", "", name)
        if not amount:
            continue
        if amount is True and not has_amount(PenaltyKind(kind)):
            yield kind, 0
        elif kind != PenaltyKind.TIME:
            yield kind, amount
        elif amount is not True and isinstance(amount, Real) and abs(float(amount)) < 2**53:
            yield kind, round(float(amount) * 1000)
        else:
            raise BadInputError(f"time_s must be a number of seconds, not {amount!r}")


def subject_of(race: Race, case_id: str) -> tuple[int | None, int | None]:
    """Return the car and the incident that a case is about."""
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


def sanctions_from(amounts: Mapping[str, int], car: int | None) -> tuple[Sanction, ...]:
    sanctions = []
    for name, amount in amounts.items():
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
    """Return a time in ISO form with its offset. One that has none is local."""
    try:
        parsed = datetime.fromisoformat(time.strip()) if isinstance(time, str) else time
        return (parsed if parsed.tzinfo else parsed.astimezone()).isoformat()
    except (ValueError, OverflowError):
        raise BadInputError(
            f"{time!r} is not a time; write it as 2030-05-17 21:30, or 2030-05-17T21:30+02:00"
        ) from None
