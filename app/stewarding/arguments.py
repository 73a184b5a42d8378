"""Turns what a steward gives into the values that the domain decides on."""

import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from datetime import datetime
from numbers import Real
from types import FrameType
from typing import NamedTuple

import attrs

from racereferee.domain.errors import BadInputError
from racereferee.domain.penalties import PERSONAL, PenaltyKind, Sanction, has_amount
from racereferee.domain.race.crews import driver_at, lap_in
from racereferee.domain.race.state import Race
from racereferee.domain.race.steward_events import AppealFiled, ProtestFiled, Stamp
from racereferee.domain.stewarding.names import car_named, member_named
from racereferee.domain.stewarding.sanctions import require_incident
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
    time_credit_s: float = 0
    bonus_points: int = 0
    season_ban: bool = False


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
        elif not PenaltyKind(kind).is_time:
            yield kind, amount
        elif amount is not True and isinstance(amount, Real) and abs(float(amount)) < 2**53:
            yield kind, round(float(amount) * 1000)
        else:
            raise BadInputError(f"{name} must be a number of seconds, not {amount!r}")


class Subject(NamedTuple):
    """Whom and what a ruling is about."""

    car: int | None = None
    incident: int | None = None
    lap: int | None = None
    person: str = ""
    """Someone in a shared car whom the stewards have named."""

    def naming(self, race: Race, driver: str | None) -> "Subject":
        """Return it with the car, and the person, that the stewards name."""
        if not driver:
            return self
        car = car_named(race, driver)
        return self._replace(car=car, person=member_named(race.cars[car], driver) or "")

    def sanctions(self, race: Race, amounts: Mapping[str, int]) -> tuple[Sanction, ...]:
        sanctions = []
        for name, amount in amounts.items():
            if name not in list(PenaltyKind):
                hint = did_you_mean(name, PenaltyKind)
                raise BadInputError(f"there is no penalty {name!r}; {hint}")
            if type(amount) is not int:
                raise BadInputError(f"the amount for {name} must be a whole number, not {amount!r}")
            kind = PenaltyKind(name)
            car = None if kind is PenaltyKind.RESULT_AT_LAP else self.car
            sanctions.append(Sanction(car, kind, amount, self._who(race) * (kind in PERSONAL)))
        return tuple(sanctions)

    def _who(self, race: Race) -> str:
        """Return who in a shared car answers for it: the one named, or else the one driving."""
        if self.car is None or len((car := race.cars[self.car]).crew) == 1:
            return ""
        lap = self.lap
        if self.incident is not None:
            lap = lap_in(require_incident(race, self.incident), self.car, car)
        return self.person or (driver_at(car, lap) if lap else None) or car.driver


def subject_of(race: Race, case_id: str) -> Subject:
    """Return what a case is about. An appeal is about whom its ruling penalised."""
    casebook, subject = race.casebook, Subject()
    case, sanctions = casebook.cases.get(case_id), list[Sanction]()
    if isinstance(case, AppealFiled):
        for ruling in casebook.rulings_behind(case.ruling):
            sanctions += (penalty.sanction for penalty in casebook.penalties_named(ruling.id))
            case, subject = casebook.cases.get(ruling.case), Subject(incident=ruling.incident)
    if isinstance(case, ProtestFiled):
        subject = Subject(case.against, case.incident, case.lap)
    car = next((one.car for one in sanctions if one.car is not None), subject.car)
    person = next((one.person for one in sanctions if one.person and one.car == car), "")
    return subject._replace(car=car, person=person)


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
