"""The measurements of a contact. `fault` uses only these, and a steward sees them all."""

import attrs


@attrs.frozen(kw_only=True)
class Braked:
    """How a driver braked. Distances are before turn-in. "Usual" means on their other laps."""

    point_m: float | None
    """Where they began to brake. None if they had not."""
    usual_point_m: float | None
    late_m: float | None
    """How far past the usual point, allowing for speed. Negative is early."""
    slowed_mps: float
    rate_mps2: float
    needed_mps2: float
    """The rate that the next corner called for from that point."""
    usually_slowed_mps: float | None
    """The speed that they usually lose over the same road."""
    excuse: str | None
    """Any other reason that they had to brake."""


@attrs.frozen(kw_only=True)
class CarFacts:
    driver: str
    impact: str
    """Where this car was hit, such as `front left`."""
    width_m: float
    speed_mps: float
    usual_speed_mps: float | None
    laps_compared: list[int]
    braking: Braked
    moved_toward_m: float
    """How far it moved across the road toward the other car, just before the contact."""
    moved_under_braking_m: float
    """The part of that between braking and turn-in, beyond the driver's usual line."""
    room_left_m: float | None
    """From this car to the edge of the track on the other car's side, if the edges are known."""
    slide_deg: float
    rejoined_s_before: float | None
    """How long before the contact it was last wholly off the track."""
    left_track_alongside: bool
    upset_by: int | None
    """An incident with a car or a wall that it had moments before."""
    time_lost_ms: int | None
    """The time lost over the next seconds, compared with the driver's other laps."""
    places_lost: int


@attrs.frozen(kw_only=True)
class Overlap:
    """The attacker's front axle against the defender's car. Negative is behind."""

    to_mirror_m: float
    to_front_axle_m: float
    share: float
    """The share of the attacker's length that is alongside."""


@attrs.frozen(kw_only=True)
class ContactFacts:
    attacker: CarFacts
    """The car that came from behind."""
    defender: CarFacts
    closing_speed_mps: float
    point_m: tuple[float, float]
    nose_to_tail: bool
    attacker_led: bool
    """Whether the attacker was ahead when they touched."""
    same_lane_s: float
    """How long one had been in the other's path."""
    corner: int | None
    """The corner that they were in or coming to."""
    in_corner: bool
    attacker_inside: bool | None
    """Whether the attacker was on the inside. None if straight behind for over a second."""
    gap_at_braking_m: float | None
    """From the attacker's nose to the defender's tail, as the defender braked."""
    overlap_at_turn_in: Overlap | None
    """This and the next are None if the contact came before that point."""
    overlap_at_apex: Overlap | None
    overlap_at_contact: Overlap
