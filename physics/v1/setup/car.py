"""Works out one car's fixed figures and tables from its entry and the ruleset."""

import math

import attrs

from racereferee.domain.setup import envelope
from racereferee.domain.setup.handling import SIMULATION_DIAL
from racereferee.domain.setup.parts import Drivetrain
from racereferee.domain.setup.race_setup import Entry, Specialist
from racereferee.domain.setup.ruleset import Ruleset
from racereferee.domain.setup.vehicle import Base, Compound, Vehicle
from racereferee.physics.v1.kernels.maths import FRAME_MS, FRAME_S, lerp, tan_degrees
from racereferee.physics.v1.kernels.nitrous import Refill
from racereferee.physics.v1.kernels.pit import TYRE_WARMER_SHORTFALL_C
from racereferee.physics.v1.kernels.powertrain import TORQUE_STEPS
from racereferee.physics.v1.kernels.tyres import AMBIENT_C
from racereferee.physics.v1.setup.profiles import PROFILE_TRAITS

Fields = dict[str, float]
_UNLIMITED = 1000.0
_ENGINE_BRAKING = 0.08
_SHIFT_LIGHT_SHARE = 0.97
_FRONT_DRIVE = {Drivetrain.FWD: 1.0, Drivetrain.AWD: 0.35}


def car_fields(entry: Entry, ruleset: Ruleset) -> Fields:
    """Return the car's spec, and the part of its first state that does not depend on the grid."""
    vehicle, base = entry.vehicle, envelope.as_built(entry.vehicle)
    return {
        **_body(base),
        **_suspension(base),
        **_powertrain(base),
        **_nitrous(base),
        **_tyres_and_brakes(base),
        **driver_fields(entry, ruleset),
        **({"automatic": 0} if (launch := ruleset.games.launch) and launch.manual_gearbox else {}),
        "governor_mps": (
            envelope.top_speed_mps(vehicle) if vehicle.customisation.added_mass_kg else _UNLIMITED
        ),
        "toughness": vehicle.damage.toughness
        * envelope.stat_scale(vehicle.customisation.armour, 0.5)
        / ruleset.games.damage_scale,
        "cosmetic_damage": vehicle.damage.cosmetic_only or ruleset.cosmetic_damage,
        "wet_tyres": vehicle.tune.compound is Compound.WET,
    }


def car_tables(vehicle: Vehicle, ruleset: Ruleset) -> dict[str, list[float]]:
    """Return a car's lookup tables, each under the field of the car that points to it."""
    base = envelope.as_built(vehicle)
    step_rpm = envelope.redline_rpm(base) / TORQUE_STEPS
    chosen = vehicle.tune.compound
    slicks = Compound.MEDIUM if chosen is Compound.WET else chosen
    wear_percent_per_m = ruleset.tyre_wear_scale * 100 / (base.tyres.life_km * 1000)
    return {
        "gearing_at": envelope.gearing_per_m(base),
        "torque_at": [envelope.torque_nm(base, at * step_rpm) for at in range(TORQUE_STEPS + 2)],
        "tiers_at": [
            value
            for tier in vehicle.damage.tiers
            for value in (*attrs.astuple(tier)[:-1], tier.repair_cost_s * 1000)
        ],
        "tyre_sets_at": [
            value
            for scales in (envelope.COMPOUNDS[slicks], envelope.COMPOUNDS[Compound.WET])
            for value in (
                base.tyres.dry_grip * scales.dry_grip,
                min(base.tyres.wet_grip * scales.wet_grip, base.tyres.dry_grip * scales.dry_grip),
                wear_percent_per_m / scales.life,
            )
        ],
    }


def _body(base: Base) -> Fields:
    body, aero = base.body, base.aero
    rear_arm_m = body.wheelbase_m * body.front_weight
    front_arm_m = body.wheelbase_m - rear_arm_m
    leans = base.transmission.drivetrain is Drivetrain.BIKE_CHAIN
    return {
        "mass_kg": body.mass_kg,
        "per_mass": 1.0 / body.mass_kg,
        # With this inertia a sideways force at one axle leaves the other unmoved.
        "per_inertia": 1.0 / (body.mass_kg * front_arm_m * rear_arm_m),
        "half_length_m": body.length_m / 2,
        "half_width_m": body.width_m / 2,
        "radius_m": math.sqrt(body.length_m * body.length_m + body.width_m * body.width_m) / 2,
        "wheelbase_m": body.wheelbase_m,
        "front_weight": body.front_weight,
        "front_arm_m": front_arm_m,
        "rear_arm_m": rear_arm_m,
        "transfer_kg": body.mass_kg * body.centre_height_m / body.wheelbase_m,
        "lock": tan_degrees(body.steering_lock_deg),
        "max_lean": tan_degrees(body.max_lean_deg) if leans else _UNLIMITED,
        "lean_slack": 0.7 if leans else _UNLIMITED,
        "lean_rate": FRAME_S / 0.2 if leans else 0.0,
        "drag_kg_per_m": envelope.HALF_AIR_DENSITY * aero.drag_area_m2,
        "downforce_kg_per_m": envelope.HALF_AIR_DENSITY * aero.downforce_area_m2,
        "draft_start_m": aero.draft.start_m,
        "draft_peak_m": aero.draft.peak_m,
        "draft_reduction": aero.draft.max_reduction,
        "draft_curve": aero.draft.curve,
    }


