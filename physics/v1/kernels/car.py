"""A car's fields: its state, its fixed figures, and the values worked out from them.

Inside the step, sideways quantities and turns are positive to the left. Only `offset_m` follows the
track's own convention and is positive to the right.
"""

from enum import IntEnum

from racereferee.physics.v1.kernels.game_fields import CarGameSpec, CarGameState
from racereferee.physics.v1.kernels.records import Record

LANES = 8
"""Cars are stored in packs of this many, one to a lane, so one instruction serves several."""

NEUTRAL = 0.0
REVERSE = -1.0


class Status(IntEnum):
    WAITING = 1
    RACING = 2
    FINISHED = 3
    RETIRED = 4


class PitPhase(IntEnum):
    NONE = 0
    REQUESTED = 1
    LEAVING = 2
    """On the exit road."""
    IN_LANE = 3
    SERVICE = 4
    SERVED = 5


class CarState(Record):
    """All that a car carries from one frame to the next. Every field is under the frame hash."""

    status: float
    held_axes: float
    """This frame's steer, throttle and brake bytes as one number."""
    held_buttons: float

    x_m: float
    y_m: float
    heading_x: float
    heading_y: float
    velocity_x_mps: float
    velocity_y_mps: float
    yaw_rate_rps: float
    height_m: float
    climb_mps: float
    lean: float
    """Tangent of a bike's lean angle."""
    pitch_mps2: float
    """The acceleration that the springs have taken up, which moves load between the axles."""
    wheel: float
    """Where the steering wheel is, from -1 to 1."""

    gear: float
    rpm: float
    shift_frames: float
    shift_light_frames: float
    clutch_frames: float
    """Counts up while the clutch is held, and down during the kick that follows."""
    spool: float
    battery_kwh: float
    nitrous_s: float
    burst_s: float

    wet_tyres: float
    paved_grip: float
    tyre_heat_c: float
    tyre_wear_percent: float
    brake_heat_c: float

    damage_points: float
    tier: float
    failures: float

    station: float
    along_m: float
    offset_m: float
    distance_m: float
    """Progress from the start line, over all laps."""
    furthest_m: float
    stalled_frames: float
    off_pavement: float
    edge_frames: float
    """How long the car has been on the other side of the edge from what `off_pavement` says."""
    beyond_limits: float
    cut_gain_m: float
    rejoin_frames: float
    wrong_way_frames: float
    wake: float
    """Strength of the slipstream, from 0 to 1."""
    ghost_frames: float
    """While above 0 the car passes through others. It stays so until it is clear of them."""
    hold_frames: float
    jumped_start: float

    laps: float
    next_mark: float
    lap_base_m: float
    lap_start_ms: float
    sector_start_ms: float
    lap_marks: float
    undo_lap_start_ms: float
    """The `undo_*` fields restore a lap if the car backs over the line. Below 0 if none can."""
    undo_sector_start_ms: float
    undo_lap_marks: float

    pit_phase: float
    pit_step: float
    pit_step_frames: float
    pit_step_cost_ms: float
    """The time that this step of the stop takes. It is 0 until the step is hit or missed."""
    pit_misses: float
    pit_stood_frames: float
    pit_entry_m: float
    pit_speeding: float
    pit_stops: float
    penalty_due: float


MOVING_FIELDS = (
    *("held_axes", "x_m", "y_m", "heading_x", "heading_y", "velocity_x_mps", "velocity_y_mps"),
    *("yaw_rate_rps", "height_m", "climb_mps", "lean", "pitch_mps2", "wheel"),
    *("rpm", "shift_frames", "shift_light_frames", "spool", "battery_kwh"),
    *("tyre_heat_c", "tyre_wear_percent", "brake_heat_c"),
    *("station", "along_m", "offset_m", "distance_m", "furthest_m", "stalled_frames", "wake"),
)
"""The only state that changes in a calm frame, which `passes` explains."""


