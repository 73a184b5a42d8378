"""Police and traffic: cars with full physics that the step itself drives."""

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.observations import Feat
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.game_fields import Role
from racereferee.physics.v1.kernels.games.feats import feat
from racereferee.physics.v1.kernels.games.pursuit import heat_level, nearest_in_role
from racereferee.physics.v1.kernels.limits import put_on_centre_line
from racereferee.physics.v1.kernels.maths import TINY, clamp, least, length, most
from racereferee.physics.v1.kernels.road import gap_along_m, station_ahead
from racereferee.physics.v1.kernels.world import Race, car_at, station_at

_STUCK_FRAMES = 3.0 * FRAMES_PER_SECOND
_COP_MPS_PER_HEAT = 6.0
_COP_GAP_M = 8.0


@subroutine
def drive_extra(race: Race, car: Car) -> None:
    """Drive a police or traffic car toward a point up the road. Auto-brake takes the corners."""
    car.steer = car.throttle = car.handbrake = car.pressed = 0.0
    car.brake = 1.0
    shaken = car.role == Role.TRAFFIC and car.damage_points > 0.0
    if car.status != Status.RACING or shaken:
        return
    speed_mps, offset_m = car.cruise_mps, car.cruise_offset_m
    if car.role == Role.COP:
        speed_mps, offset_m = _cop_plan(race, car)
    aim = station_at(
        race, station_ahead(race, car, int((9.0 + 0.45 * car.speed_mps) / race.spacing_m))
    )
    offset_m = clamp(offset_m, 1.5 - aim.left_m, aim.right_m - 1.5)
    east_m = aim.x_m + aim.tangent_y * offset_m - car.x_m
    north_m = aim.y_m - aim.tangent_x * offset_m - car.y_m
    leftward = (car.heading_x * north_m - car.heading_y * east_m) / most(
        length(east_m, north_m), TINY
    )
    car.steer = clamp((2.0 + 0.12 * car.speed_mps) * leftward, -1.0, 1.0)
    car.throttle = clamp(0.5 * (speed_mps - car.forward_mps), 0.0, 1.0)
    car.brake = clamp(0.3 * (car.forward_mps - speed_mps), 0.0, 1.0) if speed_mps else 1.0

    road_mps = car.velocity_x_mps * aim.tangent_x + car.velocity_y_mps * aim.tangent_y
    car.stalled_frames = car.stalled_frames + 1.0 if road_mps < 1.0 < speed_mps else 0.0
    if car.stalled_frames > _STUCK_FRAMES:
        put_on_centre_line(race, car, 0)
        car.stalled_frames, car.ghost_frames = 0.0, 2.0


@kernel
def _cop_plan(race: Race, car: Car) -> tuple[float, float]:
    """Return the speed and offset that chase or block the nearest racer. Heat adds speed."""
    suspect = car_at(race, nearest_in_role(race, car, Role.RACER)[0])
    top_mps = car.cruise_mps + _COP_MPS_PER_HEAT * heat_level(race, suspect)
    ahead_m = gap_along_m(race, car.along_m, suspect.along_m)
    if abs(ahead_m) > race.sight_m:
        return top_mps if ahead_m > 0.0 else 0.4 * top_mps, 0.0
    if ahead_m > 0.0:
        return least(
            top_mps, most(suspect.speed_mps + 0.5 * (ahead_m - _COP_GAP_M), 0.0)
        ), suspect.offset_m
    return most(suspect.speed_mps - 5.0, 0.0), suspect.offset_m


@kernel
def credit_crash(race: Race, car: Car) -> None:
    """Give points for a traffic car's new damage to the driver who caused it."""
    damage = least(car.damage_points, 100.0) - car.credited_damage
    if damage > 0.0:
        car.credited_damage += damage
        if car.attacker_frames and car.attacker < race.entries:
            culprit = car_at(race, int(car.attacker))
            if not culprit.settled:
                feat(race, culprit, Feat.CRASH_DAMAGE, damage * race.points_per_damage)
