"""Manufacturers' contracts and content safety: what a pack may show, where and until when."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from enum import StrEnum

import attrs

from racereferee.domain.setup.vehicle import Vehicle
from racereferee.domain.validation import Fault, counted

_NOTICE = timedelta(days=30)
_IMPAIRED = re.compile(
    r"\b(drunk\w*|drink[- ]?driv\w*|drug[- ]?driv\w*|intoxicat\w*|impaired|tipsy|stoned|dui|dwi"
    r"|under the influence)\b"
)
_DEADLY = re.compile(r"\b(kill(s|ed|ing|er|ers)?|murder\w*|dies?|died|fatalit\w*|slain)\b")


class DamagePermission(StrEnum):
    COSMETIC_ONLY = "CosmeticOnly"
    FULL_DAMAGE = "FullDamage"


@attrs.frozen(kw_only=True)
class Make:
    """Says that a vehicle is a manufacturer's. One with no make is an original design."""

    vehicle: str
    licensor: str
    luxury: bool = False


@attrs.frozen(kw_only=True)
class Contract:
    licensor: str
    vehicles: tuple[str, ...] = counted(1, 1000)
    regions: tuple[str, ...] = counted(1, 300)
    starts: str
    ends: str
    """This and `starts` are days, such as 2030-05-17. Both are in the contract."""
    damage: DamagePermission = DamagePermission.COSMETIC_ONLY

    def conflicts(self) -> Iterator[Fault]:
        try:
            if date.fromisoformat(self.starts) > date.fromisoformat(self.ends):
                yield Fault("ends", "is before the contract starts")
        except ValueError:
            yield Fault("starts", "starts and ends must be days, such as 2030-05-17")

    def runs_on(self, day: date) -> bool:
        return date.fromisoformat(self.starts) <= day <= date.fromisoformat(self.ends)


def breaches(
    vehicle: Vehicle, make: Make, contracts: Sequence[Contract], region: str, day: date
) -> Iterator[Fault]:
    """Yield each reason why a licensed vehicle cannot be shown in a region on a day."""
    own = [one for one in contracts if one.licensor == make.licensor and vehicle.id in one.vehicles]
    there = [one for one in own if region in one.regions]
    if not own:
        yield Fault("vehicles", f"no contract with {make.licensor} names it")
    elif not there:
        yield Fault("regions", f"no contract with {make.licensor} covers {region}")
    elif not (running := [one for one in there if one.runs_on(day)]):
        spans = ", ".join(f"{one.starts} to {one.ends}" for one in there)
        yield Fault("ends", f"the contract with {make.licensor} runs {spans}, and it is {day}")
    elif not vehicle.damage.cosmetic_only:
        allowed = any(one.damage is DamagePermission.FULL_DAMAGE for one in running)
        if make.luxury or not allowed:
            why = "a licensed luxury car" if make.luxury else f"the contract with {make.licensor}"
            yield Fault("damage.cosmetic_only", f"must be true: {why} allows only cosmetic damage")


def ending_soon(contracts: Sequence[Contract], day: date) -> Iterator[Fault]:
    for one in contracts:
        if one.runs_on(day) and not one.runs_on(day + _NOTICE):
            yield Fault("ends", f"the contract with {one.licensor} ends on {one.ends}")


def unsafe_words(texts: dict[str, str], *, deadly: bool = False) -> Iterator[Fault]:
    """Yield each text that tells of impaired driving or, unless `deadly`, of a driver's death."""
    for field, text in texts.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", text).casefold()
        if found := _IMPAIRED.search(words):
            yield Fault(field, f"says {found[0]!r}, and nothing may depict impaired driving")
        if not deadly and (found := _DEADLY.search(words)):
            yield Fault(field, f"says {found[0]!r}; outside Death Race a driver is incapacitated")
