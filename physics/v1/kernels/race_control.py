"""The start, the weather, the flag, and each way that a car's race ends."""

from racereferee.domain.observations import LapMark, Retirement, Seen
from racereferee.physics.v1.kernels.car import Car, PitPhase, Status
from racereferee.physics.v1.kernels.compiled import kernel, subroutine
from racereferee.physics.v1.kernels.lanes import pick
from racereferee.physics.v1.kernels.maths import FRAME_MS, has_bit, least, most, nearest
from racereferee.physics.v1.kernels.nitrous import Refill, refill_nitrous
from racereferee.physics.v1.kernels.passes import disturb
from racereferee.physics.v1.kernels.reporting import announce, clock_ms, report
from racereferee.physics.v1.kernels.surface import match_tyres_to_weather
from racereferee.physics.v1.kernels.world import Phase, Race, car_at, conditions_at

_JUMP_START_M = 0.3
_PROGRESS_M = 1.0


@kernel
def begin_frame(race: Race) -> None:
    if race.frame == race.start_frame:
        race.phase = Phase.RACING
        announce(race, Seen.RACE_STARTED)
        if race.target_laps == 1.0:
            _call_final_lap(race)
    if race.frame == race.duration_frame:
        _call_time(race)
    if race.frame == conditions_at(race, int(race.weather) + 1).from_frame:
        announce(race, Seen.WEATHER_CHANGED).subject = race.weather
        race.weather += 1.0
        disturb(race)
        for index in range(int(race.cars)):
            match_tyres_to_weather(race, car_at(race, index))


@kernel
def update_hold(car: Car) -> None:
    """Count down the car's hold and ghost timers, and set whether it is held in this frame."""
    car.ghost_frames = most(car.ghost_frames - 1.0, 0.0)
    car.held = pick((car.hold_frames != 0.0) | (car.pit_phase == PitPhase.SERVICE), 1.0, 0.0)
    car.hold_frames = most(car.hold_frames - 1.0, 0.0)


@subroutine
def wait_for_start(race: Race, car: Car) -> None:
    if race.shared_start:
        car.ghost_frames = 2.0
    if race.frame >= car.release_frame:
        car.status = Status.RACING
        car.lap_marks = 0.0
    elif race.held_until_start:
        car.held = 1.0
    elif not car.jumped_start and abs(car.distance_m - car.grid_distance_m) > _JUMP_START_M:
        car.jumped_start = 1.0
        # A car that another has pushed out of its slot is not to blame.
        if not has_bit(car.lap_marks, LapMark.CONTACT.value):
            report(race, car, Seen.JUMP_START).amount = -clock_ms(race, car, 0.0)


@kernel
def count_stalled_frames(car: Car, watched: bool) -> None:
    gained = car.distance_m > car.furthest_m + _PROGRESS_M
    going = gained | (car.pit_phase == PitPhase.SERVICE)
    car.furthest_m = pick(watched & going, most(car.furthest_m, car.distance_m), car.furthest_m)
    stalled_frames = pick(going, 0.0, car.stalled_frames + 1.0)
    car.stalled_frames = pick(watched, stalled_frames, car.stalled_frames)


@kernel
def watch_for_stall(race: Race, car: Car) -> None:
    count_stalled_frames(car, True)
    if car.stalled_frames and car.stalled_frames == race.stalled_after_frames:
        retire(race, car, Retirement.STALLED)


@subroutine
def retire(race: Race, car: Car, reason: Retirement) -> None:
    if car.status <= Status.RACING:
        report(race, car, Seen.CAR_RETIRED).detail = reason
        car.status = Status.RETIRED


@subroutine
def finish(race: Race, car: Car, time_ms: float) -> None:
    row = report(race, car, Seen.CAR_FINISHED)
    row.lap, row.time_ms = car.laps, time_ms
    car.status = Status.FINISHED


@kernel
def count_lap(race: Race, car: Car, time_ms: float) -> None:
    car.laps += 1.0
    race_ms = time_ms + nearest((car.release_frame - race.start_frame) * FRAME_MS)
    if car.laps + 1.0 >= race.target_laps:
        _call_final_lap(race)
    if car.laps >= race.target_laps:
        if race.flag_ms < 0.0:
            race.flag_ms = race_ms
            race.deadline_frame = least(race.deadline_frame, race.frame + race.finish_window_frames)
            refill_nitrous(car, Refill.VICTORY)
        finish(race, car, time_ms)
    elif race.flag_ends_race and 0.0 <= race.flag_ms <= race_ms:
        finish(race, car, time_ms)


@subroutine
def _call_final_lap(race: Race) -> None:
    if race.phase == Phase.RACING:
        race.phase = Phase.FINAL_LAP
        announce(race, Seen.FINAL_LAP)


@subroutine
def _call_time(race: Race) -> None:
    """End a timed race: the leader's lap is the last, or with no laps this frame is."""
    _call_final_lap(race)
    if not race.has_laps:
        race.red_flag = 1.0
    leaders_laps = 0.0
    for index in range(int(race.entries)):
        car = car_at(race, index)
        if car.status != Status.RETIRED:
            leaders_laps = most(leaders_laps, car.laps)
    race.target_laps = least(race.target_laps, leaders_laps + 1.0)


@kernel
def is_ending(race: Race) -> bool:
    if race.phase == Phase.COUNTDOWN:
        return False
    if race.red_flag or race.frame + 1.0 >= race.deadline_frame:
        return True
    for index in range(int(race.entries)):
        if car_at(race, index).status <= Status.RACING:
            return False
    return True


@subroutine
def stop_every_car(race: Race) -> None:
    disturb(race)
    _call_final_lap(race)
    for index in range(int(race.entries)):
        car = car_at(race, index)
        if race.red_flag and car.status == Status.RACING:
            finish(race, car, clock_ms(race, car, 1.0))
        retire(race, car, Retirement.OUT_OF_TIME)


@kernel
def declare_finished(race: Race) -> None:
    race.phase = Phase.FINISHED
    announce(race, Seen.RACE_FINISHED)
