"""What a vehicle can do once its tune and build are applied, and the rating that sums it up.

The step is set up from these figures, so they use only arithmetic that rounds alike everywhere.
"""

from itertools import pairwise

import attrs

from racereferee.domain.setup.parts import Aspiration, Drivetrain
from racereferee.domain.setup.vehicle import STOCK_STAT, Base, Compound, Vehicle

GRAVITY_MPS2 = 9.81
HALF_AIR_DENSITY = 0.6125
ROLLING_RESISTANCE = 0.012
RPM_PER_RAD_PER_S = 9.549296585513721
KMH_PER_MPS = 3.6
HOVERING = (Drivetrain.HOVER, Drivetrain.HOVER_MAGNET)


@attrs.frozen
class CompoundScales:
    dry_grip: float
    wet_grip: float
    life: float


COMPOUNDS = {
    Compound.SOFT: CompoundScales(dry_grip=1.03, wet_grip=1.03, life=0.55),
    Compound.MEDIUM: CompoundScales(dry_grip=1.0, wet_grip=1.0, life=1.0),
    Compound.HARD: CompoundScales(dry_grip=0.975, wet_grip=0.96, life=1.7),
    Compound.WET: CompoundScales(dry_grip=0.96, wet_grip=1.08, life=0.6),
}


@attrs.frozen
class Envelope:
    top_speed_kmh: float
    zero_to_100_s: float | None
    """None if it cannot reach 100 km/h."""
    braking_g: float
    cornering_g: float
    """This and `braking_g` are for a dry road at 160 km/h."""
    rating: int
    """From 0 to 1000."""


def stat_scale(stat: int, swing: float) -> float:
    """Return what a build's stat multiplies by: 1 at stock, and 1 +/- `swing` at either end."""
    return 1.0 + swing * (stat - STOCK_STAT) / STOCK_STAT


def as_built(vehicle: Vehicle) -> Base:
    """Return the base with its tune and build applied, but not its compound, which can change."""
    base, tune, build = vehicle.base, vehicle.tune, vehicle.customisation
    grip = stat_scale(build.grip, 0.06)
    gearbox, tyres, body, aero = base.transmission, base.tyres, base.body, base.aero
    return attrs.evolve(
        base,
        transmission=attrs.evolve(
            gearbox,
            final_drive=gearbox.final_drive * tune.final_drive_scale,
            efficiency=gearbox.efficiency * stat_scale(build.power, 0.15),
            automatic=gearbox.automatic if tune.automatic is None else tune.automatic,
        ),
        tyres=attrs.evolve(
            tyres,
            dry_grip=tyres.dry_grip * grip,
            wet_grip=tyres.wet_grip * grip,
            dirt_grip=tyres.dirt_grip * grip,
        ),
        body=attrs.evolve(body, mass_kg=body.mass_kg + build.added_mass_kg),
        aero=attrs.evolve(
            aero,
            drag_area_m2=aero.drag_area_m2 * (1.0 + 0.4 * (tune.wing_scale - 1.0)),
            downforce_area_m2=aero.downforce_area_m2 * tune.wing_scale,
        ),
        suspension=attrs.evolve(
            base.suspension,
            frequency_hz=base.suspension.frequency_hz * (1.0 + tune.spring_scale) / 2,
        ),
        brakes=attrs.evolve(
            base.brakes,
            force_g=base.brakes.force_g * stat_scale(build.braking, 0.25),
            balance=base.brakes.balance + tune.brake_balance_shift,
        ),
    )


def redline_rpm(base: Base) -> float:
    if base.engine:
        return base.engine.redline_rpm
    return base.motor.max_rpm if base.motor else 0.0


def torque_nm(base: Base, rpm: float) -> float:
    """Return the torque at full throttle, with a supercharger's boost and without a turbo's."""
    if base.motor:
        power_w = base.motor.power_kw * 1000
        return min(base.motor.torque_nm, power_w * RPM_PER_RAD_PER_S / max(rpm, 1.0))
    if not (engine := base.engine):
        return 0.0
    curve = engine.torque_curve
    torque = curve[0].torque_nm if rpm <= curve[0].rpm else curve[-1].torque_nm
    for low, high in pairwise(curve):
        if low.rpm <= rpm < high.rpm:
            share = (rpm - low.rpm) / (high.rpm - low.rpm)
            torque = low.torque_nm + (high.torque_nm - low.torque_nm) * share
    if engine.aspiration is Aspiration.SUPERCHARGED:
        torque *= 1.0 + engine.boost * rpm / engine.redline_rpm
    return torque


