"""Reports feats, and remembers which car caused what happens to another."""

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import NO_CAR, Feat, Seen
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import clamp, length, nearest
from racereferee.physics.v1.kernels.reporting import report
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.world import Race, Report

CREDIT_FRAMES = 4.0 * FRAMES_PER_SECOND
MOST_POINTS = 1e9


@subroutine
def feat(race: Race, car: Car, kind: Feat, points: float) -> Report:
    row = report(race, car, Seen.FEAT)
    row.subject, row.detail = NO_CAR, kind
    row.amount = nearest(clamp(points, -MOST_POINTS, MOST_POINTS))
    return row


@kernel
def feat_against(race: Race, car: Car, kind: Feat, points: float, other: Car) -> None:
    feat(race, car, kind, points).subject = other.index if other.index < race.entries else NO_CAR


@kernel
def blame(victim: Car, attacker_index: float) -> None:
    victim.attacker, victim.attacker_frames = attacker_index, CREDIT_FRAMES


@kernel
def _pass_blame(race: Race, victim: Car, striker: Car) -> None:
    if striker.index < race.entries:
        blame(victim, striker.index)
    elif striker.attacker_frames and victim.index >= race.entries:
        # A pile-up belongs to whoever started it.
        blame(victim, striker.attacker)


@subroutine
def note_contact(race: Race, one: Car, other: Car) -> None:
    one.knocked = other.knocked = 1.0
    _pass_blame(race, one, other)
    _pass_blame(race, other, one)


@kernel
def in_play(car: Car) -> bool:
    return car.status == Status.RACING and not car.wreck_frames


@kernel
def apart_m(race: Race, one: Car, other: Car) -> float:
    """Return the distance between two cars. On different parts of the road they are never close."""
    straight_m = length(other.x_m - one.x_m, other.y_m - one.y_m)
    by_road_m = abs(gap_along_m(race, one.along_m, other.along_m))
    return straight_m if by_road_m < 2.0 * straight_m + 20.0 else by_road_m
