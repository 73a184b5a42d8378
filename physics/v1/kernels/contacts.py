"""Contacts between cars. Each is a box, swept over the frame so that no speed skips a contact."""

from racereferee.domain.observations import LapMark, Seen
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.damage import impact_points, take_damage
from racereferee.physics.v1.kernels.games.feats import note_contact
from racereferee.physics.v1.kernels.impulses import (
    NOTICED_MPS,
    Vector,
    bounce_apart,
    shove,
    speed_along_mps,
)
from racereferee.physics.v1.kernels.maths import clamp, least, most, nearest, sign, with_bit
from racereferee.physics.v1.kernels.neighbours import count_pairs, pair_at
from racereferee.physics.v1.kernels.passes import across_cars, disturb
from racereferee.physics.v1.kernels.reporting import report
from racereferee.physics.v1.kernels.road import gap_along_m, locate
from racereferee.physics.v1.kernels.slipstream import WAKE_REACH_M, follow_in_wake
from racereferee.physics.v1.kernels.walls import keep_inside_walls
from racereferee.physics.v1.kernels.world import Race, car_at

_SWEEP_MARGIN_M = 7.0
"""The most that two cars can close in one frame."""
_SAME_LEVEL_M = 60.0
"""Cars further apart than this along the road are on different parts of it, however near."""
_CLEARS_ROOF_M = 1.5
_BUMP_DRAFT_FROM_MPS = 30.0
_BUMP_DRAFT_NUDGE_MPS = 4.0
_NEVER = -1e9
_MOST_PASSES = 24
_REPORTED_PASSES = 4
"""Later passes only settle a pile-up. This bounds a frame's observations."""
_SETTLED_M = 0.05


@subroutine
def resolve_pairs(race: Race) -> None:
    """Resolve the slipstream and any contact of each pair. The order matters: it is grid order."""
    cars = int(race.cars)
    _clear_wake(race)
    if not race.contact:
        return
    for attempt in range(_MOST_PASSES):
        if _resolve_once(race, attempt) < _SETTLED_M:
            return
        # A car that was shoved may now be inside a third car or a wall, so go round again.
        for index in range(cars):
            locate(race, car_at(race, index))
            keep_inside_walls(race, car_at(race, index))


@across_cars
def _clear_wake(car: Car) -> None:
    car.wake = 0.0


@kernel
def _resolve_once(race: Race, attempt: int) -> float:
    """Resolve each listed pair once, and return the deepest overlap that was undone."""
    deepest_m, turn_of, in_play = 0.0, -1.0, False
    for index in range(count_pairs(race)):
        one, other = pair_at(race, index)
        # Read once for all of a car's pairs, so a car totaled by one rival still hits the next.
        if one.index != turn_of:
            turn_of, in_play = one.index, one.status <= Status.RACING
        gap_m = gap_along_m(race, one.along_m, other.along_m)
        if in_play and abs(gap_m) < WAKE_REACH_M and other.status <= Status.RACING:
            deepest_m = most(deepest_m, _resolve_pair(race, one, other, gap_m, attempt))
    return deepest_m


@kernel
def _resolve_pair(race: Race, one: Car, other: Car, gap_m: float, attempt: int) -> float:
    if not (attempt or one.ghost_frames or other.ghost_frames):
        if gap_m > 0.0:
            follow_in_wake(one, other)
        else:
            follow_in_wake(other, one)
    east_m, north_m = other.x_m - one.x_m, other.y_m - one.y_m
    reach_m = one.radius_m + other.radius_m + _SWEEP_MARGIN_M
    if east_m * east_m + north_m * north_m < reach_m * reach_m and abs(gap_m) < _SAME_LEVEL_M:
        return _collide(race, one, other, attempt < _REPORTED_PASSES)
    return 0.0


@kernel
def _extent_m(car: Car, axis: Vector) -> float:
    along = car.heading_x * axis[0] + car.heading_y * axis[1]
    across = car.heading_x * axis[1] - car.heading_y * axis[0]
    return car.half_length_m * abs(along) + car.half_width_m * abs(across)


@kernel
def _face_axis(one: Car, other: Car, face: int) -> Vector:
    car = one if face < 2 else other
    return (-car.heading_y, car.heading_x) if face & 1 else (car.heading_x, car.heading_y)


@kernel
def _first_touch(one: Car, other: Car) -> tuple[int, float, float]:
    """Return the face that two boxes met on in this frame, its side, and their overlap.

    The face is -1 if they did not meet. Boxes meet when their projections overlap on all four axes,
    so the last axis to begin overlapping is the one that they met on.
    """
    met_face, met_side, met_depth_m = -1, 0.0, 0.0
    latest_entry, earliest_exit = _NEVER, 1.0
    for face in range(4):
        axis = _face_axis(one, other, face)
        reach_m = _extent_m(one, axis) + _extent_m(other, axis)
        now_m = (other.x_m - one.x_m) * axis[0] + (other.y_m - one.y_m) * axis[1]
        moved_m = (other.moved_x_m - one.moved_x_m) * axis[0]
        moved_m += (other.moved_y_m - one.moved_y_m) * axis[1]
        side = sign(now_m - moved_m)
        before_m, now_m = side * (now_m - moved_m), side * now_m
        if before_m >= reach_m and now_m >= reach_m:
            return -1, 0.0, 0.0
        # An axis that already overlapped ranks below zero, the shallowest first.
        entry = before_m - reach_m
        if before_m >= reach_m:
            entry /= before_m - now_m
        if abs(now_m) > reach_m:
            earliest_exit = least(
                earliest_exit, (before_m - sign(now_m) * reach_m) / (before_m - now_m)
            )
        if entry > latest_entry:
            latest_entry, met_face, met_side, met_depth_m = entry, face, side, reach_m - now_m
    if latest_entry > earliest_exit or met_depth_m <= 0.0:
        return -1, 0.0, 0.0
    return met_face, met_side, met_depth_m


