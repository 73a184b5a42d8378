"""Suggests who is at fault in a contact, and why. It is advice, and in doubt it blames nobody."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from racereferee.domain.stewarding.contact_facts import CarFacts, ContactFacts

_REJOINING_S = 2.0
_SPINNING_DEG = 25.0
_HARD_BRAKING_MPS2 = 4.0
_SLOWED_MPS = 3.0
_LATE_M = 8.0
_HOPELESSLY_LATE_M = 30.0
_EARLY_S = 0.8
_TOO_FAST = 1.25
"""A multiple of the driver's usual speed at that spot."""
_BRAKING_MOVE_M = 1.0
_SWERVE_M = 1.5
_DRIFT_M = 0.5
_ROOM_MARGIN_M = 0.8
_SETTLED_S = 2.5
"""After so long in one lane, keeping clear is up to the car behind. It takes a driver about a
second to react, and as long again to shed the speed."""


class Suggestion(NamedTuple):
    at_fault: str | None
    """None for a racing incident."""
    pattern: str
    reasons: list[str]


def suggest(facts: ContactFacts) -> Suggestion:
    """Suggest who is at fault. The first pattern that fits decides, so the clearest come first."""
    for pattern in _PATTERNS:
        if found := pattern(facts):
            return _unless_shared(found, facts)
    cars = (facts.attacker, facts.defender)
    return _racing_incident(*map(_room, cars), *map(_move, cars))


def suggest_within(facts: ContactFacts, errors: Mapping[str, float]) -> Suggestion:
    """Suggest who is at fault, unless the error of one measurement could make it the other car."""
    found = suggest(facts)
    for nudged in _nudged(facts, errors) if found.at_fault else ():
        if (other := suggest(nudged).at_fault) not in (None, found.at_fault):
            doubt = f"within the error of the measurements, the fault could be {other}'s"
            return Suggestion(None, "no suggestion", [found.reasons[0], doubt])
    return found


def _nudged(facts: Any, errors: Mapping[str, float]) -> Iterator[Any]:
    """Yield the facts with each number in turn moved by its error, up and then down."""
    for name, value in attrs.asdict(facts, recurse=False).items():
        if attrs.has(type(value)):
            yield from (attrs.evolve(facts, **{name: one}) for one in _nudged(value, errors))
        elif name in errors and isinstance(value, float):
            for error in (errors[name], -errors[name]):
                yield attrs.evolve(facts, **{name: value + error})


def _unless_shared(found: Suggestion, facts: ContactFacts) -> Suggestion:
    """Blame nobody if the other car may have helped to cause the contact."""
    for car, other in _each_way(facts):
        if car.driver == found.at_fault and (doubt := _own_part(facts, other, car)):
            return _racing_incident(found.reasons[0], doubt)
    return found


def _own_part(facts: ContactFacts, car: CarFacts, blamed: CarFacts) -> str | None:
    if (off_s := car.rejoined_s_before) is not None:
        return f"{car.driver} had rejoined the track {off_s:.1f} s before"
    if car is facts.defender and car.moved_under_braking_m >= _BRAKING_MOVE_M:
        return _moved_under_braking(car, blamed)
    return None


def _knock_on(facts: ContactFacts) -> Suggestion | None:
    for car, _ in _each_way(facts):
        if car.upset_by is not None:
            return _racing_incident(
                f"{car.driver} had just been in incident {car.upset_by}; judge that one first"
            )
    return None


def _unsafe_rejoin(facts: ContactFacts) -> Suggestion | None:
    for car, other in _each_way(facts):
        off_s = car.rejoined_s_before
        if off_s is not None and off_s <= _REJOINING_S and other.rejoined_s_before is None:
            off = f"{car.driver} was wholly off the track {off_s:.1f} s before the contact"
            if car.left_track_alongside:
                return _racing_incident(off, f"{other.driver} was alongside as it left the track")
            stayed = f"{other.driver} stayed on it, and a car that rejoins must give way"
            return Suggestion(car.driver, "unsafe rejoin", [off, stayed])
    return None


def _lost_control(facts: ContactFacts) -> Suggestion | None:
    for car, other in _each_way(facts):
        if car.slide_deg >= _SPINNING_DEG > 2 * other.slide_deg:
            sliding = f"{car.driver} was sliding at {car.slide_deg:.0f}° before they touched"
            return Suggestion(car.driver, "loss of control", [sliding, _move(other)])
    return None


