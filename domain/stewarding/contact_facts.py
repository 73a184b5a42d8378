"""What is measured of a contact. `fault` reasons from these alone, and a steward sees them all."""

import attrs


@attrs.frozen(kw_only=True)
class Braked:
    """Distances are before turn-in. "Usual" is the driver's own, on their other laps."""

    point_m: float | None
    """None if the driver had not braked."""
    usual_point_m: float | None
    late_m: float | None
    """Against the usual point, allowing for speed. Negative is early."""
    slowed_mps: float
    rate_mps2: float
    needed_mps2: float
    """The rate that the next corner called for from that point."""
    usually_slowed_mps: float | None
    """Over the same road."""
    excuse: str | None
    """What else there was to brake for."""


@attrs.frozen(kw_only=True)
class CarFacts:
    driver: str
    impact: str
    """Where on this car, such as `front left`."""
    width_m: float
    speed_mps: float
    usual_speed_mps: float | None
    laps_compared: list[int]
    braking: Braked
    moved_toward_m: float
    """Across the road toward the other car, just before the contact."""
    moved_under_braking_m: float
    """The part of that between braking and turn-in, beyond the driver's usual line."""
    room_left_m: float
    """Between this car and the edge of the track on the other's side."""
    slide_deg: float
    rejoined_s_before: float | None
    """How long before the contact it was last wholly off the track."""
    left_track_alongside: bool
    upset_by: int | None
    """An incident with a car or a wall that it had moments before."""
    time_lost_ms: int | None
    """Over the next seconds, against the driver's other laps."""
    places_lost: int


@attrs.frozen(kw_only=True)
class Overlap:
    """The attacker's front axle against the defender's car. Negative is behind."""

    to_mirror_m: float
    to_front_axle_m: float
    share: float
    """Of the attacker's length that is alongside."""


@attrs.frozen(kw_only=True)
class ContactFacts:
    attacker: CarFacts
    """The car that came from behind."""
    defender: CarFacts
    closing_speed_mps: float
    point_m: tuple[float, float]
    nose_to_tail: bool
    attacker_led: bool
    """Whether it was ahead by the time that they touched."""
    same_lane_s: float
    """How long one had been in the other's path."""
    corner: int | None
    """The one that they were in or coming to."""
    in_corner: bool
    attacker_inside: bool | None
    """None if it had been straight behind for over a second."""
    gap_at_braking_m: float | None
    """From the attacker's nose to the defender's tail, as the defender braked."""
    overlap_at_turn_in: Overlap | None
    """None, like the next, for a place that they reached only after the contact."""
    overlap_at_apex: Overlap | None
    overlap_at_contact: Overlap
