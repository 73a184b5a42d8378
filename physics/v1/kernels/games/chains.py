"""Chains of drifts and jumps. A chain scores when its time runs out, and is lost in a contact."""

import math

from racereferee.domain.observations import Feat
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.games.feats import feat
from racereferee.physics.v1.kernels.maths import FRAME_S, TINY, least, most, sign
from racereferee.physics.v1.kernels.world import Race

_SPUN_DEG = 100.0
_SHORTEST_JUMP_FRAMES = 24.0
_SHORTEST_DRIFT_FRAMES = 20.0
_STRAIGHT_LANDING_DEG = 60.0
_MOST_CHAIN_POINTS = 10_000_000.0


@kernel
def slip_deg(car: Car) -> float:
    """Return the angle from heading to travel, 0 to 180 degrees, to within 0.04 degrees."""
    ahead, aside = abs(car.forward_mps), abs(car.leftward_mps)
    ratio = least(ahead, aside) / most(most(ahead, aside), TINY)
    square = ratio * ratio
    radians = ratio * (105.0 + 55.0 * square) / (105.0 + square * (90.0 + 9.0 * square))
    degrees = radians * (180.0 / math.pi)
    degrees = 90.0 - degrees if aside > ahead else degrees
    return 180.0 - degrees if car.forward_mps < 0.0 else degrees


@kernel
def chain_value(race: Race, car: Car) -> float:
    return car.chain_points * least(most(car.chain_links, 1.0), race.most_links)


@subroutine
def end_chain(race: Race, car: Car, banked: bool) -> None:
    if car.chain_points >= 1.0:
        kind = Feat.STUNT_COMBO if race.scores_stunts else Feat.DRIFT_CHAIN
        feat(race, car, kind if banked else Feat.CHAIN_LOST, chain_value(race, car))
    car.chain_points = car.chain_links = car.chain_frames = 0.0
    car.trick_frames = car.trick_turn_rad = 0.0


@subroutine
def run_chain(race: Race, car: Car) -> None:
    if car.knocked or car.hold_frames or car.beyond_limits:
        end_chain(race, car, False)
    elif _jump(race, car) if race.scores_stunts else _drift(race, car):
        car.chain_frames = race.link_frames
        car.chain_points = least(car.chain_points, _MOST_CHAIN_POINTS)
    elif car.chain_frames:
        car.chain_frames -= 1.0
        if not car.chain_frames:
            end_chain(race, car, True)


@kernel
def _drift(race: Race, car: Car) -> bool:
    """Score a drift, and return whether there is one. A new drift or side adds a link."""
    angle_deg, side = slip_deg(car), sign(car.leftward_mps)
    fast = car.speed_mps >= race.drift_from_mps
    if fast and angle_deg > _SPUN_DEG:
        end_chain(race, car, False)
    if not (fast and race.drift_from_deg <= angle_deg <= _SPUN_DEG and car.grounded):
        car.trick_frames = 0.0
        return False
    car.trick_frames = car.trick_frames + 1.0 if side == car.trick_turn_rad else 1.0
    car.trick_turn_rad = side
    if car.trick_frames == _SHORTEST_DRIFT_FRAMES:
        car.chain_links += 1.0
    car.chain_points += angle_deg * car.speed_mps * FRAME_S
    return True


@kernel
def _jump(race: Race, car: Car) -> bool:
    """Return whether the car is in the air or has just landed. Only a straight landing scores."""
    if not car.grounded:
        car.trick_frames += 1.0
        car.trick_turn_rad += car.yaw_rate_rps * FRAME_S
        return True
    air_frames, turn_rad = car.trick_frames, abs(car.trick_turn_rad)
    car.trick_frames = car.trick_turn_rad = 0.0
    if air_frames < _SHORTEST_JUMP_FRAMES:
        return False
    half_turns = float(math.floor(turn_rad / math.pi + 0.25))
    car.chain_points += air_frames * FRAME_S * race.points_per_air_s
    car.chain_points += half_turns * race.points_per_half_turn
    car.chain_links += 1.0
    if _STRAIGHT_LANDING_DEG < slip_deg(car) < 180.0 - _STRAIGHT_LANDING_DEG:
        end_chain(race, car, False)
        return False
    return True