def _brake_test(facts: ContactFacts) -> Suggestion | None:
    behind, ahead = _in_road_order(facts)
    braking = ahead.braking
    hard = braking.slowed_mps >= _SLOWED_MPS and braking.rate_mps2 >= _HARD_BRAKING_MPS2
    if not (facts.nose_to_tail and hard):
        return None
    needless = braking.needed_mps2 < 0.4 * braking.rate_mps2
    if (usually := braking.usually_slowed_mps) is not None:
        early = -(braking.late_m or 0) > _EARLY_S * (ahead.speed_mps + braking.slowed_mps)
        needless = (needless or early) and usually < braking.slowed_mps / 3
    if not needless:
        return None
    shed = f"{ahead.driver} braked by {_kmh(braking.slowed_mps)} with {behind.driver} close behind"
    if braking.excuse:
        return _racing_incident(shed, f"there was cause to: {braking.excuse}")
    if usually is None:
        return Suggestion(ahead.driver, "brake test", [shed, "no corner or car called for that"])
    habit = f"on other laps they did not brake there, and passed at {_kmh(ahead.usual_speed_mps)}"
    return Suggestion(ahead.driver, "brake test", [shed, habit, "no car ahead called for it"])


def _move_under_braking(facts: ContactFacts) -> Suggestion | None:
    attacker, defender = facts.attacker, facts.defender
    moved_m = defender.moved_under_braking_m
    if moved_m < _BRAKING_MOVE_M or attacker.moved_toward_m > moved_m / 2:
        return None
    moved = _moved_under_braking(defender, attacker)
    if (attacker.braking.late_m or 0) > _HOPELESSLY_LATE_M:
        return _racing_incident(moved, _braking(attacker))
    return Suggestion(defender.driver, "move under braking", [moved, _move(attacker)])


def _dive(facts: ContactFacts) -> Suggestion | None:
    attacker, defender, overlap = facts.attacker, facts.defender, facts.overlap_at_turn_in
    if not (facts.in_corner and facts.attacker_inside and overlap):
        return None
    came_from = facts.gap_at_braking_m or 0
    back = [f"{attacker.driver} was {came_from:.0f} m back as {defender.driver} braked"]
    reasons = [*back * (came_from >= 1), _braking(attacker)]
    # Room that was not earned can still be given, to a car that was alongside all along.
    given_room = came_from <= 0 and overlap.share >= 0.5 and not _left_no_room(defender, attacker)
    if overlap.to_mirror_m < 0 and not (facts.attacker_led or given_room):
        short = (
            f"at turn-in {attacker.driver}'s front axle was {-overlap.to_mirror_m:.1f} m short of "
            f"{defender.driver}'s mirror, so had not earned room on the inside"
        )
        return Suggestion(attacker.driver, "dive", [short, *reasons])
    if _too_fast(attacker) and not _too_fast(defender):
        if defender.room_left_m is None or _left_no_room(defender, attacker):
            return _racing_incident(_speed(attacker), _room(defender))
        return Suggestion(attacker.driver, "dive", [_speed(attacker), *reasons, _room(defender)])
    return None


def _ran_into_the_back(facts: ContactFacts) -> Suggestion | None:
    if not facts.nose_to_tail:
        return None
    behind, ahead = _in_road_order(facts)
    hit = f"{behind.driver} ran into the back of {ahead.driver}"
    cut_across = ahead.moved_toward_m > max(behind.moved_toward_m / 2, _DRIFT_M)
    if cut_across and facts.same_lane_s < _SETTLED_S:
        since = f"{ahead.driver} had moved into that path only {facts.same_lane_s:.1f} s before"
        return _racing_incident(hit, since)
    if (behind.braking.late_m or 0) >= _LATE_M:
        reasons = [hit, _braking(behind), _braking(ahead)]
        return Suggestion(behind.driver, "missed braking point", reasons)
    if ahead.usual_speed_mps and ahead.speed_mps * _TOO_FAST < ahead.usual_speed_mps:
        return _racing_incident(hit, _speed(ahead), _braking(behind))
    duty = f"{ahead.driver} did nothing unusual, and the car behind must keep clear"
    return Suggestion(behind.driver, "rear-end", [hit, _braking(behind), duty])