class CarSpec(Record):
    """The figures that are fixed for the race. They come from the entry and the ruleset."""

    index: float
    release_frame: float
    grid_distance_m: float
    pit_box_m: float
    pit_time_scale: float

    mass_kg: float
    per_mass: float
    per_inertia: float
    half_length_m: float
    half_width_m: float
    radius_m: float
    """From the centre to a corner."""
    wheelbase_m: float
    front_weight: float
    front_arm_m: float
    rear_arm_m: float
    transfer_kg: float
    """Load moved to the rear axle per unit of acceleration."""
    lock: float
    """Tangent of the steering lock."""
    steering_scale: float
    max_lean: float
    lean_slack: float
    lean_rate: float

    drag_kg_per_m: float
    downforce_kg_per_m: float
    draft_start_m: float
    draft_peak_m: float
    draft_reduction: float
    draft_curve: float

    spring_per_s2: float
    damper_per_s: float
    droop_m: float
    travel_m: float
    ride_height_m: float
    pitch_rate: float
    magnet_mps2: float
    hovers: float

    gearing_at: float
    torque_at: float
    tiers_at: float
    tyre_sets_at: float
    top_gear: float
    automatic: float
    idle_rpm: float
    launch_rpm: float
    shift_rpm: float
    redline_rpm: float
    shift_time_frames: float
    perfect_shift_ms: float
    clutch_kick: float
    turbo_boost: float
    spool_rate: float
    efficiency: float
    overrun: float
    """Share of its torque with which the engine or motor slows the car off the throttle."""
    battery_capacity_kwh: float
    governor_mps: float
    front_drive: float
    locked_drive: float
    """1 if torque goes to each axle by its grip."""

    nitrous_capacity_s: float
    nitrous_burst_s: float
    nitrous_multiplier: float
    recharge: float

    dirt_grip: float
    peak_slip: float
    stiffness: float
    """Slope of the tyre curve at zero, against a straight line to its peak."""
    best_heat_c: float
    heating: float
    brake_n: float
    brake_balance: float
    fade_from_c: float
    fade_loss: float
    toughness: float
    cosmetic_damage: float

    realism: float
    """How much of the turning comes from the tyres, and not from the steering formula."""
    response: float
    eagerness: float
    """Extra response around the centre of the wheel, which fades toward full lock."""
    damping: float
    rear_grip: float
    slide_limit: float
    slide_loss: float
    traction_control: float
    abs: float
    stability_control: float
    steering_assist: float
    auto_brake: float
    brake_assist: float
    anti_spin: float
    counter_steer: float
    trim_from_forward_mps: float
    trim_full_forward_mps: float
    trim_from_sideways_mps: float
    trim_full_sideways_mps: float
    trim_keeps: float


class CarCache(Record):
    """Derived values that calm frames reuse. Each call from Python works them out again."""

    handbrake: float
    pressed: float
    """Buttons that went down in this frame."""
    held: float
    """1 while the car is held in place."""
    needs_preparing: float
    needs_attending: float
    """Each `needs_*` field is 1 if that pass must visit the car, wherever it is on the road."""
    cruise_from_m: float
    cruise_to_m: float
    """The `cruise_*` fields bound the part of the lap in which `cruising` may handle the car."""

    surface_grip: float
    ground_m: float
    ground_climb_mps: float
    push_mps2: float
    pull_mps2: float
    camera_lead_m: float
    drive_scale: float
    lateral_scale: float

    power_scale: float
    drag_scale: float
    downforce_scale: float
    brake_scale: float
    steering_pull: float
    wear_percent_per_m: float

    gearing_per_m: float
    lower_gearing_per_m: float
    engaged: float
    kick_scale: float
    nitrous_scale: float
    pit_window_open: float
    listed_at_m: float
    """Where it was when `neighbours` were last listed."""


class CarWork(Record):
    """Scratch values, which each frame writes before it reads them. Bots may read them too."""

    steer: float
    throttle: float
    brake: float
    eventful: float
    """1 if the last pass over all the cars found that this one needs the slow path."""

    forward_mps: float
    leftward_mps: float
    speed_mps: float
    rear_slip: float
    slide: float
    """The part of `rear_slip` beyond the tyre's peak."""

    road_x: float
    road_y: float

    torque_steps: float
    """The engine's speed, as a place in the torque table."""
    available_n: float
    """What full throttle would give."""
    drive_n: float
    overrun_n: float
    grounded: float
    grip: float
    load_n: float
    front_grip_n: float
    rear_grip_n: float
    wheel_angle: float
    steering_yaw_rps2: float
    braking_n: float
    tyre_forward_n: float
    tyre_leftward_n: float
    tyre_moment_nm: float
    tyre_use: float
    tyre_skid: float
    distance_before_m: float
    moved_x_m: float
    moved_y_m: float


class Car(CarState, CarGameState, CarSpec, CarGameSpec, CarCache, CarWork):
    STRIDE = LANES
