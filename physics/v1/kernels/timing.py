"""Gates, sectors, speed traps, signals and laps, each timed inside the frame."""

import math

from racereferee.domain.observations import Seen
from racereferee.physics.v1.kernels.car import Car
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.maths import TINY, clamp, length, most, nearest
from racereferee.physics.v1.kernels.race_control import count_lap
from racereferee.physics.v1.kernels.reporting import clock_ms, report
from racereferee.physics.v1.kernels.world import Mark, MarkKind, Race, mark_at

_MOST_MARKS_PER_FRAME = 8
_NOTHING_TO_UNDO = -1.0


@kernel
def is_red(race: Race, signal: Mark, frame: float) -> bool:
    cycle_frames = signal.green_frames + signal.red_frames
    elapsed = frame - race.start_frame
    return elapsed - math.floor(elapsed / cycle_frames) * cycle_frames >= signal.green_frames


@kernel
def update_timing(race: Race, car: Car, progress_m: float) -> None:
    into_lap_m = car.distance_m - car.lap_base_m
    if into_lap_m >= mark_at(race, int(car.next_mark)).at_m:
        _pass_marks(race, car, progress_m)
    elif into_lap_m < 0.0 and car.undo_lap_start_ms >= 0.0:
        _take_back_lap(race, car)


@subroutine
def _pass_marks(race: Race, car: Car, progress_m: float) -> None:
    for _ in range(_MOST_MARKS_PER_FRAME):
        mark = mark_at(race, int(car.next_mark))
        past_m = car.distance_m - car.lap_base_m - mark.at_m
        if past_m < 0.0:
            return
        if mark.kind == MarkKind.GATE and not _went_through(mark, car, past_m, progress_m):
            # The gate stays due, so nothing after it counts until the car comes back through it.
            _void_lap_at_line(race, car, progress_m)
            return
        time_ms = _crossed_at_ms(race, car, past_m, progress_m)
        car.next_mark += 1.0
        if mark.kind == MarkKind.SPEED_TRAP:
            row = report(race, car, Seen.SPEED_TRAP)
            row.subject, row.time_ms = mark.number, time_ms
            row.amount = nearest(1000.0 * length(car.velocity_x_mps, car.velocity_y_mps))
        elif mark.kind == MarkKind.SIGNAL and is_red(race, mark, race.frame):
            report(race, car, Seen.RED_SIGNAL).subject = mark.number
        elif mark.kind == MarkKind.SECTOR:
            _end_sector(race, car, mark, time_ms)
        elif mark.kind == MarkKind.LINE:
            _end_lap(race, car, mark, time_ms)
            return


@kernel
def _went_through(gate: Mark, car: Car, past_m: float, progress_m: float) -> bool:
    spans_road = gate.half_width_m == 0.0
    return spans_road or (past_m <= progress_m + 0.001 and abs(car.offset_m) <= gate.half_width_m)


@kernel
def _crossed_at_ms(race: Race, car: Car, past_m: float, progress_m: float) -> float:
    return clock_ms(race, car, 1.0 - clamp(past_m / most(progress_m, TINY), 0.0, 1.0))


@kernel
def _end_sector(race: Race, car: Car, mark: Mark, time_ms: float) -> None:
    row = report(race, car, Seen.SECTOR)
    row.subject, row.time_ms, row.amount = mark.number, time_ms, time_ms - car.sector_start_ms
    car.undo_sector_start_ms = car.sector_start_ms
    car.sector_start_ms = time_ms
    car.undo_lap_start_ms = _NOTHING_TO_UNDO


@kernel
def _end_lap(race: Race, car: Car, line: Mark, time_ms: float) -> None:
    _end_sector(race, car, line, time_ms)
    row = report(race, car, Seen.LAP)
    row.time_ms, row.amount, row.detail = time_ms, time_ms - car.lap_start_ms, car.lap_marks
    car.undo_lap_start_ms, car.undo_lap_marks = car.lap_start_ms, car.lap_marks
    _begin_lap(race, car, time_ms)
    count_lap(race, car, time_ms)


@kernel
def _begin_lap(race: Race, car: Car, time_ms: float) -> None:
    car.lap_base_m += race.length_m
    car.lap_start_ms = car.sector_start_ms = time_ms
    car.next_mark = car.lap_marks = 0.0


@kernel
def _void_lap_at_line(race: Race, car: Car, progress_m: float) -> None:
    past_line_m = car.distance_m - car.lap_base_m - race.length_m
    if race.closed and past_line_m >= 0.0:
        time_ms = _crossed_at_ms(race, car, past_line_m, progress_m)
        report(race, car, Seen.LAP_VOIDED).time_ms = time_ms
        car.undo_lap_start_ms = _NOTHING_TO_UNDO
        _begin_lap(race, car, time_ms)


@subroutine
def _take_back_lap(race: Race, car: Car) -> None:
    car.laps -= 1.0
    report(race, car, Seen.LAP_TAKEN_BACK)
    car.lap_base_m -= race.length_m
    car.next_mark = race.marks - 1.0
    car.lap_start_ms, car.sector_start_ms = car.undo_lap_start_ms, car.undo_sector_start_ms
    car.lap_marks = float(int(car.lap_marks) | int(car.undo_lap_marks))
    car.undo_lap_start_ms = _NOTHING_TO_UNDO
