"""The evidence for an incident."""

from typing import NotRequired

from typing_extensions import TypedDict

from racereferee.answers.replays import Columns


class Braking(TypedDict):
    """How a driver braked. Distances are before turn-in; "usual" is on their other laps."""

    point_m: float | None
    usual_point_m: float | None
    late_m: float | None
    slowed_mps: float
    rate_mps2: float
    needed_mps2: float
    usually_slowed_mps: float | None
    excuse: str | None


class CarMeasurements(TypedDict):
    """What one of the two cars in a contact did."""

    driver: str
    impact: str
    width_m: float
    speed_mps: float
    usual_speed_mps: float | None
    laps_compared: list[int]
    braking: Braking
    moved_toward_m: float
    moved_under_braking_m: float
    room_left_m: float | None
    """None in a recorded race whose track edges are not known."""
    slide_deg: float
    rejoined_s_before: float | None
    left_track_alongside: bool
    upset_by: int | None
    time_lost_ms: int | None
    places_lost: int


class Overlap(TypedDict):
    """The attacker's front axle against the defender's car. Negative is behind."""

    to_mirror_m: float
    to_front_axle_m: float
    share: float


class Measurements(TypedDict):
    """A contact. The attacker is the car that came from behind."""

    attacker: CarMeasurements
    defender: CarMeasurements
    closing_speed_mps: float
    point_m: list[float]
    nose_to_tail: bool
    attacker_led: bool
    same_lane_s: float
    corner: int | None
    in_corner: bool
    attacker_inside: bool | None
    gap_at_braking_m: float | None
    overlap_at_turn_in: Overlap | None
    overlap_at_apex: Overlap | None
    overlap_at_contact: Overlap


class Traces(TypedDict):
    """Each driver's channels, with a value for every frame from `first_frame`."""

    first_frame: int
    cars: dict[str, Columns]


class Paths(Traces):
    """Each driver's poses, with a value for one frame in `every_frames`."""

    every_frames: int


class Cost(TypedDict):
    """What the real events cost a car, against where a what-if leaves it."""

    time_ms: int | None
    places: int
    left_track: bool


class WhatIf(TypedDict):
    """The same seconds, run again with one thing changed."""

    change: str
    driver: str | None
    description: str
    first_frame: int
    last_frame: int
    contact: bool
    contact_frame: int | None
    closing_speed_mps: float | None
    cost: dict[str, Cost]
    path: Paths


class CarObserved(TypedDict):
    """What one car did around the moment. What the data cannot show is None."""

    driver: str
    speed_mps: float
    braked_before_ms: int | None
    """How long before the moment its last braking began. None if it had not braked."""
    time_lost_ms: int | None
    """From 3 s before the moment to 8 s after it, against its other laps."""
    stopped: bool
    spun: bool | None


class Observed(TypedDict):
    """What even poor positions show. With one car, all but `cars` is None."""

    cars: list[CarObserved]
    nearest_m: float | None
    """The least distance between the cars' centres, within 3 s of the moment."""
    ahead: str | None
    """Who was ahead on the road at the moment. None if that is within the error."""
    side_by_side: bool | None
    braked_first: str | None
    """None unless both braked, further apart in time than the error."""


class Evidence(TypedDict):
    """An incident's measurements, what-ifs and suggested fault. A ruling cites its `digest`."""

    incident: int | None
    """None, with the kind `protest`, for a protest where no incident was found."""
    kind: str
    level: str
    frame: int | None
    lap: int | None
    drivers: list[str]
    detail: str
    at_fault: str | None
    pattern: str
    reasons: list[str]
    measurements: Measurements | None
    what_if: list[WhatIf]
    caveat: str | None
    inputs: Traces | None
    path: Paths | None
    digest: str
    protest: NotRequired[str]
    """The id of a protest that named a lap. The digest does not cover it."""
    observed: NotRequired[Observed | None]
    """At level `telemetry`, or for such a protest. None if there is no evidence."""
    certainty: NotRequired[str]
    """`reported`, `measured` or `possible`. This and the rest are only at level `telemetry`."""
    limits: NotRequired[list[str]]
    """What the recording cannot show, in sentences."""
    uncertainty: NotRequired[dict[str, float]]
    """How wrong each number in `observed` and `measurements` can be, by its key and in its unit."""
