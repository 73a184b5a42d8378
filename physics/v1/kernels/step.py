"""One frame of the race. Recording, verifying, seeking and what-if all come through here."""

import numpy as np

from racereferee.domain.inputs import Button
from racereferee.physics.block import HashArray, InputArray
from racereferee.physics.v1.kernels.car import Car, Status
from racereferee.physics.v1.kernels.chassis import accelerate, move, ride, sense_motion
from racereferee.physics.v1.kernels.compiled import entry_point, kernel, subroutine
from racereferee.physics.v1.kernels.contacts import resolve_pairs
from racereferee.physics.v1.kernels.controls import (
    assist_driver,
    just_pressed,
    read_axes,
    read_buttons,
    take_buttons,
)
from racereferee.physics.v1.kernels.cruising import cruise
from racereferee.physics.v1.kernels.damage import apply_damage, reset_condition
from racereferee.physics.v1.kernels.frame_hash import round_and_hash
from racereferee.physics.v1.kernels.games.play import play_games, prepare_for_games, settle_games
from racereferee.physics.v1.kernels.lanes import pick, whole
from racereferee.physics.v1.kernels.limits import recover, watch_edges
from racereferee.physics.v1.kernels.passes import (
    across_cars,
    disturb,
    for_eventful_cars,
    is_calm,
    unless_calm,
)
from racereferee.physics.v1.kernels.pit import update_pit
from racereferee.physics.v1.kernels.powertrain import run_powertrain
from racereferee.physics.v1.kernels.race_control import (
    begin_frame,
    declare_finished,
    is_ending,
    stop_every_car,
    update_hold,
    wait_for_start,
    watch_for_stall,
)
from racereferee.physics.v1.kernels.records import Memory
from racereferee.physics.v1.kernels.road import locate
from racereferee.physics.v1.kernels.steering import steer
from racereferee.physics.v1.kernels.surface import (
    apply_features,
    has_features,
    read_road_direction,
    reset_surface,
)
from racereferee.physics.v1.kernels.timing import update_timing
from racereferee.physics.v1.kernels.tyres import find_tyre_forces, heat_and_wear
from racereferee.physics.v1.kernels.walls import keep_inside_walls
from racereferee.physics.v1.kernels.world import Phase, Race, car_at, race_in


@kernel
def can_go_on(race: Race) -> bool:
    """Return whether the race is still on, and there is room for another frame's observations."""
    has_room = race.reports + race.reports_per_frame <= race.report_room
    return has_room and race.phase != Phase.FINISHED


@entry_point
def run_frames(memory: Memory, inputs: InputArray, hashes: HashArray, first: int, end: int) -> int:
    """Run frames from `first` toward `end`, and return the one reached.

    A frame's hash goes to `hashes[frame + 1]`, chained from `hashes[frame]`.
    """
    race = race_in(memory)
    for frame in range(first, end):
        if not can_go_on(race):
            return frame
        begin_frame(race)
        _take_inputs(race, inputs, frame)
        _step(race)
        hashes[frame + 1] = round_and_hash(race, hashes[frame])
    return end


@kernel
def _take_inputs(race: Race, inputs: InputArray, frame: int) -> None:
    for index in range(int(race.entries)):
        # Compiled, the four bytes are read as one word.
        word = _byte(inputs, frame, index, 0) | _byte(inputs, frame, index, 1) << 8
        word |= _byte(inputs, frame, index, 2) << 16 | _byte(inputs, frame, index, 3) << 24
        car_at(race, index).held_axes = word & 0xFFFFFF
        if word >> 24 != whole(car_at(race, index).held_buttons):
            disturb(race)
    if not is_calm(race):
        for index in range(int(race.entries)):
            take_buttons(car_at(race, index), _byte(inputs, frame, index, 3))


@kernel
def _byte(inputs: InputArray, frame: int, car: int, place: int) -> int:
    # numba's `int` would leave the byte unsigned and narrow.
    return int(np.int64(inputs[frame, car, place]))


@kernel
def _step(race: Race) -> None:
    _refresh_cache(race)
    if not is_calm(race):
        apply_damage(race)
    _sense(race)
    _prepare(race)
    if race.has_road_assists:
        _assist_the_rest(race)
    run_powertrain(race)
    ride(race)
    steer(race)
    find_tyre_forces(race)
    accelerate(race)
    move(race)
    heat_and_wear(race)
    resolve_pairs(race)
    cruise(race)
    _follow_up(race)
    if race.has_games:
        play_games(race)
    if is_ending(race):
        stop_every_car(race)
        if race.has_games:
            settle_games(race)
        declare_finished(race)
    race.frame += 1.0


@unless_calm
def _refresh_cache(race: Race, car: Car) -> None:
    # None of these is ever below 0.
    extras = race.has_games + car.ghost_frames + car.hold_frames
    car.needs_preparing = pick((car.status == Status.WAITING) | (extras > 0.0), 1.0, 0.0)
    read_buttons(car)
    update_hold(car)
    reset_surface(race, car)
    reset_condition(race, car)


@across_cars
def _sense(race: Race, car: Car) -> None:
    read_axes(car)
    sense_motion(car)
    read_road_direction(race, car)
    car.eventful = pick(has_features(race, car), 1.0, car.needs_preparing)


@for_eventful_cars
def _prepare(race: Race, car: Car) -> None:
    if car.status == Status.WAITING:
        wait_for_start(race, car)
    if has_features(race, car):
        apply_features(race, car)
    if race.has_games:
        prepare_for_games(race, car)
    assist_driver(race, car)


@subroutine
def _assist_the_rest(race: Race) -> None:
    """Assist the cars that needed no preparing. An assist moves only controls, so calm lasts."""
    for index in range(int(race.cars)):
        if not car_at(race, index).eventful:
            assist_driver(race, car_at(race, index))


@for_eventful_cars
def _follow_up(race: Race, car: Car) -> None:
    """Handle the results of a car's move. A rule added here must make `cruise` mark the car."""
    locate(race, car)
    # Walls come after contacts, so that no shove can leave a car beyond one.
    keep_inside_walls(race, car)
    progress_m = car.distance_m - car.distance_before_m
    watch_edges(race, car, progress_m)
    car.pit_window_open = 0.0
    if car.status == Status.RACING and car.index < race.entries:
        watch_for_stall(race, car)
        if race.has_laps and car.status == Status.RACING:
            update_pit(race, car)
            update_timing(race, car, progress_m)
    if just_pressed(car, Button.RECOVERY):
        recover(race, car)
