"""Handles a totaled car: who gets the credit, and whether it respawns, fights or retires."""

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Feat, LapMark, Retirement
from racereferee.domain.setup.damage import Tier
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.damage import repair
from racereferee.physics.v1.kernels.game_fields import WreckRule
from racereferee.physics.v1.kernels.games.feats import feat, feat_against
from racereferee.physics.v1.kernels.limits import put_on_centre_line
from racereferee.physics.v1.kernels.maths import with_bit
from racereferee.physics.v1.kernels.race_control import retire
from racereferee.physics.v1.kernels.world import Race, car_at

_SAFE_FRAMES = 2.0 * FRAMES_PER_SECOND


@kernel
def is_totaled(car: Car) -> bool:
    return car.tier == Tier.TOTALED and not car.cosmetic_damage


@subroutine
def handle_wreck(race: Race, car: Car) -> None:
    if not car.wreck_frames:
        _declare_wreck(race, car)
    car.wreck_frames += 1.0
    car.hold_frames = car.ghost_frames = 2.0
    car.stalled_frames = 0.0
    waited = car.wreck_frames > race.wreck_wait_frames
    if race.wreck_rule == WreckRule.RETIRE:
        retire(race, car, Retirement.TOTALED)
    elif car.fight_result > 0.0 or (race.wreck_rule == WreckRule.RESPAWN and waited):
        _rejoin(race, car)
    elif car.fight_result < 0.0 or waited:
        retire(race, car, Retirement.FIGHT_LOST if car.fight_result else Retirement.FIGHT_TIMED_OUT)


@kernel
def _declare_wreck(race: Race, car: Car) -> None:
    feat(race, car, Feat.WRECKED, 0.0)
    attacker = car_at(race, int(car.attacker))
    if car.attacker_frames:
        feat_against(race, attacker, Feat.TAKEDOWN, race.takedown_points, car)
    car.attacker_frames = car.fight_result = car.item = car.charges = 0.0
    if race.wreck_rule == WreckRule.FIGHT:
        feat(race, car, Feat.FIGHT_BEGUN, 0.0)


@kernel
def _rejoin(race: Race, car: Car) -> None:
    repair(car)
    put_on_centre_line(race, car, 0)
    car.wreck_frames = car.fight_result = car.hold_frames = 0.0
    car.ghost_frames = _SAFE_FRAMES
    car.lap_marks = with_bit(car.lap_marks, LapMark.RECOVERY.value)
    feat(race, car, Feat.REJOINED, 0.0)
