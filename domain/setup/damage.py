"""A vehicle's damage model: five tiers, and what each does to the car."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

import attrs

from racereferee.domain.validation import Fault, within


class Tier(IntEnum):
    CLEAN = 0
    SCUFFED = 1
    DAMAGED = 2
    WRECKED = 3
    TOTALED = 4


@attrs.frozen(kw_only=True)
class TierEffects:
    """The effects of one tier of damage. Each chance is drawn once, on reaching the tier."""

    from_points: float = within(0, 1000)
    steering_pull: float = within(0, 0.5, 0.0)
    power_loss: float = within(0, 2, 0.0)
    brake_failure_chance: float = within(0, 1, 0.0)
    gearbox_seizure_chance: float = within(0, 1, 0.0)
    lost_part_chance: float = within(0, 1, 0.0)
    deformation: float = within(0, 1, 0.0)
    """Bent bodywork, as the share of drag that it adds."""
    repair_cost_s: float = within(0, 600, 0.0)
    """Time that the repair adds to a pit stop."""


@attrs.frozen(kw_only=True)
class DamageModel:
    cosmetic_only: bool = False
    """Whether damage only shows and never changes the driving, as a licence may demand."""
    toughness: float = within(0.1, 20, 1.0)
    """Divides the damage points of every impact."""
    clean: TierEffects = TierEffects(from_points=0.0)
    scuffed: TierEffects = TierEffects(from_points=5.0, deformation=0.01, repair_cost_s=1.0)
    damaged: TierEffects = TierEffects(
        from_points=30.0,
        steering_pull=0.02,
        power_loss=0.08,
        brake_failure_chance=0.02,
        gearbox_seizure_chance=0.01,
        lost_part_chance=0.15,
        deformation=0.06,
        repair_cost_s=6.0,
    )
    wrecked: TierEffects = TierEffects(
        from_points=65.0,
        steering_pull=0.06,
        power_loss=0.3,
        brake_failure_chance=0.15,
        gearbox_seizure_chance=0.08,
        lost_part_chance=0.6,
        deformation=0.2,
        repair_cost_s=20.0,
    )
    totaled: TierEffects = TierEffects(
        from_points=100.0,
        steering_pull=0.2,
        power_loss=1.0,
        brake_failure_chance=1.0,
        gearbox_seizure_chance=1.0,
        lost_part_chance=1.0,
        deformation=0.6,
        repair_cost_s=120.0,
    )

    @property
    def tiers(self) -> tuple[TierEffects, ...]:
        """The effects of each tier, indexed by `Tier`."""
        return (self.clean, self.scuffed, self.damaged, self.wrecked, self.totaled)

    def conflicts(self) -> Iterator[Fault]:
        for name, value in attrs.asdict(self.clean).items():
            if value != 0:
                yield Fault(f"clean.{name}", "must be 0, because a clean car has no damage")
        for (_, milder), (tier, worse) in pairwise(zip(Tier, self.tiers, strict=True)):
            if not milder.from_points < worse.from_points:
                yield Fault(f"{tier.name.lower()}.from_points", "must exceed the tier before")
