"""The most that the step lets a car do, per kilogram.

Importing the step is slow, so its bounds are restated here. A test holds them equal.
"""

import math
from typing import TypeVar

import attrs
import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.setup import envelope
from racereferee.domain.setup.envelope import GRAVITY_MPS2, ROLLING_RESISTANCE, RPM_PER_RAD_PER_S
from racereferee.domain.setup.games import PowerUp
from racereferee.domain.setup.parts import Drivetrain, Tyres
from racereferee.domain.setup.race_setup import RaceSetup
from racereferee.domain.setup.ruleset import Sky, Weather
from racereferee.domain.setup.track import Track
from racereferee.domain.setup.vehicle import Base, Compound
from racereferee.physics.road import Column, road_for
from racereferee.physics.v1.setup.profiles import PROFILE_TRAITS

MAX_SPEED_MPS = 200.0
MAX_YAW_RATE_RPS = 8.0
MAX_DRIVEN_YAW_RATE_RPS = 3.5
MOST_TRANSFER = 0.25
MOST_SCRUB_MPS2 = 1.5
MOST_SUPPORT_MPS2 = 2.0 * GRAVITY_MPS2
BOOST_DRIVE_SCALE = 1.8
LONGEST_KICK_FRAMES = 18.0
TORQUE_STEPS = 64

Speed = TypeVar("Speed", float, Column)

_FRAME_SLACK = 1.01
"""A margin, because the step moves in frames and the floor assumes continuous time."""


@attrs.frozen(kw_only=True)
class Limits:
    grip_mps2: float
    """The most acceleration in any direction at rest, from tyres, magnets and thrust."""
    grip_per_m: float
    """What downforce adds to that, times speed squared."""
    least_drag_per_m: float
    most_drag_per_m: float
    scrub_mps2: float
    """Slowing that needs neither tyres nor air."""
    power_w_per_kg: float
    stored_j_per_kg: float
    """Energy that the speed does not show: that of a spin, and of a clutch kick held ready."""
    pushed_j_per_kg: float
    """What all of a lap's speed bands and slopes can add."""
    top_mps: float
    """The highest speed that the car can reach by any means."""
    reach_m: float
    """From the car's centre to a corner."""

    def turning_mps2(self, speed_mps: Speed) -> Speed:
        return self.grip_mps2 + self.grip_per_m * speed_mps * speed_mps

    def curvature_at_per_m(self, speed_mps: float) -> float:
        return self.turning_mps2(speed_mps) / (speed_mps * speed_mps)

    def speed_at_mps(self, curvature_per_m: Column) -> Column:
        return np.sqrt(self.grip_mps2 / (curvature_per_m - self.grip_per_m))

    def slowing_mps2(self, speed_mps: Speed) -> Speed:
        drag_mps2 = self.most_drag_per_m * speed_mps * speed_mps
        return self.turning_mps2(speed_mps) + drag_mps2 + self.scrub_mps2

    def powering_mps2(self, speed_mps: Speed) -> Speed:
        """Return the energy gained per metre from the drive. It is below 0 past top speed."""
        return self.power_w_per_kg / speed_mps - self.least_drag_per_m * speed_mps * speed_mps


