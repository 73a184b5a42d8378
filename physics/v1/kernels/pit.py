"""The pit lane, the stop with its timed steps, and penalties served there.

The lane is open only to a car that has asked to stop. In it cars pass through one another.
"""

from racereferee.domain.inputs import Button
from racereferee.domain.observations import OrderKind, Seen
from racereferee.physics.v1.kernels.car import Car, PitPhase
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.controls import just_pressed
from racereferee.physics.v1.kernels.damage import repair
from racereferee.physics.v1.kernels.limits import edge_m
from racereferee.physics.v1.kernels.maths import FRAME_MS, Purpose, chance, least, most, nearest
from racereferee.physics.v1.kernels.reporting import report
from racereferee.physics.v1.kernels.road import gap_along_m
from racereferee.physics.v1.kernels.surface import match_tyres_to_weather
from racereferee.physics.v1.kernels.world import (
    Falling,
    Race,
    conditions_at,
    pit_job_at,
    station_at,
    tier_of,
)

TYRE_WARMER_SHORTFALL_C = 15.0
BOX_REACH_M = 4.0
_STOPPED_MPS = 1.0
_SPEEDING_MARGIN_MPS = 0.5
_WHOLE_LANE_SLACK_M = 15.0
_STANDING_FOR_PENALTY = -1.0
"""The `pit_step` of a stop-go. One that is ordered during a stop waits for the next visit."""


@kernel
def update_pit(race: Race, car: Car) -> None:
    if car.pit_phase:
        _follow_visit(race, car)
    elif race.pit_side and just_pressed(car, Button.PIT_REQUEST):
        car.pit_phase = PitPhase.REQUESTED


@subroutine
def _follow_visit(race: Race, car: Car) -> None:
    station = station_at(race, int(car.station))
    from_line_m = gap_along_m(race, 0.0, car.along_m)
    beside_track = car.offset_m * race.pit_side > edge_m(race, car)
    in_lane = beside_track and race.pit_from_m <= from_line_m <= race.pit_to_m
    if car.pit_phase == PitPhase.REQUESTED:
        if in_lane:
            car.pit_phase = PitPhase.IN_LANE
            car.pit_entry_m, car.pit_speeding = from_line_m, 0.0
            report(race, car, Seen.PIT_ENTERED)
    elif car.pit_phase == PitPhase.LEAVING:
        if in_lane or not (beside_track and station.pit_width_m):
            car.pit_phase = PitPhase.NONE
    elif car.pit_phase == PitPhase.SERVICE:
        _service(race, car)
    elif in_lane:
        _drive_in_lane(race, car, from_line_m)
    else:
        _leave_lane(race, car, from_line_m)
    if beside_track and station.pit_width_m:
        car.ghost_frames = most(car.ghost_frames, 2.0)


@kernel
def _drive_in_lane(race: Race, car: Car, from_line_m: float) -> None:
    if car.speed_mps > race.pit_limit_mps + _SPEEDING_MARGIN_MPS and not car.pit_speeding:
        car.pit_speeding = 1.0
        report(race, car, Seen.PIT_SPEEDING).amount = nearest(car.speed_mps * 1000.0)
    in_box = abs(from_line_m - car.pit_box_m) <= BOX_REACH_M and car.speed_mps < _STOPPED_MPS
    if in_box and car.pit_phase == PitPhase.IN_LANE and car.penalty_due != OrderKind.DRIVE_THROUGH:
        car.pit_phase = PitPhase.SERVICE
        car.pit_step = _STANDING_FOR_PENALTY if car.penalty_due == OrderKind.STOP_GO else 0.0
        car.pit_step_frames = car.pit_step_cost_ms = car.pit_misses = car.pit_stood_frames = 0.0


@kernel
def _leave_lane(race: Race, car: Car, from_line_m: float) -> None:
    whole_lane = from_line_m - car.pit_entry_m >= (
        race.pit_to_m - race.pit_from_m - _WHOLE_LANE_SLACK_M
    )
    drove_through = whole_lane and car.pit_phase == PitPhase.IN_LANE
    if car.penalty_due == OrderKind.DRIVE_THROUGH and drove_through:
        _serve_penalty(race, car, OrderKind.DRIVE_THROUGH)
    car.pit_phase = PitPhase.LEAVING
    report(race, car, Seen.PIT_LEFT)


@kernel
def _serve_penalty(race: Race, car: Car, kind: OrderKind) -> None:
    report(race, car, Seen.PENALTY_SERVED).detail = kind
    if car.penalty_due == kind:
        car.penalty_due = 0.0


@kernel
def _service(race: Race, car: Car) -> None:
    car.pit_stood_frames += 1.0
    car.pit_step_frames += 1.0
    elapsed_ms = car.pit_step_frames * FRAME_MS
    if car.pit_step == _STANDING_FOR_PENALTY:
        if elapsed_ms >= race.stop_go_ms:
            _serve_penalty(race, car, OrderKind.STOP_GO)
            car.pit_phase = PitPhase.SERVED
    elif car.pit_step < race.pit_steps:
        if not car.pit_step_cost_ms:
            _judge_timing(race, car, elapsed_ms)
        if car.pit_step_cost_ms and elapsed_ms + 0.5 >= car.pit_step_cost_ms:
            car.pit_step += 1.0
            car.pit_step_frames = car.pit_step_cost_ms = 0.0
    repair_ms = tier_of(race, car, int(car.tier)).repair_ms * car.pit_time_scale
    repair_ms *= 1.0 - car.cosmetic_damage
    if car.pit_step >= race.pit_steps and car.pit_step_frames * FRAME_MS >= repair_ms:
        _finish_stop(race, car)


@kernel
def _judge_timing(race: Race, car: Car, elapsed_ms: float) -> None:
    """Judge a step of the stop as a hit or a miss, at the first press or when its window closes."""
    job = pit_job_at(race, int(car.pit_step))
    base_ms = nearest(job.base_ms * car.pit_time_scale)
    window_ms = least(job.window_ms, base_ms)
    moment = car.pit_stops * race.pit_steps + car.pit_step
    opens_ms = (base_ms - window_ms) * chance(race.seed, moment, car.index, Purpose.PIT_WINDOW)
    closes_ms = opens_ms + window_ms
    pressed = just_pressed(car, Button.ACTION)
    if pressed or elapsed_ms > closes_ms:
        hit = pressed and opens_ms <= elapsed_ms <= closes_ms
        car.pit_step_cost_ms = base_ms if hit else nearest(base_ms * race.pit_miss_scale)
        car.pit_misses += 0.0 if hit else 1.0
        row = report(race, car, Seen.PIT_STEP)
        row.subject, row.amount, row.detail = (
            car.pit_step,
            car.pit_step_cost_ms,
            1.0 if hit else 0.0,
        )
    elif opens_ms <= elapsed_ms + FRAME_MS <= closes_ms:
        car.pit_window_open = 1.0


@kernel
def _finish_stop(race: Race, car: Car) -> None:
    row = report(race, car, Seen.PIT_STOP)
    row.amount = nearest(car.pit_stood_frames * FRAME_MS)
    row.detail = 0.0 if car.pit_misses else 1.0
    car.pit_phase = PitPhase.SERVED
    car.pit_stops += 1.0
    car.tyre_wear_percent = 0.0
    car.tyre_heat_c = car.best_heat_c - TYRE_WARMER_SHORTFALL_C
    car.battery_kwh = car.battery_capacity_kwh
    car.wet_tyres = 1.0 if conditions_at(race, int(race.weather)).falling == Falling.RAIN else 0.0
    match_tyres_to_weather(race, car)
    repair(car)