@kernel
def _point_of_contact(struck: Car, striker: Car, outward: Vector) -> Vector:
    """Return where `striker` presses on the face of `struck` whose normal is `outward`."""
    along = striker.heading_x * outward[0] + striker.heading_y * outward[1]
    across = striker.heading_x * outward[1] - striker.heading_y * outward[0]
    # Nearly square-on, the point moves from a corner to the middle of the face.
    ahead_m = -striker.half_length_m * clamp(8.0 * along, -1.0, 1.0)
    left_m = -striker.half_width_m * clamp(8.0 * across, -1.0, 1.0)
    east_m = striker.x_m + ahead_m * striker.heading_x - left_m * striker.heading_y - struck.x_m
    north_m = striker.y_m + ahead_m * striker.heading_y + left_m * striker.heading_x - struck.y_m
    face = (-outward[1], outward[0])
    half_face_m = _extent_m(struck, face)
    aside_m = clamp(east_m * face[0] + north_m * face[1], -half_face_m, half_face_m)
    out_m = _extent_m(struck, outward)
    return (
        struck.x_m + outward[0] * out_m + face[0] * aside_m,
        struck.y_m + outward[1] * out_m + face[1] * aside_m,
    )


@subroutine
def _collide(race: Race, one: Car, other: Car, reported: bool) -> float:
    """Separate, bounce and damage two cars if they touch. Return how far they overlapped."""
    face, side, depth_m = _first_touch(one, other)
    if face < 0:
        return 0.0
    disturb(race)
    if one.ghost_frames or other.ghost_frames:
        _extend_ghosting(one)
        _extend_ghosting(other)
        return 0.0
    above_m = (one.height_m - one.ride_height_m) - (other.height_m - other.ride_height_m)
    if abs(above_m) > _CLEARS_ROOF_M:
        return 0.0
    axis = _face_axis(one, other, face)
    normal = (axis[0] * side, axis[1] * side)
    ones_share = other.mass_kg / (one.mass_kg + other.mass_kg)
    shove(one, normal, -depth_m * ones_share)
    shove(other, normal, depth_m * (1.0 - ones_share))
    if face < 2:
        point = _point_of_contact(one, other, normal)
    else:
        point = _point_of_contact(other, one, (-normal[0], -normal[1]))
    one.lap_marks = with_bit(one.lap_marks, LapMark.CONTACT.value)
    other.lap_marks = with_bit(other.lap_marks, LapMark.CONTACT.value)
    closing_mps = speed_along_mps(one, point, normal) - speed_along_mps(other, point, normal)
    if closing_mps <= 0.0:
        return depth_m
    if race.has_games:
        note_contact(race, one, other)
    if reported and closing_mps >= NOTICED_MPS and other.index < race.entries:
        _report_touch(race, one, other, normal, closing_mps)
    impulse_ns = bounce_apart(one, other, point, normal, closing_mps)
    take_damage(race, one, impact_points(impulse_ns * one.per_mass))
    take_damage(race, other, impact_points(impulse_ns * other.per_mass))
    return depth_m


@kernel
def _extend_ghosting(car: Car) -> None:
    if car.ghost_frames:
        car.ghost_frames = most(car.ghost_frames, 2.0)


@subroutine
def _report_touch(race: Race, one: Car, other: Car, normal: Vector, closing_mps: float) -> None:
    row = report(race, one, Seen.TOUCH)
    row.subject, row.amount = other.index, nearest(closing_mps * 1000.0)
    if one.rejoin_frames and not other.rejoin_frames:
        report(race, one, Seen.UNSAFE_REJOIN).subject = other.index
    elif other.rejoin_frames and not one.rejoin_frames:
        report(race, other, Seen.UNSAFE_REJOIN).subject = one.index
    elif not race.bump_drafting and closing_mps < _BUMP_DRAFT_NUDGE_MPS:
        nose_on = one.heading_x * normal[0] + one.heading_y * normal[1]
        pusher, pushed = (one, other) if nose_on > 0.0 else (other, one)
        at_speed = pushed.forward_mps > _BUMP_DRAFT_FROM_MPS
        if abs(nose_on) > 0.98 and at_speed and pusher.throttle > 0.5 and not pushed.brake:
            report(race, pusher, Seen.BUMP_DRAFT).subject = pushed.index
