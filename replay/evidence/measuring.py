"""Measures a contact from Frames alone."""

import math

import numpy as np

from racereferee.domain.inputs import FRAMES_PER_SECOND
from racereferee.domain.race.events import IncidentKind
from racereferee.domain.race.incidents import Incident
from racereferee.domain.stewarding.contact_facts import Braked, CarFacts, ContactFacts, Overlap
from racereferee.replay.evidence.contact import AFTERMATH_FRAMES, Contact, Party, place_of

_MIRROR_SHARE = 0.4
"""How far a mirror is from the car's centre toward its front axle."""
_FACE_M = 0.25
_TOO_LONG_M = 1.2
_REJOIN_FRAMES = 5 * FRAMES_PER_SECOND
_UPSET_FRAMES = 3 * FRAMES_PER_SECOND
_CLOSING_FRAMES = FRAMES_PER_SECOND // 4
_GENTLE_CORNERING_MPS2 = 7.0
"""Low, so that a corner is given the benefit of the doubt as a reason to brake."""
_EARLY_TURN_IN_S = 0.7
"""A racing line turns in before the centre line does."""
_LOOK_AHEAD_S = 3.0
_UPSETS = (IncidentKind.CONTACT, IncidentKind.WALL_HIT)

Point = tuple[float, float]


def contact_facts(contact: Contact) -> ContactFacts:
    attacker, defender = contact.party(contact.attacker), contact.party(contact.defender)
    point = _point_of_impact(attacker, defender)
    led = bool(contact.gap_m(attacker.car, defender.car)[contact.row] < 0)
    behind, ahead = (defender, attacker) if led else (attacker, defender)
    corner, braking = defender.corner, defender.braking
    in_lane = (
        abs(attacker.apart_m[: contact.before]) < attacker.half_width_m + defender.half_width_m
    )
    last_clear = max(np.flatnonzero(~in_lane), default=-1)
    same_lane_s = float(len(in_lane) - 1 - last_clear) / FRAMES_PER_SECOND
    nose_to_tail = (
        _on_car(behind, point)[0] > behind.half_length_m - _FACE_M
        and _on_car(ahead, point)[0] < _FACE_M - ahead.half_length_m
    )
    lengths_m = attacker.half_length_m + defender.half_length_m
    gaps_m = contact.gap_m(attacker.car, defender.car) - lengths_m
    if contact.recorded:
        # A guessed box can be too long, which buries the point of impact inside both cars.
        along_m = -abs(float(contact.gap_m(attacker.car, defender.car)[contact.row])) + lengths_m
        across_m = (
            attacker.half_width_m + defender.half_width_m - abs(attacker.apart_m[contact.row])
        )
        nose_to_tail |= bool(_FACE_M < along_m < min(across_m, _TOO_LONG_M))
    return ContactFacts(
        attacker=_car_facts(attacker, point),
        defender=_car_facts(defender, point),
        closing_speed_mps=_closing_mps(contact),
        point_m=point,
        nose_to_tail=nose_to_tail,
        attacker_led=led,
        same_lane_s=same_lane_s,
        corner=corner.number if corner else None,
        in_corner=bool(corner and defender.at_m >= corner.turn_in_m),
        attacker_inside=defender.side == corner.inside if corner and same_lane_s <= 1 else None,
        gap_at_braking_m=float(gaps_m[braking.row]) if braking else None,
        overlap_at_turn_in=_overlap_at(contact, corner.turn_in_m) if corner else None,
        overlap_at_apex=_overlap_at(contact, corner.apex_m) if corner else None,
        overlap_at_contact=_overlap(contact, contact.before),
    )


def _upset_by(contact: Contact, car: int) -> int | None:
    frame = contact.incident.noted.frame
    earlier = (
        one.noted.incident
        for one in contact.race.incidents
        if one.noted.kind in _UPSETS and car in one.cars and one.noted.frame < frame
        if one.last_frame > frame - _UPSET_FRAMES and not _is_the_touch(contact, one)
    )
    return max(earlier, default=None)


def _is_the_touch(contact: Contact, incident: Incident) -> bool:
    """Whether an incident is this same touch, noted again as a bump-draft or an unsafe rejoin."""
    own = contact.incident
    during = incident.noted.frame <= own.noted.frame <= incident.last_frame + FRAMES_PER_SECOND // 2
    return during and set(incident.cars) == set(own.cars)


