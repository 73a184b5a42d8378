"""The most that the step lets a car do, per kilogram, read from the figures that it runs on."""

import math
from itertools import pairwise
from typing import TypeVar

import attrs
import numpy as np

from racereferee.domain.envelope import GRAVITY_MPS2, ROLLING_RESISTANCE, RPM_PER_RAD_PER_S
from racereferee.domain.games import PowerUp
from racereferee.domain.setup import RaceSetup
from racereferee.domain.track import Track
from racereferee.physics.core.car import Car
from racereferee.physics.core.chassis import (
    MAX_DRIVEN_YAW_RATE_RPS,
    MAX_SPEED_MPS,
    MAX_YAW_RATE_RPS,
    MOST_SCRUB_MPS2,
    MOST_SUPPORT_MPS2,
    MOST_TRANSFER,
)
from racereferee.physics.core.games.play import BOOST_DRIVE_SCALE
from racereferee.physics.core.maths import FRAME_S
from racereferee.physics.core.powertrain import (
    LONGEST_KICK_FRAMES,
    TORQUE_STEPS,
    gearing_per_m,
    torque_nm,
)
from racereferee.physics.core.records import Memory as Column
from racereferee.physics.core.surface import paved_grip
from racereferee.physics.core.world import Race, car_at, conditions_at, race_in, tyre_set_of
from racereferee.physics.geometry import survey
from racereferee.physics.race_setup import lay_out

Speed = TypeVar("Speed", float, Column)

_FRAME_SLACK = 1.01
"""The step moves in frames, and the argument in continuous time."""


@attrs.frozen(kw_only=True)
class Limits:
    grip_mps2: float
    """The most acceleration in any direction at rest, from tyres, magnets and thrust."""
    grip_per_m: float
    """What downforce adds to that, times speed squared."""
    least_drag_per_m: float
    most_drag_per_m: float
    power_w_per_kg: float
    stored_j_per_kg: float
    """Energy that can be carried unseen: in a spin, and in a clutch kick held ready."""
    pushed_j_per_kg: float
    """What all of a lap's speed bands and slopes can add."""
    top_mps: float
    """The most speed that any history can give."""
    reach_m: float
    """From the car's centre to a corner."""

    def turning_mps2(self, speed_mps: Speed) -> Speed:
        return self.grip_mps2 + self.grip_per_m * speed_mps * speed_mps

    def curvature_at_per_m(self, speed_mps: float) -> float:
        return self.turning_mps2(speed_mps) / (speed_mps * speed_mps)

    def speed_at_mps(self, curvature_per_m: float) -> float:
        return math.sqrt(self.grip_mps2 / (curvature_per_m - self.grip_per_m))

    def slowing_mps2(self, speed_mps: Speed) -> Speed:
        drag_mps2 = self.most_drag_per_m * speed_mps * speed_mps
        return self.turning_mps2(speed_mps) + drag_mps2 + MOST_SCRUB_MPS2

    def powering_mps2(self, speed_mps: Speed) -> Speed:
        """Energy gained per metre from the drive. It is below 0 past top speed."""
        return self.power_w_per_kg / speed_mps - self.least_drag_per_m * speed_mps * speed_mps