def _squeeze(facts: ContactFacts) -> Suggestion | None:
    for car, other in _each_way(facts):
        closed_in = car.moved_toward_m > max(2 * other.moved_toward_m, _DRIFT_M)
        swerved = closed_in and not facts.in_corner and car.moved_toward_m >= _SWERVE_M
        if swerved or (closed_in and _left_no_room(car, other)):
            earned, why = _claim_to_room(facts, other)
            reasons = [why, _move(car), _room(car), _move(other)]
            return (
                Suggestion(car.driver, "squeeze", reasons) if earned else _racing_incident(*reasons)
            )
    return None


def _claim_to_room(facts: ContactFacts, car: CarFacts) -> tuple[bool, str]:
    overlap = facts.overlap_at_turn_in
    if car is facts.defender or not (facts.in_corner and overlap):
        share = facts.overlap_at_contact.share
        return share >= 1 / 3, f"{car.driver} had {share:.0%} of the car alongside"
    side, mark, lead_m = (
        ("inside", "mirror", overlap.to_mirror_m)
        if facts.attacker_inside
        else ("outside", "front axle", overlap.to_front_axle_m)
    )
    earned = lead_m >= 0
    return earned, (
        f"at turn-in {car.driver}'s front axle was {abs(lead_m):.1f} m "
        f"{'past' if earned else 'short of'} {facts.defender.driver}'s {mark}, "
        f"so had {'' if earned else 'not '}earned room on the {side}"
    )


_PATTERNS = (
    _knock_on,
    _unsafe_rejoin,
    _lost_control,
    _brake_test,
    _move_under_braking,
    _dive,
    _ran_into_the_back,
    _squeeze,
)


def _racing_incident(*reasons: str) -> Suggestion:
    return Suggestion(None, "racing incident", list(reasons))


def _each_way(facts: ContactFacts) -> tuple[tuple[CarFacts, CarFacts], ...]:
    return (facts.attacker, facts.defender), (facts.defender, facts.attacker)


def _in_road_order(facts: ContactFacts) -> tuple[CarFacts, CarFacts]:
    """Return the car behind, then the car ahead."""
    return _each_way(facts)[facts.attacker_led]


def _too_fast(car: CarFacts) -> bool:
    return bool(car.usual_speed_mps and car.speed_mps > _TOO_FAST * car.usual_speed_mps)


def _left_no_room(car: CarFacts, other: CarFacts) -> bool:
    return car.room_left_m is not None and car.room_left_m < other.width_m + _ROOM_MARGIN_M


def _kmh(speed_mps: float | None) -> str:
    return f"{(speed_mps or 0) * 3.6:.0f} km/h"


def _speed(car: CarFacts) -> str:
    return (
        f"{car.driver} was doing {_kmh(car.speed_mps)}, against a usual {_kmh(car.usual_speed_mps)}"
    )


def _room(car: CarFacts) -> str:
    if car.room_left_m is None:
        return f"the room that {car.driver} left is not known"
    return f"{car.driver} left {max(car.room_left_m, 0):.1f} m to the edge of the track"


def _move(car: CarFacts) -> str:
    if car.moved_toward_m < _DRIFT_M:
        return f"{car.driver} did not move toward the other car"
    return f"{car.driver} moved {car.moved_toward_m:.1f} m toward the other car"


def _moved_under_braking(car: CarFacts, other: CarFacts) -> str:
    moved_m = car.moved_under_braking_m
    return f"{car.driver} moved {moved_m:.1f} m into {other.driver}'s path while braking"


def _braking(car: CarFacts) -> str:
    late_m, braked = car.braking.late_m, car.braking.point_m is not None
    if late_m is None:
        return f"{car.driver} {'was braking' if car.braking.slowed_mps else 'had not braked'}"
    if not braked:
        return f"{car.driver} had still not braked {late_m:.0f} m past their usual point"
    if abs(late_m) < _LATE_M:
        return f"{car.driver} braked within {_LATE_M:.0f} m of their usual point"
    when = "later" if late_m > 0 else "earlier"
    return f"{car.driver} braked {abs(late_m):.0f} m {when} than on their other laps"