def _closing_mps(contact: Contact) -> float:
    contacts = (one for one in contact.race.incidents if one.noted.kind is IncidentKind.CONTACT)
    worst_mmps = max((c.worst_amount for c in contacts if _is_the_touch(contact, c)), default=0)
    if worst_mmps or not contact.recorded:
        return worst_mmps / 1000
    # A game's report or a protest gives no speed, so it is that of one centre toward the other.
    one, other = (party.trace for party in contact.parties)
    rows = [max(contact.before - _CLOSING_FRAMES, 0), contact.before]
    was_m, now_m = np.hypot(one.x_m[rows] - other.x_m[rows], one.y_m[rows] - other.y_m[rows])
    return max(float(was_m - now_m), 0.0) * FRAMES_PER_SECOND / _CLOSING_FRAMES


def _car_facts(party: Party, point: Point) -> CarFacts:
    contact, trace, habit = party.contact, party.trace, party.habit
    before, steady, side = contact.before, contact.steady, party.side
    off = np.flatnonzero(trace.beyond_limits[: contact.row + 1])
    last_off = int(off[-1]) if len(off) and off[-1] >= contact.row - _REJOIN_FRAMES else None
    left_at = max(np.flatnonzero(~trace.beyond_limits[: last_off or 0]), default=None)
    alongside = left_at is not None and (
        abs(contact.gap_m(party.car, party.other)[left_at]) < 2 * party.half_length_m
        and abs(party.apart_m[left_at]) < 6 * party.half_width_m
    )
    slide_rad = math.atan2(abs(trace.leftward_mps[steady]), max(abs(trace.forward_mps[steady]), 5))
    after = min(contact.row + AFTERMATH_FRAMES, len(trace.brake) - 1)
    usual_frames = habit and habit.frames_between(party.at_m, trace.distance_m[after])
    racing = not (trace.waiting[after] or trace.finished[after] or trace.retired[after])
    places = [
        place_of(party.car, contact.cars, row, contact.road.length_m) for row in (before, after)
    ]
    to_edge_m = contact.road.edge_m(party.at_m, side) - side * trace.offset_m[before]
    return CarFacts(
        driver=party.driver,
        impact=_part_of_car(party, point),
        width_m=2 * party.half_width_m,
        speed_mps=float(trace.speed_mps[steady]),
        usual_speed_mps=habit.speed_mps(party.at_m) if habit else None,
        laps_compared=habit.laps if habit else [],
        braking=_braked(party),
        moved_toward_m=max(
            float(side * (party.across_m[before] - party.across_m[party.move_row])), 0
        ),
        moved_under_braking_m=_moved_under_braking_m(party),
        room_left_m=float(to_edge_m - party.half_width_m) if contact.edges_known else None,
        slide_deg=math.degrees(slide_rad),
        rejoined_s_before=None
        if last_off is None
        else (contact.row - last_off) / FRAMES_PER_SECOND,
        left_track_alongside=bool(alongside),
        upset_by=_upset_by(contact, party.car),
        time_lost_ms=(
            round((after - before - usual_frames) * 1000 / FRAMES_PER_SECOND)
            if usual_frames and racing
            else None
        ),
        places_lost=places[1] - places[0],
    )


def _braked(party: Party) -> Braked:
    own, usual, corner, habit = party.braking, party.usual_braking, party.corner, party.habit
    turn_in_m = corner.turn_in_m if corner else party.at_m
    at_m = own.at_m if own else party.at_m
    speed_mps = own.from_mps if own else float(party.trace.speed_mps[party.contact.steady])
    late_m = None
    if usual:
        # A slower car can brake later for the same corner, and a faster one must brake sooner.
        allowance_m = (usual.from_mps**2 - speed_mps**2) / (2 * max(usual.rate_mps2, 3.0))
        late_m = at_m - usual.at_m - allowance_m
    excess = speed_mps**2 - _GENTLE_CORNERING_MPS2 * corner.radius_m if corner else 0.0
    return Braked(
        point_m=turn_in_m - at_m if own else None,
        usual_point_m=turn_in_m - usual.at_m if usual else None,
        late_m=late_m if own or (late_m or 0) > 0 else None,
        slowed_mps=max(own.from_mps - own.to_mps, 0.0) if own else 0.0,
        rate_mps2=own.rate_mps2 if own else 0.0,
        needed_mps2=max(excess, 0.0) / (2 * max(turn_in_m - at_m, 5.0)),
        usually_slowed_mps=(
            max(habit.speed_mps(at_m) - habit.speed_mps(party.at_m), 0.0) if habit else None
        ),
        excuse=_excuse(party, own.row) if own else None,
    )


