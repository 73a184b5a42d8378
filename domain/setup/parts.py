"""The parts of a vehicle's base. The defaults are those of the `gt` car."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

import attrs

from racereferee.domain.validation import Fault, counted, within

MAX_GEARS = 10


class Aspiration(StrEnum):
    NATURAL = "natural"
    TURBO = "turbo"
    SUPERCHARGED = "supercharged"


class Drivetrain(StrEnum):
    FWD = "FWD"
    RWD = "RWD"
    AWD = "AWD"
    FOUR_BY_FOUR = "4x4"
    BIKE_CHAIN = "bike-chain"
    HOVER = "hover"
    HOVER_MAGNET = "hover-magnet"


class Recharge(StrEnum):
    VICTORY = "victory"
    PICKUP = "pickup"
    CHARGE_BAR = "charge-bar"


@attrs.frozen
class TorquePoint:
    rpm: float = within(0, 30_000)
    torque_nm: float = within(0, 10_000)


@attrs.frozen(kw_only=True)
class Engine:
    idle_rpm: float = within(300, 8000)
    peak_torque_rpm: float = within(500, 30_000)
    """The clutch also holds the engine at this speed during a launch."""
    redline_rpm: float = within(1500, 30_000)
    torque_curve: tuple[TorquePoint, ...] = counted(2, 32)
    aspiration: Aspiration = Aspiration.NATURAL
    boost: float = within(0, 1.5, 0.0)
    """Share of torque that a turbo or supercharger adds."""
    spool_s: float = within(0.05, 5, 0.5)

    def conflicts(self) -> Iterator[Fault]:
        if not self.idle_rpm < self.peak_torque_rpm < self.redline_rpm:
            yield Fault("peak_torque_rpm", "must lie between idle_rpm and redline_rpm")
        if not all(low.rpm < high.rpm for low, high in pairwise(self.torque_curve)):
            yield Fault("torque_curve", "must be in order of rising rpm")
        if self.aspiration is Aspiration.NATURAL and self.boost:
            yield Fault("boost", "needs a turbo or a supercharger")


@attrs.frozen(kw_only=True)
class Motor:
    torque_nm: float = within(10, 10_000)
    power_kw: float = within(5, 3000)
    max_rpm: float = within(1500, 30_000)
    regeneration: float = within(0, 1, 0.3)
    """Share of the motor's torque that slows the car, and charges it, off the throttle."""
    battery_kwh: float = within(0.1, 1000, 80.0)


@attrs.frozen(kw_only=True)
class Transmission:
    drivetrain: Drivetrain = Drivetrain.RWD
    gear_ratios: tuple[float, ...] = within(0.2, 20, (3.0, 2.2, 1.72, 1.4, 1.17, 0.95))
    final_drive: float = within(0.5, 20, 3.6)
    efficiency: float = within(0.5, 1, 0.9)
    shift_ms: float = within(0, 1500, 80.0)
    perfect_shift_ms: float = within(0, 500, 45.0)
    """A manual shift this soon after the shift light loses no drive."""
    clutch_kick: float = within(1, 2, 1.3)
    automatic: bool = True

    def conflicts(self) -> Iterator[Fault]:
        if not 1 <= len(self.gear_ratios) <= MAX_GEARS:
            yield Fault("gear_ratios", f"needs from 1 to {MAX_GEARS} gears")
        if not all(low > high for low, high in pairwise(self.gear_ratios)):
            yield Fault("gear_ratios", "each gear must have a smaller ratio than the one before")


@attrs.frozen(kw_only=True)
class Tyres:
    dry_grip: float = within(0.3, 4, 1.5)
    wet_grip: float = within(0.2, 4, 1.14)
    dirt_grip: float = within(0.1, 4, 0.65)
    lateral_stiffness: float = within(2, 60, 16.0)
    """Share of full grip gained per radian of slip, near zero slip."""
    peak_slip_deg: float = within(3, 25, 7.0)
    radius_m: float = within(0.15, 1, 0.34)
    best_heat_c: float = within(30, 150, 85.0)
    heating: float = within(0, 5, 1.0)
    life_km: float = within(1, 10_000, 150.0)
    """Distance at racing pace that wears them out."""

    def conflicts(self) -> Iterator[Fault]:
        if self.wet_grip > self.dry_grip:
            yield Fault("wet_grip", "cannot be more than dry_grip")


@attrs.frozen(kw_only=True)
class Body:
    mass_kg: float = within(100, 12_000, 1300.0)
    length_m: float = within(1.5, 7.5, 4.6)
    width_m: float = within(0.6, 3, 2.0)
    wheelbase_m: float = within(1, 6, 2.7)
    front_weight: float = within(0.3, 0.7, 0.47)
    centre_height_m: float = within(0, 1.5, 0.35)
    steering_lock_deg: float = within(10, 65, 30.0)
    max_lean_deg: float = within(20, 58, 58.0)
    """Applies to bikes alone."""

    def conflicts(self) -> Iterator[Fault]:
        if self.wheelbase_m > self.length_m:
            yield Fault("wheelbase_m", "cannot be more than length_m")


@attrs.frozen(kw_only=True)
class Draft:
    """The slipstream that this vehicle gets behind another."""

    start_m: float = within(5, 80, 42.0)
    peak_m: float = within(0, 40, 7.5)
    max_reduction: float = within(0, 0.6, 0.24)
    curve: float = within(-1, 1, 0.0)
    """0 builds evenly from start to peak; above 0 it builds early, below 0 late."""

    def conflicts(self) -> Iterator[Fault]:
        if not self.peak_m + 1 <= self.start_m:
            yield Fault("peak_m", "must be at least 1 m less than start_m")


@attrs.frozen(kw_only=True)
class Aero:
    drag_area_m2: float = within(0.1, 8, 1.05)
    downforce_area_m2: float = within(0, 8, 2.4)
    draft: Draft = Draft()


@attrs.frozen(kw_only=True)
class Suspension:
    frequency_hz: float = within(0.5, 4, 2.6)
    damping_ratio: float = within(0.1, 1, 0.7)
    travel_m: float = within(0.02, 1.5, 0.08)
    hover_height_m: float = within(0.3, 3, 1.8)
    """Applies to hovering craft alone."""
    magnet_mps2: float = within(0, 20, 4.0)
    """The pull to the centre line at the track's edge. Applies to a hover magnet alone."""


@attrs.frozen(kw_only=True)
class Brakes:
    force_g: float = within(0.3, 8, 2.4)
    """The deceleration that a full pedal asks of the tyres."""
    balance: float = within(0.3, 0.9, 0.64)
    """The front axle's share."""
    fade_from_c: float = within(100, 1200, 650.0)
    fade_loss: float = within(0, 0.8, 0.35)
    """Share of braking lost 250 degrees past `fade_from_c`."""


@attrs.frozen(kw_only=True)
class Nitrous:
    capacity_s: float = within(0.5, 60, 6.0)
    burst_s: float = within(0.2, 20, 2.0)
    multiplier: float = within(1, 3, 1.4)
    charge: float = within(0, 1, 1.0)
    """How full the bottle is at the start."""
    recharge: Recharge = Recharge.CHARGE_BAR