def _suspension(base: Base) -> Fields:
    springs, drivetrain = base.suspension, base.transmission.drivetrain
    rate_per_s = 2 * math.pi * springs.frequency_hz
    hovers = drivetrain in envelope.HOVERING
    ride_height_m = springs.hover_height_m if hovers else 0.0
    return {
        "spring_per_s2": rate_per_s * rate_per_s,
        "damper_per_s": 2 * springs.damping_ratio * rate_per_s,
        "droop_m": max(envelope.GRAVITY_MPS2 / (rate_per_s * rate_per_s), springs.travel_m / 2),
        "travel_m": springs.travel_m,
        "pitch_rate": rate_per_s * FRAME_S / 2,
        "hovers": hovers,
        "ride_height_m": ride_height_m,
        "height_m": ride_height_m,
        "magnet_mps2": springs.magnet_mps2 if drivetrain is Drivetrain.HOVER_MAGNET else 0.0,
    }


def _powertrain(base: Base) -> Fields:
    gearbox, engine, motor = base.transmission, base.engine, base.motor
    redline_rpm = envelope.redline_rpm(base)
    battery_kwh = motor.battery_kwh if motor else 0.0
    return {
        "gear": 1.0,
        "top_gear": len(gearbox.gear_ratios),
        "automatic": gearbox.automatic,
        "rpm": engine.idle_rpm if engine else 0.0,
        "idle_rpm": engine.idle_rpm if engine else 0.0,
        "launch_rpm": engine.peak_torque_rpm if engine else 0.0,
        "shift_rpm": _SHIFT_LIGHT_SHARE * redline_rpm,
        "redline_rpm": redline_rpm,
        "shift_time_frames": math.floor(gearbox.shift_ms / FRAME_MS + 0.5),
        "perfect_shift_ms": gearbox.perfect_shift_ms,
        "clutch_kick": gearbox.clutch_kick if engine else 1.0,
        "turbo_boost": envelope.turbo_boost(base),
        "spool_rate": FRAME_S / engine.spool_s if engine else 0.0,
        "efficiency": gearbox.efficiency,
        "overrun": motor.regeneration if motor else _ENGINE_BRAKING,
        "battery_capacity_kwh": battery_kwh,
        "battery_kwh": battery_kwh,
        "front_drive": _FRONT_DRIVE.get(gearbox.drivetrain, 0.0),
        "locked_drive": gearbox.drivetrain is Drivetrain.FOUR_BY_FOUR,
    }


def _nitrous(base: Base) -> Fields:
    if not (bottle := base.nitrous):
        return {}
    return {
        "nitrous_capacity_s": bottle.capacity_s,
        "nitrous_s": bottle.capacity_s * bottle.charge,
        "nitrous_burst_s": bottle.burst_s,
        "nitrous_multiplier": bottle.multiplier,
        "recharge": Refill[bottle.recharge.name],
    }


def _tyres_and_brakes(base: Base) -> Fields:
    tyres, brakes = base.tyres, base.brakes
    peak_slip = tan_degrees(tyres.peak_slip_deg)
    return {
        "dirt_grip": tyres.dirt_grip,
        "peak_slip": peak_slip,
        "stiffness": tyres.lateral_stiffness * peak_slip,
        "best_heat_c": tyres.best_heat_c,
        "tyre_heat_c": tyres.best_heat_c - TYRE_WARMER_SHORTFALL_C,
        "heating": tyres.heating,
        "brake_n": brakes.force_g * envelope.GRAVITY_MPS2 * base.body.mass_kg,
        "brake_balance": brakes.balance,
        "brake_heat_c": AMBIENT_C,
        "fade_from_c": brakes.fade_from_c,
        "fade_loss": brakes.fade_loss,
    }


def driver_fields(entry: Entry, ruleset: Ruleset) -> Fields:
    """Return the handling and the pit crew, which hold all that is not fixed by the vehicle."""
    traits = PROFILE_TRAITS[ruleset.profile or entry.vehicle.base.profile]
    cuts = {
        Specialist.MECHANIC: ruleset.pit.mechanic_cut,
        Specialist.OTHER: ruleset.pit.specialist_cut,
    }
    assists, trim = entry.assists_under(ruleset), ruleset.corner_traction
    dial = entry.dial_under(ruleset) / SIMULATION_DIAL
    forgiveness = 1.0 - dial
    return {
        "pit_time_scale": 1.0 - cuts.get(entry.specialist, 0.0),
        "realism": dial * traits.realism,
        "response": lerp(19.0, 17.0, dial) * traits.response,
        "eagerness": 2.0 * forgiveness,
        "damping": lerp(140.0, 160.0, dial) * traits.damping,
        "rear_grip": traits.rear_grip,
        "slide_limit": traits.slide_limit,
        "slide_loss": dial * traits.slide_loss,
        "steering_scale": entry.vehicle.tune.steering_scale,
        "abs": max(assists.abs, 0.9 * forgiveness),
        "traction_control": max(assists.traction_control, 0.9 * forgiveness),
        "counter_steer": max(assists.auto_counter_steer, 0.5 * forgiveness),
        "stability_control": assists.stability_control,
        "steering_assist": assists.steering_assist,
        "auto_brake": assists.auto_brake,
        "brake_assist": assists.brake_assist,
        "anti_spin": assists.anti_spin,
        "trim_from_forward_mps": trim.from_forward_mps,
        "trim_full_forward_mps": trim.from_forward_mps + trim.forward_fade_mps,
        "trim_from_sideways_mps": trim.from_sideways_mps,
        "trim_full_sideways_mps": (
            trim.from_sideways_mps + trim.sideways_fade_mps * lerp(1.0, 0.75, dial)
        ),
        "trim_keeps": lerp(trim.arcade_keeps, trim.simulation_keeps, dial),
    }