def _excuse(party: Party, row: int) -> str | None:
    contact, trace = party.contact, party.trace
    reach_m = _LOOK_AHEAD_S * trace.speed_mps[row]
    if trace.pitting[row]:
        return "the pit lane"
    for signal_m in contact.road.signals_m:
        if 0 <= (signal_m - party.at_m) % contact.road.length_m <= 2 * reach_m:
            return "a signal ahead"
    for car, other in enumerate(contact.cars):
        if car not in contact.incident.cars and not (other.finished[row] or other.retired[row]):
            near = 0 < contact.gap_m(party.car, car)[row] < reach_m
            if near and other.speed_mps[row : contact.row + 1].min() < trace.speed_mps[row] - 2:
                return f"{contact.race.cars[car].driver} was slower, just ahead"
    for extra in contact.extras:
        if 0 < (extra.distance_m[row] - trace.distance_m[row]) % contact.road.length_m < reach_m:
            return "police or traffic just ahead"
    return None


def _moved_under_braking_m(party: Party) -> float:
    """Measure a move under braking, if it closed a lane that the other car had to itself."""
    trace, braking, corner, habit = party.trace, party.braking, party.corner, party.habit
    if not (braking and corner):
        return 0.0
    allowed_m = 0.0 if habit else _EARLY_TURN_IN_S * float(trace.speed_mps[party.contact.steady])
    turned_in = trace.row_at(corner.turn_in_m - allowed_m)
    first = max(braking.row, party.move_row)
    last = min(party.contact.before, math.inf if turned_in is None else int(turned_in))
    rows = np.arange(first, last + 1, dtype=np.int64)
    if len(rows) < 2 or abs(party.apart_m[rows]).max() < 2 * party.half_width_m:
        return 0.0
    moved_m = party.side * float(party.across_m[rows[-1]] - party.across_m[first])
    if habit and party.contact.edges_known:
        usual_m = habit.offset_m(trace.distance_m[rows[-1]]) - habit.offset_m(
            trace.distance_m[first]
        )
        moved_m -= max(party.side * usual_m, 0.0)
    return max(moved_m, 0.0)


def _overlap_at(contact: Contact, distance_m: float) -> Overlap | None:
    row = contact.cars[contact.defender].row_at(distance_m)
    return None if row is None or row > contact.before else _overlap(contact, round(row))


def _overlap(contact: Contact, row: int) -> Overlap:
    attacker, defender = contact.party(contact.attacker), contact.party(contact.defender)
    lead_m = -float(contact.gap_m(attacker.car, defender.car)[row])
    alongside_m = attacker.half_length_m + defender.half_length_m - abs(lead_m)
    axle_m = lead_m + attacker.front_axle_m
    return Overlap(
        to_mirror_m=axle_m - _MIRROR_SHARE * defender.front_axle_m,
        to_front_axle_m=axle_m - defender.front_axle_m,
        share=min(max(alongside_m / (2 * attacker.half_length_m), 0.0), 1.0),
    )


def _point_of_impact(one: Party, other: Party) -> Point:
    """Return the middle of those corners of either car that lie nearest the other."""
    corners = [
        (_outside_m(struck, point), point)
        for striker, struck in ((one, other), (other, one))
        for point in _corners_of(striker)
    ]
    nearest_m = min(outside_m for outside_m, _ in corners)
    touching = [point for outside_m, point in corners if outside_m < nearest_m + 0.1]
    x_m, y_m = np.mean(touching, axis=0)
    return float(x_m), float(y_m)


def _pose(party: Party) -> tuple[float, float, float, float]:
    trace, row = party.trace, party.contact.row
    return trace.x_m[row], trace.y_m[row], trace.heading_x[row], trace.heading_y[row]


def _corners_of(party: Party) -> list[Point]:
    x_m, y_m, east, north = _pose(party)
    return [
        (x_m + ahead_m * east + right_m * north, y_m + ahead_m * north - right_m * east)
        for ahead_m in (party.half_length_m, -party.half_length_m)
        for right_m in (party.half_width_m, -party.half_width_m)
    ]


def _on_car(party: Party, point: Point) -> Point:
    """Return how far ahead of the car's centre a point is, and how far to its right."""
    x_m, y_m, east, north = _pose(party)
    east_m, north_m = point[0] - x_m, point[1] - y_m
    return float(east_m * east + north_m * north), float(east_m * north - north_m * east)


def _outside_m(party: Party, point: Point) -> float:
    ahead_m, right_m = _on_car(party, point)
    return max(abs(ahead_m) - party.half_length_m, abs(right_m) - party.half_width_m)


def _part_of_car(party: Party, point: Point) -> str:
    ahead_m, right_m = _on_car(party, point)
    side = "right" if right_m > 0 else "left"
    if abs(ahead_m) < party.half_length_m / 2:
        return f"{side} side"
    end = "front" if ahead_m > 0 else "rear"
    return end if abs(right_m) < party.half_width_m / 2 else f"{end} {side}"
