"""A vehicle in its four parts: base, tune, customisation and damage model."""

import re
from collections.abc import Iterator
from enum import StrEnum

import attrs

from racereferee.domain.setup.damage import DamageModel
from racereferee.domain.setup.handling import Profile
from racereferee.domain.setup.parts import (
    Aero,
    Body,
    Brakes,
    Engine,
    Motor,
    Nitrous,
    Suspension,
    Transmission,
    Tyres,
)
from racereferee.domain.validation import Fault, Shared, within

STAT_BUDGET = 1000
STOCK_STAT = 250
MAX_SPEED_LOSS_KMH_PER_100_KG = 8.0


class Compound(StrEnum):
    SOFT = "soft"
    MEDIUM = "medium"
    HARD = "hard"
    WET = "wet"


@attrs.frozen(kw_only=True)
class Base(Shared):
    """The vehicle as it leaves the factory."""

    profile: Profile = Profile.SIMCADE
    engine: Engine | None = None
    motor: Motor | None = None
    transmission: Transmission = Transmission()
    tyres: Tyres = Tyres()
    body: Body = Body()
    aero: Aero = Aero()
    suspension: Suspension = Suspension()
    brakes: Brakes = Brakes()
    nitrous: Nitrous | None = None

    def conflicts(self) -> Iterator[Fault]:
        if (self.engine is None) == (self.motor is None):
            yield Fault("engine", "a vehicle needs an engine or a motor, and not both")


@attrs.frozen(kw_only=True)
class Tune:
    """What a driver may adjust. The defaults leave the base as it is."""

    final_drive_scale: float = within(0.8, 1.25, 1.0)
    wing_scale: float = within(0.6, 1.3, 1.0)
    """Scales downforce, and changes drag by 40% as much."""
    brake_balance_shift: float = within(-0.1, 0.1, 0.0)
    spring_scale: float = within(0.7, 1.3, 1.0)
    steering_scale: float = within(0.7, 1.3, 1.0)
    compound: Compound = Compound.MEDIUM
    automatic: bool | None = None


@attrs.frozen(kw_only=True)
class Customisation:
    """A custom build. Four stats share one budget, and each is stock at 250."""

    paint: str = "#d0d4da"
    power: int = within(0, 500, STOCK_STAT)
    grip: int = within(0, 500, STOCK_STAT)
    braking: int = within(0, 500, STOCK_STAT)
    armour: int = within(0, 500, STOCK_STAT)
    added_mass_kg: float = within(0, 500, 0.0)
    speed_loss_kmh_per_100_kg: float = within(
        0, MAX_SPEED_LOSS_KMH_PER_100_KG, MAX_SPEED_LOSS_KMH_PER_100_KG
    )
    approved: bool = False
    """Ranked races take a build that is not stock only once it is approved."""

    @property
    def stats(self) -> tuple[int, ...]:
        return (self.power, self.grip, self.braking, self.armour)

    @property
    def stock(self) -> bool:
        return set(self.stats) == {STOCK_STAT} and not self.added_mass_kg

    def conflicts(self) -> Iterator[Fault]:
        if (spent := sum(self.stats)) > STAT_BUDGET:
            yield Fault("power", f"the four stats add up to {spent}; the budget is {STAT_BUDGET}")
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.paint):
            yield Fault("paint", "must be a colour such as #ff8000")


@attrs.frozen(kw_only=True, cache_hash=True)
class Vehicle(Shared):
    id: str
    name: str = ""
    base: Base
    tune: Tune = Tune()
    customisation: Customisation = Customisation()
    damage: DamageModel = DamageModel()
