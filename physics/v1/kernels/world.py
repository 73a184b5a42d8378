"""The race's fields, the tables behind it, and the kernels that find a row in each.

Everything lives in one array, with the `Race` at its head. Each lookup clamps its index, so no
value in the state can lead a read or a write outside that array.
"""

from enum import IntEnum

from racereferee.physics.v1.kernels.car import LANES, Car
from racereferee.physics.v1.kernels.compiled import kernel
from racereferee.physics.v1.kernels.game_fields import RaceGameSpec, RaceGameState
from racereferee.physics.v1.kernels.lanes import whole
from racereferee.physics.v1.kernels.records import Allocator, Record, locator, opener


class Phase(IntEnum):
    COUNTDOWN = 0
    RACING = 1
    FINAL_LAP = 2
    FINISHED = 3


class Falling(IntEnum):
    NOTHING = 0
    RAIN = 1
    SNOW = 2
    ICE = 3


class MarkKind(IntEnum):
    GATE = 0
    SECTOR = 1
    SPEED_TRAP = 2
    SIGNAL = 3
    LINE = 4


class PatchKind(IntEnum):
    PUDDLE = 0
    RAMP = 1
    SPEED_BAND = 2
    PICKUP = 3
    HAZARD = 4


class RaceState(RaceGameState):
    """All that the race as a whole carries from frame to frame, under the frame hash."""

    frame: float
    seed_high: float
    seed_low: float
    phase: float
    target_laps: float
    flag_ms: float
    """When the winner finished, or below 0."""
    deadline_frame: float
    red_flag: float
    weather: float
    """The row of the weather table in force."""


class RaceSpec(RaceGameSpec):
    seed: float
    entries: float
    cars: float
    """The entries, and after them any police and traffic."""
    packs: float
    start_frame: float
    duration_frame: float
    finish_window_frames: float
    stalled_after_frames: float
    flag_ends_race: float
    held_until_start: float
    shared_start: float
    contact: float
    bump_drafting: float
    has_bikes: float
    has_batteries: float
    has_stabilisers: float
    has_road_assists: float

    off_after_frames: float
    on_after_frames: float
    off_drive_scale: float
    off_lateral_scale: float
    wrong_way_frames: float
    wrong_way_mps: float

    closed: float
    arena: float
    has_laps: float
    length_m: float
    half_lap_m: float
    """The longest gap that is the short way round. On a stage, more than any gap."""
    spacing_m: float
    first_station_m: float
    """Below 0 on a stage, whose stations start before its line."""

    pit_side: float
    """1 for the right, -1 for the left, 0 for no pit lane."""
    pit_from_m: float
    pit_to_m: float
    pit_limit_mps: float
    pit_miss_scale: float
    stop_go_ms: float

    stations_at: float
    stations: float
    marks_at: float
    marks: float
    patches_at: float
    patches: float
    weathers_at: float
    weathers: float
    pit_steps_at: float
    pit_steps: float
    hashed_at: float
    pairs_at: float
    reports_at: float
    report_room: float
    reports_per_frame: float


class Race(RaceState, RaceSpec):
    reports: float
    """Observations waiting to be collected."""
    disturbed_frame: float
    """The last frame in which `passes.disturb` was called."""
    pairs: float
    """The length of the list in `neighbours`."""


class Station(Record):
    """A cross-section of the road. Stations are evenly spaced, and one more ends the last."""

    x_m: float
    y_m: float
    tangent_x: float
    tangent_y: float
    curvature_per_m: float
    left_m: float
    right_m: float
    left_wall_m: float
    right_wall_m: float
    pit_width_m: float
    dirt: float
    first_patch: float
    patch_count: float
    features: float
    """Above 0 if there is dirt or a patch."""
    clear_left_m: float
    clear_right_m: float
    """The `clear_*` fields bound the offsets that are on the track and far from every wall.

    They hold for any car that faces along the road, from this station to the next but one.
    """


class Mark(Record):
    """A line across the road. Marks are in driving order, and the lap's own line is the last."""

    kind: float
    at_m: float
    number: float
    half_width_m: float
    green_frames: float
    red_frames: float