def limits_of(setup: RaceSetup, index: int) -> Limits:
    vehicle, track, rules = setup.entries[index].vehicle, setup.track, setup.ruleset
    base, games = envelope.as_built(vehicle), rules.games
    body, aero, drivetrain = base.body, base.aero, base.transmission.drivetrain
    has_rivals = len(setup.entries) > 1
    in_company = rules.contact and (has_rivals or bool(games.pursuit or games.traffic))

    grip = max(
        base.tyres.dirt_grip if track.surfaces else 0.0,
        *(
            best_paved_grip(base.tyres, vehicle.tune.compound, weather)
            for weather in (rules.weather, *rules.weather_changes)
        ),
    )
    on_rear = min(1.0 - body.front_weight + MOST_TRANSFER, 1.0)
    rear_bonus = (PROFILE_TRAITS[rules.profile or base.profile].rear_grip - 1.0) * on_rear
    per_load = _FRAME_SLACK * (grip * (1.0 + rear_bonus) + ROLLING_RESISTANCE)
    support_mps2 = MOST_SUPPORT_MPS2 if track.ramps or track.surfaces else GRAVITY_MPS2

    kick = base.transmission.clutch_kick if base.engine else 1.0
    boosted = bool(games.combat and PowerUp.BOOST in games.combat.power_ups)
    power_w_per_kg, drive_mps2 = _most_drive(base, BOOST_DRIVE_SCALE if boosted else 1.0, kick)
    thrust_mps2 = drive_mps2 if drivetrain in envelope.HOVERING else 0.0
    magnet_mps2 = base.suspension.magnet_mps2 if drivetrain is Drivetrain.HOVER_MAGNET else 0.0

    drag_per_m = envelope.HALF_AIR_DENSITY * aero.drag_area_m2 / body.mass_kg
    least_drag_per_m = drag_per_m * (1.0 - aero.draft.max_reduction * in_company) / _FRAME_SLACK
    can_be_thrown = in_company or track.speed_bands or track.ramps
    spin_rps = MAX_YAW_RATE_RPS if can_be_thrown or track.surfaces else MAX_DRIVEN_YAW_RATE_RPS
    spin_m2 = body.wheelbase_m**2 * body.front_weight * (1.0 - body.front_weight)
    kick_s = (kick - 1.0) * LONGEST_KICK_FRAMES / FRAMES_PER_SECOND
    stored_j_per_kg = 0.5 * spin_m2 * spin_rps**2 + kick_s * power_w_per_kg
    own_top_mps = math.sqrt((power_w_per_kg / least_drag_per_m) ** (2 / 3) + 2 * stored_j_per_kg)
    # A weapon's hit takes speed away at once, and leaves the lap clean.
    can_be_shot = games.combat and has_rivals
    return Limits(
        grip_mps2=per_load * support_mps2 + magnet_mps2 + thrust_mps2,
        grip_per_m=per_load * envelope.HALF_AIR_DENSITY * aero.downforce_area_m2 / body.mass_kg,
        least_drag_per_m=least_drag_per_m,
        most_drag_per_m=drag_per_m * (1.0 + max(tier.deformation for tier in vehicle.damage.tiers)),
        scrub_mps2=MAX_SPEED_MPS * FRAMES_PER_SECOND if can_be_shot else MOST_SCRUB_MPS2,
        power_w_per_kg=power_w_per_kg,
        stored_j_per_kg=stored_j_per_kg,
        pushed_j_per_kg=_pushed_j_per_kg(track),
        top_mps=MAX_SPEED_MPS if can_be_thrown else min(own_top_mps, MAX_SPEED_MPS),
        reach_m=math.hypot(body.length_m, body.width_m) / 2,
    )


def best_paved_grip(tyres: Tyres, compound: Compound, weather: Weather) -> float:
    """Return the better grip of the chosen slicks and wets, since a stop can swap them."""
    slicks = Compound.MEDIUM if compound is Compound.WET else compound
    grips = []
    for scales in (envelope.COMPOUNDS[slicks], envelope.COMPOUNDS[Compound.WET]):
        dry = tyres.dry_grip * scales.dry_grip
        lost_when_wet = max(1.0 - tyres.wet_grip * scales.wet_grip / dry, 0.0)
        in_rain = lost_when_wet * max(weather.wetness, 0.6 + 0.4 * weather.intensity)
        lost = {
            Sky.RAIN: min(max(in_rain, 0.15), 0.25),
            Sky.SNOW: 0.3 + 0.1 * weather.intensity,
            Sky.ICE: 0.4 + 0.1 * weather.intensity,
        }.get(weather.sky, lost_when_wet * weather.wetness)
        grips.append(dry * (1.0 - lost))
    return max(grips)


def _pushed_j_per_kg(track: Track) -> float:
    """Return the most energy that a lap's speed bands and ramps can add.

    On the outside of a bend a patch is longer than on the centre line, by at most `stretch`.
    """
    road = road_for(track)
    walls_m = np.maximum(road.left_wall_m, road.right_wall_m)
    stretch = 1.0 + float(np.abs(road.curvature_per_m * walls_m).max())
    bands = sum(band.acceleration_mps2 * (band.to_m - band.from_m) for band in track.speed_bands)
    return stretch * (bands + sum(GRAVITY_MPS2 * ramp.height_m for ramp in track.ramps))


def _most_drive(base: Base, boost: float, kick: float) -> tuple[float, float]:
    """Return the peak power and peak force per kilogram, with every boost always on."""
    tabled_rpm = np.linspace(0.0, envelope.redline_rpm(base), TORQUE_STEPS + 1)
    tabled_nm = [envelope.torque_nm(base, rpm) for rpm in tabled_rpm.tolist()]
    rpm = np.linspace(0.0, tabled_rpm[-1], 16 * TORQUE_STEPS + 1)
    torque_nm = np.interp(rpm, tabled_rpm, tabled_nm)
    torque_nm = np.maximum(torque_nm[:-1], torque_nm[1:])
    scale = boost * base.transmission.efficiency * (1.0 + envelope.turbo_boost(base))
    scale *= (base.nitrous.multiplier if base.nitrous else 1.0) / base.body.mass_kg
    drive_mps2 = torque_nm * max(envelope.gearing_per_m(base)) * scale * kick
    # A frame's drive also does work on the speed that it adds in that frame.
    within_frame = 0.5 * drive_mps2 * drive_mps2 / FRAMES_PER_SECOND
    power_w_per_kg = torque_nm * rpm[1:] / RPM_PER_RAD_PER_S * scale + within_frame
    return float(power_w_per_kg.max()), float(drive_mps2.max())