def limits_of(setup: RaceSetup, index: int) -> Limits:
    race = race_in(lay_out(setup))
    car, track = car_at(race, index), setup.track
    in_company = bool(race.contact) and race.cars > 1
    grip = _best_grip(race, car, on_dirt=bool(track.surfaces))
    on_rear = 1.0 - car.front_weight + MOST_TRANSFER
    per_load = _FRAME_SLACK * (grip * (1.0 + (car.rear_grip - 1.0) * on_rear) + ROLLING_RESISTANCE)
    support_mps2 = MOST_SUPPORT_MPS2 if track.ramps or track.surfaces else GRAVITY_MPS2
    power_w_per_kg, drive_mps2 = _most_drive(race, car, setup)
    drag_per_m = car.drag_kg_per_m * car.per_mass
    least_drag_per_m = drag_per_m * (1.0 - car.draft_reduction * in_company) / _FRAME_SLACK
    spin_m2 = car.front_arm_m * car.rear_arm_m
    kick_s = (car.clutch_kick - 1.0) * LONGEST_KICK_FRAMES * FRAME_S
    can_be_thrown = in_company or track.speed_bands or track.ramps
    can_leave_ground = can_be_thrown or track.surfaces
    spin_rps = MAX_YAW_RATE_RPS if can_leave_ground else MAX_DRIVEN_YAW_RATE_RPS
    stored_j_per_kg = 0.5 * spin_m2 * spin_rps**2 + kick_s * power_w_per_kg
    own_top_mps = math.sqrt((power_w_per_kg / least_drag_per_m) ** (2 / 3) + 2 * stored_j_per_kg)
    deformation = max(tier.deformation for tier in setup.entries[index].vehicle.damage.tiers)
    return Limits(
        grip_mps2=per_load * support_mps2 + car.magnet_mps2 + car.hovers * drive_mps2,
        grip_per_m=per_load * car.downforce_kg_per_m * car.per_mass,
        least_drag_per_m=least_drag_per_m,
        most_drag_per_m=drag_per_m * (1.0 + deformation),
        power_w_per_kg=power_w_per_kg,
        stored_j_per_kg=stored_j_per_kg,
        pushed_j_per_kg=_pushed_j_per_kg(track),
        top_mps=MAX_SPEED_MPS if can_be_thrown else min(own_top_mps, MAX_SPEED_MPS),
        reach_m=car.radius_m,
    )


def _pushed_j_per_kg(track: Track) -> float:
    """On the outside of a bend a patch is longer than its centre line, by at most this."""
    road = survey(track)
    walls_m = np.maximum(road.left_wall_m, road.right_wall_m)
    stretch = 1.0 + float(np.abs(road.curvature_per_m * walls_m).max())
    bands = sum(band.acceleration_mps2 * (band.to_m - band.from_m) for band in track.speed_bands)
    return stretch * (bands + sum(GRAVITY_MPS2 * ramp.height_m for ramp in track.ramps))


def _best_grip(race: Race, car: Car, on_dirt: bool) -> float:
    """On either set of tyres, in any of the race's weathers."""
    grips = [car.dirt_grip] * on_dirt
    for car.wet_tyres in (0.0, 1.0):
        tyres = tyre_set_of(race, car)
        weathers = (conditions_at(race, row) for row in range(int(race.weathers)))
        grips += [paved_grip(tyres.dry_grip, tyres.wet_grip, weather) for weather in weathers]
    return max(grips)


def _most_drive(race: Race, car: Car, setup: RaceSetup) -> tuple[float, float]:
    """Peak power and peak force per kilogram, with every boost on all the time."""
    rpms = [car.redline_rpm * step / TORQUE_STEPS for step in range(TORQUE_STEPS + 1)]
    torques_nm = [torque_nm(race, car, rpm) for rpm in rpms]
    power_w = max(max(pair) * rpm for pair, rpm in zip(pairwise(torques_nm), rpms[1:], strict=True))
    combat = setup.ruleset.games.combat
    scale = (
        car.efficiency * (1.0 + car.turbo_boost) * max(car.nitrous_multiplier, 1.0) * car.per_mass
    )
    scale *= BOOST_DRIVE_SCALE if combat and PowerUp.BOOST in combat.power_ups else 1.0
    drive_mps2 = max(torques_nm) * gearing_per_m(race, car, 1.0) * scale * car.clutch_kick
    # A frame's drive also does work on the speed that it adds in that frame.
    within_frame = 0.5 * drive_mps2 * drive_mps2 * FRAME_S
    return power_w / RPM_PER_RAD_PER_S * scale + within_frame, drive_mps2