class Patch(Record):
    kind: float
    from_m: float
    to_m: float
    offset_m: float
    half_width_m: float
    size: float
    """A puddle's depth in mm, a ramp's height in m, or a band's push in m/s²."""
    camera_lead_m: float


class Conditions(Record):
    from_frame: float
    falling: float
    intensity: float
    wetness: float


class PitJob(Record):
    base_ms: float
    window_ms: float


class TyreSet(Record):
    dry_grip: float
    wet_grip: float
    wear_percent_per_m: float


class TierRow(Record):
    from_points: float
    steering_pull: float
    power_loss: float
    brake_failure_chance: float
    gearbox_seizure_chance: float
    lost_part_chance: float
    deformation: float
    repair_ms: float


class Report(Record):
    """An observation that waits to be collected. It has the fields of `Observation`."""

    frame: float
    kind: float
    car: float
    lap: float
    time_ms: float
    along_m: float
    subject: float
    amount: float
    detail: float


race_in = opener(Race)
_car, _station, _mark, _patch = locator(Car), locator(Station), locator(Mark), locator(Patch)
_conditions, _pit_job, _report = locator(Conditions), locator(PitJob), locator(Report)
_tyre_set, _tier = locator(TyreSet), locator(TierRow)

CARS_AT = Allocator(Race).cells
"""The cars come straight after the race."""
PACK_CELLS = len(Car.FIELDS) * LANES
_STATION_CELLS, _MARK_CELLS = len(Station.FIELDS), len(Mark.FIELDS)
_PATCH_CELLS, _CONDITIONS_CELLS = len(Patch.FIELDS), len(Conditions.FIELDS)
_PIT_JOB_CELLS, _REPORT_CELLS = len(PitJob.FIELDS), len(Report.FIELDS)
_TYRE_SET_CELLS, _TIER_CELLS = len(TyreSet.FIELDS), len(TierRow.FIELDS)
TIERS = 5
SPARE_STATIONS = 2


@kernel
def row_start(table_at: float, row: float, last_row: float, row_cells: int) -> int:
    # In this order, the comparisons turn even NaN into a row.
    inside = row if row < last_row else last_row
    return whole(table_at + (inside if inside > 0.0 else 0.0) * row_cells)


@kernel
def car_start(index: int) -> int:
    return CARS_AT + (index >> 3) * PACK_CELLS + (index & 7)


@kernel
def car_at(race: Race, index: int) -> Car:
    return _car(race, car_start(index))


@kernel
def station_at(race: Race, index: float) -> Station:
    return _station(race, row_start(race.stations_at, index, race.stations, _STATION_CELLS))


@kernel
def station_after(station: Station) -> Station:
    """Return the next station, unclamped. Past the last come `SPARE_STATIONS` blank rows."""
    return _station(station, _STATION_CELLS)


@kernel
def mark_at(race: Race, index: float) -> Mark:
    return _mark(race, row_start(race.marks_at, index, race.marks - 1.0, _MARK_CELLS))


@kernel
def patch_at(race: Race, index: int) -> Patch:
    return _patch(race, row_start(race.patches_at, index, race.patches - 1.0, _PATCH_CELLS))


@kernel
def conditions_at(race: Race, index: int) -> Conditions:
    last = race.weathers - 1.0
    return _conditions(race, row_start(race.weathers_at, index, last, _CONDITIONS_CELLS))


@kernel
def pit_job_at(race: Race, index: int) -> PitJob:
    return _pit_job(race, row_start(race.pit_steps_at, index, race.pit_steps - 1.0, _PIT_JOB_CELLS))


@kernel
def report_at(race: Race, index: int) -> Report:
    return _report(race, row_start(race.reports_at, index, race.report_room - 1.0, _REPORT_CELLS))


@kernel
def tyre_set_of(race: Race, car: Car) -> TyreSet:
    return _tyre_set(race, row_start(car.tyre_sets_at, car.wet_tyres, 1.0, _TYRE_SET_CELLS))


@kernel
def tier_of(race: Race, car: Car, tier: int) -> TierRow:
    return _tier(race, row_start(car.tiers_at, tier, TIERS - 1.0, _TIER_CELLS))
