"""What games add to a car and to the race. A figure of 0 switches its mechanism off."""

from enum import IntEnum

from racereferee.physics.v1.kernels.records import Record


class Role(IntEnum):
    RACER = 0
    COP = 1
    TRAFFIC = 2


class Item(IntEnum):
    NOTHING = 0
    BOLT = 1
    SHOCKWAVE = 2
    SHIELD = 3
    BOOST = 4
    REPAIR = 5


class WreckRule(IntEnum):
    RETIRE = 0
    RESPAWN = 1
    FIGHT = 2


class CarGameState(Record):
    """A car's state in the games. It is hashed in a race with games, and stays zero in others."""

    settled: float
    knocked: float
    """1 if the car touched anything since the games last ran."""
    attacker: float
    attacker_frames: float
    """While above 0, what happens to the car is to the credit of `attacker`."""
    credited_damage: float
    wreck_frames: float
    fight_result: float
    """1 once an outside fight is won, -1 once it is lost."""

    launched: float
    bog_frames: float
    last_gear: float

    chain_points: float
    chain_links: float
    chain_frames: float
    """Time left to add a link."""
    trick_frames: float
    trick_turn_rad: float

    item: float
    charges: float
    reload_frames: float
    shield_frames: float
    boost_frames: float
    power: float
    """Charge toward a power play, from 0 to 1."""

    heat_frames: float
    clear_frames: float
    pinned_frames: float


class CarGameSpec(Record):
    role: float
    side: float
    """0 or 1 in a game of two teams."""
    cruise_mps: float
    cruise_offset_m: float
    home_distance_m: float
    home_across: float
    home_facing: float
    """The `home_*` fields say where the car starts. This is 1 along the road, -1 against it."""


class RaceGameState(Record):
    eliminations: float
    leg: float
    hazard: float
    hazard_frames: float
    hazard_by: float
    ball_x_m: float
    ball_y_m: float
    ball_velocity_x_mps: float
    ball_velocity_y_mps: float
    ball_station: float
    ball_touched_by: float
    blue_goals: float
    orange_goals: float


class RaceGameSpec(Record):
    has_games: float
    wreck_rule: float
    wreck_wait_frames: float
    checkpoints: float

    launch_window: float
    bog_time_frames: float
    bog_drive_scale: float

    link_frames: float
    most_links: float
    drift_from_deg: float
    drift_from_mps: float
    scores_stunts: float
    points_per_air_s: float
    points_per_half_turn: float

    eliminates: float
    eliminate_every_frames: float
    winning_lead_m: float
    swap_roles: float

    sight_m: float
    heat_every_frames: float
    escape_frames: float
    bust_within_m: float
    bust_below_mps: float
    bust_frames: float
    escape_points: float
    bust_points: float
    points_per_heat: float

    power_ups_at: float
    power_ups: float
    item_charges: float
    reload_time_frames: float
    bolt_range_m: float
    shockwave_range_m: float
    hit_damage: float
    shield_time_frames: float
    boost_time_frames: float
    hit_points: float
    takedown_points: float

    power_per_frame: float
    hazard_reach_m: float
    hazard_time_frames: float
    hazard_damage: float

    ball_radius_m: float
    ball_mass_kg: float
    goal_width_m: float
    winning_goals: float

    points_per_damage: float