def turbo_boost(base: Base) -> float:
    return base.engine.boost if base.engine and base.engine.aspiration is Aspiration.TURBO else 0.0


def gearing_per_m(base: Base) -> list[float]:
    """Return the engine's radians per metre in each gear, which is also N of drive per Nm."""
    gearbox = base.transmission
    return [ratio * gearbox.final_drive / base.tyres.radius_m for ratio in gearbox.gear_ratios]


def drive_n(base: Base, speed_mps: float) -> float:
    """Return the most force that any gear gives at this speed, ignoring traction."""
    best_n = 0.0
    launch_rpm = base.engine.peak_torque_rpm if base.engine else 0.0
    for gear, gearing in enumerate(gearing_per_m(base)):
        rpm = max(speed_mps * gearing * RPM_PER_RAD_PER_S, 0.0 if gear else launch_rpm)
        if rpm <= redline_rpm(base):
            best_n = max(best_n, torque_nm(base, rpm) * gearing)
    return best_n * (1.0 + turbo_boost(base)) * base.transmission.efficiency


def load_n(base: Base, speed_mps: float) -> float:
    downforce_n = HALF_AIR_DENSITY * base.aero.downforce_area_m2 * speed_mps * speed_mps
    return base.body.mass_kg * GRAVITY_MPS2 + downforce_n


def resistance_n(base: Base, speed_mps: float) -> float:
    drag_n = HALF_AIR_DENSITY * base.aero.drag_area_m2 * speed_mps * speed_mps
    return drag_n + ROLLING_RESISTANCE * load_n(base, speed_mps)


def top_speed_mps(vehicle: Vehicle) -> float:
    """Return the top speed on a level road, less what the build loses for its added mass."""
    build = vehicle.customisation
    unladen = attrs.evolve(vehicle, customisation=attrs.evolve(build, added_mass_kg=0.0))
    base = as_built(unladen)
    reached_mps, beyond_mps = 0.0, 250.0
    for _ in range(24):
        middle_mps = (reached_mps + beyond_mps) / 2
        if drive_n(base, middle_mps) > resistance_n(base, middle_mps):
            reached_mps = middle_mps
        else:
            beyond_mps = middle_mps
    loss_kmh = build.speed_loss_kmh_per_100_kg * build.added_mass_kg / 100
    return max(reached_mps - loss_kmh / KMH_PER_MPS, 0.0)


def envelope(vehicle: Vehicle) -> Envelope:
    base = as_built(vehicle)
    grip = base.tyres.dry_grip * COMPOUNDS[vehicle.tune.compound].dry_grip
    cornering_g = grip * load_n(base, 160 / KMH_PER_MPS) / (base.body.mass_kg * GRAVITY_MPS2)
    braking_g = min(cornering_g, base.brakes.force_g)
    top_speed_kmh = top_speed_mps(vehicle) * KMH_PER_MPS
    sprint_s = _zero_to_100_s(base, grip) if top_speed_kmh > 100 else None
    marks = (top_speed_kmh / 450, 1.8 / sprint_s if sprint_s else 0, braking_g / 4, cornering_g / 4)
    return Envelope(
        top_speed_kmh=round(top_speed_kmh, 1),
        zero_to_100_s=sprint_s and round(sprint_s, 2),
        braking_g=round(braking_g, 2),
        cornering_g=round(cornering_g, 2),
        rating=round(250 * sum(min(mark, 1.0) for mark in marks)),
    )


def _zero_to_100_s(base: Base, grip: float) -> float | None:
    driven_share = {
        Drivetrain.FWD: base.body.front_weight - 0.08,
        Drivetrain.RWD: 1.15 - base.body.front_weight,
        Drivetrain.BIKE_CHAIN: 1.2 - base.body.front_weight,
    }.get(base.transmission.drivetrain, 1.0)
    elapsed_s = 0.0
    for speed_kmh in range(100):
        speed_mps = (speed_kmh + 0.5) / KMH_PER_MPS
        force_n = drive_n(base, speed_mps)
        if base.transmission.drivetrain not in HOVERING:
            force_n = min(force_n, grip * driven_share * load_n(base, speed_mps))
        force_n -= resistance_n(base, speed_mps)
        if force_n <= 0:
            return None
        elapsed_s += base.body.mass_kg / KMH_PER_MPS / force_n
    return elapsed_s
